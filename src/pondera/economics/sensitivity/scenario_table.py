"""Named scenarios, each solved afresh and set beside the base case."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from pondera.base import text
from pondera.base.errors import PonderaError
from pondera.base.files import read_bytes
from pondera.base.tidy import as_columns
from pondera.decisions.options import Options, configured
from pondera.decisions.solve import solve
from pondera.economics.basis import MOST_STRATEGIES, Basis
from pondera.economics.cea import cea
from pondera.economics.dominance import Standing
from pondera.economics.sensitivity.analysis import Analysis
from pondera.economics.sensitivity.measure import price_of
from pondera.economics.sensitivity.overlay import described, overlaid, own_options
from pondera.formats.base import LARGEST_FILE, FormatError
from pondera.formats.native.source import PlacedError, decoded, line_of, parsed, under
from pondera.model import Model
from pondera.model.names import checked_name

BASE_CASE = "base case"
_MOST_SHOWN = 8  # of one scenario's strategies; past that, only its frontier


def scenarios(
    model: Model,
    named: Mapping[str, Options] | str | PathLike[str],
    *,
    wtp: float | None = None,
    most_strategies: int = MOST_STRATEGIES,
    **options: Unpack[Options],
) -> "Scenarios":
    """Return the strategies of the base case and of each scenario, and with `wtp` the best.

    `named` maps each scenario's name to its options, or is a TOML file with a table for each.
    They are laid over the call's own: parameters, findings, policies and discounts one by one.
    """
    based = configured(model, options)
    with _opened(named) as given:
        own, run = _checked(given, based), partial(_run, model, options, wtp, most_strategies)
        runs = {BASE_CASE: run(BASE_CASE, {})}
        for name, changes in own.items():
            with _scenario(name):
                runs[name] = run(name, changes)
    return Scenarios(runs[BASE_CASE].basis, None if wtp is None else float(wtp), runs)


@dataclass(frozen=True, eq=False)
class Scenario:
    """The costs, effects and standings of the strategies of `basis`, and the name of the `best`.

    A model without criteria has only its best strategy, whose utility stands as the effect.
    """

    name: str
    changes: Sequence[str]  # a phrase for each option that it sets
    basis: Basis
    cost: Sequence[float]
    effect: Sequence[float]
    standings: Sequence[Standing]
    best: str | None  # None in a priced model without a willingness to pay
    is_optimal: bool  # False for a LIMID whose strategies were not all searched

    @property
    def shown(self) -> list[int]:
        """The strategies that are printed, from the cheapest up."""
        order = sorted(range(len(self.cost)), key=self.cost.__getitem__)
        is_short = len(order) <= _MOST_SHOWN
        return [at for at in order if is_short or self.standings[at].status == "frontier"]

    def rows(self, wtp: float | None) -> list[dict[str, Any]]:
        """Return each strategy's figures, by heading."""
        names = self.basis.names
        if not self.basis.is_priced:
            return [{"strategy": names[0], "utility": self.effect[0]}]
        rows = []
        figures = zip(names, self.cost, self.effect, self.standings, strict=True)
        for name, cost, effect, (status, icer, versus) in figures:
            row = {"strategy": name, "cost": cost, "effect": effect, "status": status, "icer": icer}
            row["versus"] = None if versus is None else names[versus]
            if wtp is not None:
                row |= {"net_benefit": wtp * effect - cost, "best": name == self.best}
            rows.append(row)
        return rows


