"""The options of preparation, as Python, the command line and the editor spell them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf, isfinite
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from pondera.base.errors import PonderaError, remedy
from pondera.model import Intervals
from pondera.model.domain import as_number

OTHERS = "*"
MISSING = ("keep", "erase", "state")
NA = ("missing", "state")
_MOST_INTERVALS = 1000
_Rule = TypeVar("_Rule")


@dataclass(frozen=True, slots=True)
class Equal:
    """A number of intervals of equal width or frequency."""

    what: str
    count: int


@dataclass(frozen=True, slots=True)
class Supervised:
    """The intervals that best tell the states of another variable apart."""

    target: str


Cutting: TypeAlias = Equal | Supervised | Intervals | Literal["none"]
Discretise: TypeAlias = str | Sequence[float] | Intervals


def cutting(rule: object) -> Cutting:
    """Read a rule for discretising.

    >>> cutting("width:3"), cutting("cuts:10,20") == cutting([10, 20])
    (Equal(what='width', count=3), True)
    """
    if isinstance(rule, Intervals):
        return rule
    if isinstance(rule, Iterable) and not isinstance(rule, str):
        return _at_points(list(rule))
    kind, _, detail = (part.strip() for part in str(rule).partition(":"))
    if (kind := kind.lower()) in ("width", "frequency"):
        if not (detail.isdecimal() and 2 <= int(detail) <= _MOST_INTERVALS):
            raise PonderaError(
                f"{rule!r} needs a number of intervals from 2 to {_MOST_INTERVALS}, "
                f"as in '{kind}:3'."
            )
        return Equal(kind, int(detail))
    if kind == "mdl" and detail:
        return Supervised(detail)
    if kind == "cuts":
        return _at_points(detail.split(","))
    if kind == "none" and not detail:
        return "none"
    raise PonderaError(
        f"{rule!r} is not a way to discretise. "
        "Write it like 'width:3', 'frequency:4', 'mdl:TARGET', 'cuts:10,20' or 'none'."
    )


def choice(option: str, choices: Sequence[str]) -> Callable[[object], str]:
    """Return what reads a rule that is one of a few words."""

    def read(rule: object) -> str:
        if not isinstance(rule, str) or rule not in choices:
            raise PonderaError(f"{option} cannot be {rule!r}. {remedy(rule, choices)}")
        return rule

    return read


def by_column(texts: Iterable[str]) -> dict[str, str] | None:
    """Read the uses of a repeatable command-line option: `RULE` or `COLUMN=RULE`.

    >>> by_column(["width:3", "age=cuts:18,65"])
    {'*': 'width:3', 'age': 'cuts:18,65'}
    """
    rules: dict[str, str] = {}
    for text in texts:
        column, _, rule = text.rpartition("=")
        if rules.setdefault(column or OTHERS, rule) != rule:
            subject = f"the column {column!r} has" if column else "there are"
            raise PonderaError(
                f"{subject} two rules, {rules[column or OTHERS]!r} and {rule!r}. Choose one."
            )
    return rules or None


class Rules(Generic[_Rule]):
    """One rule for all columns, or a mapping from columns to rules with `*` for the others."""

    def __init__(
        self, given: Any, read: Callable[[object], _Rule], heading: Callable[[str], str]
    ) -> None:
        rules = given if isinstance(given, Mapping) else {OTHERS: given}
        rules = {column: read(rule) for column, rule in rules.items() if rule is not None}
        self._others: _Rule | None = rules.pop(OTHERS, None)
        self.named: dict[str, _Rule] = {heading(column): rule for column, rule in rules.items()}

    def __getitem__(self, column: str) -> _Rule | None:
        return self.named.get(column, self._others)


def _at_points(given: list[Any]) -> Intervals:
    points = [n for point in given if (n := as_number(point)) is not None and isfinite(n)]
    if not points or len(points) < len(given) or points != sorted(set(points)):
        raise PonderaError(
            f"cut points must be rising numbers, as in 'cuts:10,20', not {given!r}. "
            "Leave out the ends of the range."
        )
    return Intervals([-inf, *points, inf])
