"""Pondera's own format: TOML that people write by hand, and that holds all of a model."""

from pondera.formats.native.reader import read, read_cases, read_class, read_interventions
from pondera.formats.native.writer import write, write_cases

__all__ = ["read", "read_cases", "read_class", "read_interventions", "write", "write_cases"]
