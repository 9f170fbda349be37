"""`Complement` cells, which share by weight what the other cells of their column leave of 1.

They are `rest` where that gives the file's `Values`. Otherwise each is a parameter that keeps its
base value, and follows the others only when it is drawn.
"""

from collections.abc import Mapping, Sequence
from math import fsum, isclose
from typing import TypeAlias

import numpy as np

from pondera.base.errors import PonderaError, listing
from pondera.formats.pgmx.context import Writing
from pondera.model import Distribution, Model
from pondera.model.formula import Formula, Rest, Use

Column: TypeAlias = Sequence[Formula | None]

_NOISE = 1e-15  # what rounding leaves of 1 - 0.7 - 0.2 - 0.1


def are_rests(weights: Mapping[int, float], base: Sequence[float]) -> bool:
    """Say whether the base values of a column's complements are what their weights give."""
    left = 1 - sum(value for at, value in enumerate(base) if at not in weights)
    total = sum(weights.values())
    return all(_close(base[at], left * weight / total) for at, weight in weights.items())


def distributions(
    weights: Mapping[int, float], others: Column, base: Sequence[float]
) -> dict[int, Distribution]:
    """Return how each complement follows the `others`, among which its own place is empty."""
    of = tuple(str(cell) for cell in others if cell)
    fixed = fsum(value for at, value in enumerate(base) if at not in weights and not others[at])
    total = sum(weights.values())
    total = 1.0 if _close(total, 1) else total  # so that shares come back as they were written
    return {
        at: Distribution("complement", of=of, fixed=min(fixed, 1.0), share=weight / total)
        for at, weight in weights.items()
    }


def require_faithful(column: Column, base: Sequence[float], writing: Writing) -> None:
    """Refuse a complement parameter that is anything but the complement of its own column."""
    from pondera.model.distributions.laws import Complement

    model, names, laws = writing.model, {}, {}
    for at, cell in enumerate(column):
        known = model.parameters[cell.parameter].distribution if isinstance(cell, Use) else None
        if known and isinstance(known.law, Complement):
            names[at], laws[at] = str(cell), known.law
    if not laws:
        return
    others = [cell for at, cell in enumerate(column) if at not in laws]
    drawn = sorted(str(cell) for cell in others if _is_drawn(cell, model))
    fixed = fsum(
        b for at, b in enumerate(base) if at not in laws and not _is_drawn(column[at], model)
    )
    shares = {at: law.share for at, law in laws.items()}
    if (
        any(isinstance(cell, Rest) for cell in others)
        or not _close(sum(shares.values()), 1)
        or any(drawn != sorted(str(u) for u in c.of if _is_drawn(u, model)) for c in laws.values())
        or not all(_close(fixed, c.fixed + _certain_sum(c.of, model)) for c in laws.values())
    ):
        raise PonderaError(
            f"a file would draw {listing(names.values())} as the rest of the column, "
            "which is not what the distribution says. Save it as .toml."
        )
    for name in names.values() if are_rests(shares, base) else ():
        writing.drop("the name, saved as the rest of its column, of", name)


def _is_drawn(cell: Formula | None, model: Model) -> bool:
    if not isinstance(cell, Use):
        return False
    known = model.parameters.get(cell.parameter)
    return known is None or known.distribution is not None


def _certain_sum(uses: Sequence[Use], model: Model) -> float:
    return fsum(
        np.ravel(model.parameters[use.parameter].value)[use.component or 0]
        for use in uses
        if not _is_drawn(use, model)
    )


def _close(one: float, other: float) -> bool:
    return isclose(one, other, rel_tol=1e-12, abs_tol=_NOISE)
