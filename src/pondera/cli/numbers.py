"""Numbers as they are typed: rates, lists, ranges, and any of those under a name."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from math import isfinite
from typing import TypeVar

from pondera.base.errors import PonderaError
from pondera.model.domain import as_number

_Value = TypeVar("_Value")

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?|.*\d,0\d\d(\D.*)?")
_DEFAULT_STEPS, _MOST_STEPS = 50, 10_000


def number(text: str, option: str) -> float:
    """Read a number, or a percentage.

    >>> number("0.06", "--discount"), number("1.1%", "--discount")
    (0.06, 0.011)
    """
    digits = text.strip().removesuffix("%")
    if (value := as_number(digits)) is None or not isfinite(value):
        raise PonderaError(f"{option}: {text!r} is not a number. Write it as 20000, 0.035 or 3.5%.")
    return value if digits == text.strip() else float(Decimal(digits) / 100)


def series(text: str, option: str) -> list[float]:
    """Read numbers between commas, any of which may be a range of them, as LOW:HIGH:STEP.

    >>> series("5,0:0.3:0.1", "--values")
    [5.0, 0.0, 0.1, 0.2, 0.3]
    """
    if _THOUSANDS.fullmatch(text.strip()):
        raise PonderaError(
            f"{option}: {text!r} could be one number or several. Write thousands without a "
            "comma, and a list with a space after each."
        )
    parts = text.strip().removeprefix("[").removesuffix("]").split(",")
    return [value for part in parts for value in _steps(part, option)]


def ends(text: str, option: str) -> tuple[float, float]:
    if text.count(":") != 1:
        raise PonderaError(f"{option}: {text!r} is not a range. Write LOW:HIGH, as in 0:5000.")
    low, high = (number(end, option) for end in text.split(":"))
    return low, high


def by_name(
    texts: Iterable[str], option: str, read: Callable[[str, str], _Value]
) -> dict[str, _Value]:
    """Read each NAME=VALUE."""
    found: dict[str, _Value] = {}
    for text in texts:
        name, sign, typed = map(str.strip, text.rpartition("="))
        if not sign:
            raise PonderaError(f"{option}: {text!r} has no '='. Write NAME=VALUE.")
        if found.setdefault(name, value := read(typed, f"{option} {name}")) != value:
            raise PonderaError(f"{option} gives {name!r} twice. Choose one.")
    return found


def _steps(text: str, option: str) -> list[float]:
    figures = [number(part, option) for part in text.split(":")]
    if len(figures) == 1:
        return figures
    low, high, *given = (Decimal(str(figure)) for figure in figures)  # so that 3 * 0.1 is 0.3
    step = given[0] if given else (high - low) / _DEFAULT_STEPS
    if given[1:] or not 0 < step <= high - low <= _MOST_STEPS * step:
        raise PonderaError(
            f"{option}: {text!r} is not a rising range of 1 to {_MOST_STEPS:,} steps. "
            "Write LOW:HIGH or LOW:HIGH:STEP, as in 0:50000:1000."
        )
    return [float(low + at * step) for at in range(int((high - low) / step) + 1)]
