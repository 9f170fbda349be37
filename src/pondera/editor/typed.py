"""Numbers as people type them, or paste them from a spreadsheet."""

import ast
import re
from decimal import Decimal
from math import isinf

from pondera.base.errors import PonderaError
from pondera.model import Distribution

_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d{1,3})?)\s*(%?)", re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def number_in(text: str) -> float | None:
    """Return the number that a text is, or None if it is something else.

    >>> number_in("0,25"), number_in(" 7.5 %"), number_in("2 * p")
    (0.25, 0.075, None)
    """
    found = _NUMBER.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))
    if found is None:
        return None
    digits, percent = found.groups()
    if _THOUSANDS.fullmatch(digits):
        readings = f"{digits.replace(',', '')} or {digits.replace(',', '.')}"
        raise PonderaError(f"the comma in {digits} has two readings. Write {readings}.")
    value = float(Decimal(digits.replace(",", ".")) / (100 if percent else 1))
    if isinf(value):
        raise PonderaError(f"{digits:.30} is too large. Give a number below 1e308.")
    return value


def number(text: str, what: str) -> float:
    """Return a number, as an int if it is whole."""
    value = number_in(text)
    if value is None:
        raise PonderaError(f"{what} must be a number, and {text!r} is not one.")
    return int(value) if value.is_integer() else value


def as_expression(text: str) -> str:
    value = number_in(text)
    return text if value is None else repr(value)


def numbers(text: str, what: str) -> float | list[float]:
    """Return one number, or several that semicolons part."""
    values = [number(part, what) for part in text.split(";")]
    return values if values[1:] else values[0]


def distribution_in(text: str) -> Distribution | None:
    """Read what `distribution_text` writes. Nothing in it is run.

    >>> distribution_in("beta(alpha=2, beta=98)").mean
    0.02
    """
    if not text.strip():
        return None
    try:
        match ast.parse(text.strip(), mode="eval").body:
            case ast.Call(ast.Name(family), [], keywords):
                arguments = [(word.arg or "", ast.literal_eval(word.value)) for word in keywords]
                return Distribution(family.lower(), arguments)
    except (SyntaxError, ValueError, TypeError, OverflowError, RecursionError):
        pass
    raise PonderaError("name a distribution and its arguments, as in beta(alpha=2, beta=98).")


def distribution_text(distribution: Distribution | None) -> str:
    if distribution is None:
        return ""
    arguments = ", ".join(f"{name}={value!r}" for name, value in distribution.arguments)
    return f"{distribution.family}({arguments})"
