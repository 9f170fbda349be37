"""The Bayesian Interchange Format, in the dialects of bnlearn, aGrUM and JavaBayes."""

from pondera.formats.bif.reader import read
from pondera.formats.bif.writer import write

__all__ = ["read", "write"]
