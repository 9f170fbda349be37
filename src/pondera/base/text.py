"""Numbers, bars and tables as plain text."""

import sys
from collections.abc import Container, Sequence
from unicodedata import combining, east_asian_width

_EIGHTHS = " ▏▎▍▌▋▊▉"


def probability(value: float, digits: int = 4) -> str:
    """Write some decimals, but never round the possible to 0 or the uncertain to 1.

    >>> [probability(p) for p in (0.61983, 0.0, 3.2e-7, 0.99999)]
    ['0.6198', '0.0000', '3.2e-07', '>0.9999']
    """
    half_step = 5 / 10 ** (digits + 1)
    if 0 < value < half_step:
        return f"{value:.1e}"
    return f">0.{'9' * digits}" if 1 - half_step <= value < 1 else f"{value:.{digits}f}"


def exact(value: float) -> str:
    """Write the shortest text that reads back as this very number.

    >>> exact(2.0), exact(0.1 + 0.2)
    ('2', '0.30000000000000004')
    """
    return repr(float(value)).removesuffix(".0")


def amount(value: float) -> str:
    """Write a utility with enough digits to check it by hand.

    >>> [amount(u) for u in (9.503200000000001, 269569.4, 12345678.912, -0.0)]
    ['9.5032', '269569.4', '12345678.91', '0']
    """
    return f"{value + 0.0:.{10 if abs(value) >= 1e6 else 7}g}"


def bar(share: float, width: int = 20) -> str:
    """Draw a share between 0 and 1.

    >>> bar(0.625, width=4)
    '██▌'
    """
    if not (getattr(sys.stdout, "encoding", None) or "utf").lower().startswith("utf"):
        return "#" * round(share * width)  # or printing it would fail
    whole, part = divmod(round(share * width * 8), 8)
    return ("█" * whole + _EIGHTHS[part]).rstrip()


def printable(text: str) -> str:
    """Spell out control characters, so that a name cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


class Columns(str):
    """Cells that are lined up for a terminal, and kept for a view that can draw a table."""

    rows: Sequence[Sequence[str]]
    align: str


def columns(rows: Sequence[Sequence[str]], align: str) -> str:
    """Line up cells, as `Columns`. `align` holds '<' or '>' for each column."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lined = Columns(
        "\n".join("  ".join(map(_padded, row, widths, align)).rstrip() for row in cells)
    )
    lined.rows, lined.align = rows, align
    return lined


def _padded(cell: str, width: int, align: str) -> str:
    gap = " " * (width - _width(cell))
    return cell + gap if align == "<" else gap + cell


def _width(text: str) -> int:
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def omitted(rows: int) -> str:
    """Return a last line for a table that was cut short, or nothing."""
    return f"\n... and {rows:,} more rows" if rows > 0 else ""


def unused(name: str, taken: Container[str]) -> str:
    """Return a name for a column of ours that is not also one of the user's.

    >>> unused("probability", ["probability"])
    'probability_'
    """
    return unused(name + "_", taken) if name in taken else name


def counted(count: int, noun: str) -> str:
    """Write a count and its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
