"""The expression language. Text becomes a tree of terms, and never reaches Python's `eval`."""

from pondera.model.expressions.evaluation import evaluate, state_numbers
from pondera.model.expressions.names import resolved
from pondera.model.expressions.parsing import KEYWORDS, parse
from pondera.model.expressions.terms import (
    Apply,
    Expression,
    InState,
    Name,
    Number,
    Parent,
    Quoted,
    Random,
    Use,
    Word,
    as_term,
    constant,
    joined,
    number_in,
)

__all__ = [
    "KEYWORDS",
    "Apply",
    "Expression",
    "InState",
    "Name",
    "Number",
    "Parent",
    "Quoted",
    "Random",
    "Use",
    "Word",
    "as_term",
    "constant",
    "evaluate",
    "joined",
    "number_in",
    "parse",
    "resolved",
    "state_numbers",
]
