"""The state-transition builder, with look-up tables read from files."""

from collections.abc import Mapping, Sequence
from typing import Any
from warnings import warn

from pondera.base.errors import PonderaWarning
from pondera.markov.crossings import crossings, is_partitioned
from pondera.model import Model
from pondera.model.cohorts import Design
from pondera.model.cohorts.conversions import Amount
from pondera.model.cohorts.parts import about
from pondera.model.cohorts.rows import Row


class Cohort(Design):
    """A model told as states, moves and rewards. `build` makes its Markov influence diagram.

    >>> cohort = Cohort(["alive", "dead"], start="alive", horizon=10)
    >>> cohort.strategies(usual={"ratio": 1}, new={"ratio": 0.8})
    >>> cohort.leave("alive", rates={"dead": "0.1 * ratio"})
    >>> cohort.absorbing("dead")
    >>> cohort.criterion("effect", per_year={"alive": 1})
    >>> cohort.build().parents("State [1]")
    ('State [0]', 'ratio')
    """

    def __init__(
        self,
        states: Sequence[str],
        *,
        horizon: int,
        start: str | Row | None = None,
        cycle: str = "1 year",
        counting: str | Sequence[float] = "end",
        age: Amount | None = None,
        longest_stay: int | None = None,
        name: str = "",
    ) -> None:
        head = Model(name, kind="mid")
        head.set_timing(horizon=horizon, cycle=cycle, counting=counting)
        super().__init__(head, states, start, age, longest_stay)

    def lookup(
        self,
        name: str,
        source: Any,
        *,
        by: str = "age",
        column: str | None = None,
        where: Mapping[str, str | float] | None = None,
        sheet: str | None = None,
        at: str | None = None,
        until: float | None = None,
    ) -> None:
        """Copy in a table from a CSV file, a workbook or a frame. See `table`.

        `by` heads its keys, and `column` its values. `where` keeps the rows with these cells.
        `at` is by default the same word as `by`.
        """
        from pondera.data.lookups import Choice, read_lookup

        with about(f"look-up {name!r}"):
            keys, values, end, _ = read_lookup(source, Choice(by, column, where, sheet))
        self.table(name, keys, values, at=at or by, until=end if until is None else until)

    def life_table(
        self,
        name: str,
        source: Any,
        *,
        holds: str | None = None,
        at: str = "age",
        until: float | None = None,
        **choice: Any,
    ) -> None:
        """Let `name` stand for the rate of death per year. It takes the options of `lookup`.

        Probabilities are converted. `holds` is "mx", "qx" or "nqx", if the heading does not say.
        """
        from pondera.data.life_tables import read_life_table
        from pondera.data.lookups import Choice

        with about(f"life table {name!r}"):
            keys, rates, end, _ = read_life_table(source, Choice(**choice), holds)
        self.table(name, keys, rates, at=at, until=end if until is None else until)

    def build(self) -> Model:
        """Return the Markov influence diagram, with a warning if its survival curves cross."""
        model = super().build()
        if is_partitioned(model) and (crossed := crossings(model)):
            warn(str(crossed), PonderaWarning, stacklevel=2)
        return model
