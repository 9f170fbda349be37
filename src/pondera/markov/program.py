"""A traced Markov model, ready to run for any values of the parameters that vary."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from pondera.base.arrays import Codes, Floats
from pondera.base.errors import ImpossibleEvidence, PonderaError
from pondera.engine.sweep import Sweep
from pondera.markov.columns import Check
from pondera.markov.tape import Listing, Slot, Value
from pondera.model.parameter import Draws
from pondera.model.relations.table import EXACT, RESIDUE

_SMALLEST = 1e-250  # probability of the findings; below it, digits are lost


class Program:
    """Both ways of running it give (output, scenario, draw).

    A copy that is sent to another process leaves the checks behind: it can tell that a draw is
    impossible, but only the original can say where.
    """

    def __init__(
        self,
        steps: Sequence[tuple[int, int, int, int]],
        terms: Sequence[Codes],
        cells: Sequence[tuple[Value, float, int]],  # each with a factor, and an output
        checks: Sequence[Check],
        shape: tuple[int, int],
    ) -> None:
        self._checks, (outputs, self.scenarios) = list(checks), shape
        used = {cell: None for cell, _, _ in cells if isinstance(cell, Slot)}
        columns = [check.cells for check in checks if not check.instance.family.is_numeric]
        chances = {cell: None for cells in columns for cell in cells if isinstance(cell, Slot)}
        totals = {check.total: None for check in checks if check.total}
        slots = list(chances | totals | used)
        rows: dict[Value, int] = {slot: at for at, slot in enumerate(slots)}
        self._chances, self._totals = len(chances), [rows[total] for total in totals]
        self._base = np.array([slot.base for slot in slots]).reshape(-1, 1)
        self._listing = Listing(slots)
        self.sweep = Sweep(
            np.array(steps, dtype=np.int64),
            np.concatenate(terms),
            np.array([factor if isinstance(c, Slot) else factor * c for c, factor, _ in cells]),
            np.array([(rows.get(c, -1), at * self.scenarios) for c, _, at in cells], np.int64),
            outputs * self.scenarios,
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_checks": []}

    @property
    def size(self) -> int:
        """About how many numbers each draw holds in memory."""
        return 2 * self._listing.rows + self.sweep.outputs + 8

    @property
    def work(self) -> int:
        """About how many multiplications each draw takes."""
        return self.sweep.work + 4 * len(self._listing)

    def at_base(self) -> Floats:
        return self._swept(self._base, {})

    def run(self, draws: Draws, count: int) -> Floats:
        drawn = np.empty((self._listing.rows, count))
        self._listing.run(draws, drawn)
        totals = drawn[self._totals]
        is_off = np.minimum(abs(totals - 1), abs(totals - self._base[self._totals])) > EXACT
        if not drawn[: self._chances].min(initial=0) >= -RESIDUE or is_off.any():
            self._refuse(draws)
        return self._swept(drawn, draws)

    def _swept(self, drawn: Floats, draws: Draws) -> Floats:
        out = self.sweep.run(drawn).reshape(-1, self.scenarios, drawn.shape[1])
        if not np.isfinite(out).all():
            self._refuse(draws)
        if out[0].max(axis=0).min() < _SMALLEST:
            raise ImpossibleEvidence(
                f"the findings have a probability of zero, or below {_SMALLEST:g}. Remove some."
            )
        return out

    def _refuse(self, draws: Draws) -> NoReturn:
        """Say what is wrong in the first draw."""
        slots = {c: None for check in self._checks for c in check.cells if isinstance(c, Slot)}
        if draws:
            values = np.empty((len(slots), 1))
            Listing(list(slots)).run({name: drawn[:1] for name, drawn in draws.items()}, values)
            found: dict[Value, float] = dict(zip(slots, values[:, 0].tolist(), strict=True))
            for check in self._checks:
                if error := check.error(lambda value: found.get(value, value)):  # type: ignore[arg-type]
                    raise error
        raise PonderaError("a total is beyond 1e308, or not a number. Use a larger unit.")