@dataclass(frozen=True, repr=False, eq=False)
class Scenarios(Analysis):
    """`scenarios` by name, with the base case first. `basis` is that of the base case."""

    scenarios: Mapping[str, Scenario]

    @property
    def title(self) -> str:
        return "Scenarios"

    def to_columns(self) -> dict[str, list[Any]]:
        rows = [
            {"scenario": one.name, **row, "changes": "; ".join(one.changes)}
            for one in self.scenarios.values()
            for row in one.rows(self.wtp)
        ]
        return as_columns(list(rows[0]), (list(row.values()) for row in rows))

    def legend(self) -> list[str]:
        lines = []
        for name, one in self.scenarios.items():
            own = one.basis.legend(one.shown)
            lines += [text.printable(f"In {name}:"), *(f"  {line}" for line in own)] if own else []
        return lines

    def _doubts(self) -> list[str]:
        runs, doubts = self.scenarios.values(), []
        if not all(one.is_optimal for one in runs):
            doubts.append("Not proved optimal: no change to a single policy improves the best.")
        is_cut = any(not one.basis.is_complete or len(one.cost) > _MOST_SHOWN for one in runs)
        if is_cut and self.basis.is_priced:
            doubts.append("Of a scenario with many strategies, only the frontier is shown.")
        return doubts

    def _data(self) -> dict[str, Any]:
        listed = [
            {"name": one.name, "changes": list(one.changes), **one.basis.about}
            | {"is_optimal": one.is_optimal, "is_complete": one.basis.is_complete}
            | {"best": one.best, "strategies": one.rows(self.wtp)}
            for one in self.scenarios.values()
        ]
        return {"scenarios": listed}

    def _body(self) -> list[str]:
        cells = [
            {"scenario": "" if line else one.name, **_in_print(one.rows(self.wtp)[at])}
            for one in self.scenarios.values()
            for line, at in enumerate(one.shown)
        ]
        align = "".join("<" if h in ("scenario", "strategy", "") else ">" for h in cells[0])
        table = text.columns([list(cells[0]), *(list(row.values()) for row in cells)], align)
        changes = [
            [name, "; ".join(one.changes) or "no change"]
            for name, one in self.scenarios.items()
            if name != BASE_CASE
        ]
        return [table, text.columns([["scenario", "changes"], *changes], "<<")]


def _in_print(row: Mapping[str, Any]) -> dict[str, str]:
    cells = {"strategy": row["strategy"]}
    cells |= {key: text.amount(row[key]) for key in ("utility", "cost", "effect") if key in row}
    if "icer" in row:
        beaten = "" if row["status"] == "frontier" else row["status"]
        cells["ICER"] = beaten if row["icer"] is None else text.amount(row["icer"])
    if "best" in row:
        cells |= {"net benefit": text.amount(row["net_benefit"]), "": "best" * row["best"]}
    return cells


def _run(
    model: Model, options: Options, wtp: float | None, most: int, name: str, own: Options
) -> Scenario:
    options = overlaid(own, options, model)
    if not model.criteria:
        solution = solve(model, **options)
        basis = Basis.of([solution.strategy], is_complete=False)
        price_of(basis, wtp, is_needed=False)
        figures = [0.0], [solution.utility], [Standing("frontier")]
        return Scenario(name, described(own), basis, *figures, basis.names[0], solution.is_optimal)
    result = cea(model, most_strategies=most, **options)
    price = price_of(result.basis, wtp, is_needed=False)
    strategies = list(result.strategies)
    best = None if price is None else result.names[strategies.index(result.best(price))]
    cost, effect = [s.cost for s in strategies], [s.effect for s in strategies]
    return Scenario(
        name, described(own), result.basis, cost, effect, result.standings, best, result.is_optimal
    )


def _checked(given: object, based: Model) -> dict[str, Options]:
    if not isinstance(given, Mapping) or not given:
        raise PlacedError(
            "there are no scenarios. Give a table of options for each name, as in "
            "{'short': {'horizon': 5}}, or in a file [short] and below it horizon = 5."
        )
    own = {}
    for name, options in given.items():
        with _scenario(checked_name(name, "a scenario")):
            if name == BASE_CASE:
                raise PonderaError("that is the name of the call's own options. Choose another.")
            own[name] = own_options(options, based)
    return own


def _scenario(name: str) -> AbstractContextManager[None]:
    return under(name, subject=f"scenario {name!r}")


@contextmanager
def _opened(named: object) -> Iterator[object]:
    """Yield the scenarios. If they are in a file, an error in one gets its name and line."""
    if not isinstance(named, str | PathLike):
        yield named
        return
    data, source = read_bytes(Path(named), LARGEST_FILE), ""
    try:
        yield parsed(source := decoded(data))
    except (PlacedError, FormatError) as error:
        line = error.line if isinstance(error, FormatError) else line_of(error.keys, source)
        raise FormatError(f"{named}{f', line {line}' if line else ''}: {error}", line) from None
