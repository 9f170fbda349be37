"""What counts as a name, a list of names or a number, checked once at the door."""

from collections import Counter
from collections.abc import Iterable, Set
from math import isfinite
from numbers import Integral, Real

from pondera.base.errors import PonderaError


def checked_name(name: object, what: str) -> str:
    if not isinstance(name, str) or not name:
        raise PonderaError(f"the name of {what} must be text that is not empty, not {name!r}.")
    return name


def as_names(names: str | Iterable[str]) -> tuple[str, ...]:
    """Read a lone name as a list of one, and not as its letters."""
    return tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else (names,)


def distinct_names(names: str | Iterable[str], what: str) -> tuple[str, ...]:
    """Return names whose order matters, each of which stands once."""
    if type(names) is tuple and len({n for n in names if type(n) is str and n}) == len(names):
        return names  # the usual case, without the slow tests against abstract classes
    if isinstance(names, Set):
        raise PonderaError(f"a set has no order. Give each {what} in a list.")
    listed = tuple(checked_name(name, f"a {what}") for name in as_names(names))
    if len(set(listed)) < len(listed):
        [(repeated, _)] = Counter(listed).most_common(1)
        raise PonderaError(f"the {what} {repeated!r} is listed twice. Remove or rename one.")
    return listed


def finite_number(value: object, what: str) -> float:
    if not isinstance(value, (float, Real)) or not isfinite(value):
        raise PonderaError(f"{what} must be a finite number, not {value!r}.")
    return float(value)


def whole_number(value: object, what: str, least: int) -> int:
    if isinstance(value, float) and value.is_integer():  # as 1e6 is
        value = int(value)
    if not isinstance(value, Integral) or int(value) < least:
        raise PonderaError(f"{what} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def chosen_seed(seed: object) -> int:
    """Return the seed that was given, or else draw one that a result can report."""
    from random import SystemRandom

    return SystemRandom().getrandbits(32) if seed is None else whole_number(seed, "the seed", 0)
