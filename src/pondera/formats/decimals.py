"""Runs of decimal numbers, which are most of any model file."""

import msgspec
import numpy as np

from pondera.base.arrays import Floats

_FINITE_LIST = msgspec.json.Decoder(list[float])


def finite_numbers(text: str) -> Floats | None:
    r"""Return the numbers between white space, or None if any word is not a finite decimal.

    >>> finite_numbers("0.25 1e-3").tolist(), finite_numbers(".5\n+2.").tolist()
    ([0.25, 0.001], [0.5, 2.0])
    >>> finite_numbers("0,5"), finite_numbers("1_0"), finite_numbers("nan")
    (None, None, None)
    """
    if "," in text or "_" in text:
        return None
    is_one_line = "\n" not in text and "  " not in text
    listed = text.strip().replace(" ", ",") if is_one_line else ",".join(text.split())
    try:  # most programs spell numbers as JSON does, whose parser is twice as quick as `float`
        numbers = _FINITE_LIST.decode(f"[{listed}]")
    except msgspec.DecodeError:
        return _spelt_otherwise(text.split())
    return np.fromiter(numbers, np.float64, len(numbers))


def _spelt_otherwise(words: list[str]) -> Floats | None:
    try:
        numbers = np.fromiter(map(float, words), np.float64, len(words))
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None
