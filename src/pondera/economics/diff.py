"""What changed between two models, and what that does to their results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

from pondera.base import text
from pondera.base.errors import PonderaError
from pondera.base.result import Result
from pondera.decisions.solve import solve
from pondera.economics.cea import cea
from pondera.economics.changes import Change, changes
from pondera.economics.renames import renamed_like
from pondera.inference.posterior import infer
from pondera.lowering.observations import require_model
from pondera.model import Model

_MOST_ROWS, _WIDEST, _LEAD = 40, 60, 20
_NOISE = 1e-12  # of a result, relative

_Figure = float | str | None


class Effect(NamedTuple):
    result: str
    before: _Figure  # None where the model has no such result
    after: _Figure

    @property
    def change(self) -> float | None:
        if isinstance(self.before, float) and isinstance(self.after, float):
            return self.after - self.before
        return None

    @property
    def is_moved(self) -> bool:
        if self.change is None or not isinstance(self.before, float):
            return self.before != self.after
        return abs(self.change) > _NOISE * abs(self.before)


def diff(first: Model, second: Model) -> "Diff":
    """Return what changed from the first model to the second, and each result that moved.

    The results are costs, effects and ICERs, or else the best expected utility, or in a network
    the probabilities with no findings. What was renamed is reported under its new name.
    """
    b = require_model(second).flattened()
    a, renames = renamed_like(require_model(first).flattened(), b)
    found = [*(Change("rename", *one) for one in renames), *changes(a, b)]
    outcomes, notes = [], []
    for which, model in (("first", a), ("second", b)):
        try:
            outcomes.append(_outcome(model))
        except PonderaError as error:
            notes.append(f"The {which} model gives no results: {error}")
    if notes:
        return Diff(found, [], notes)
    old, new = outcomes
    return Diff(found, _moved(old.figures, new.figures), [], _settings(old.lines, new.lines))


class _Outcome(NamedTuple):
    figures: Mapping[str, _Figure]
    lines: Sequence[str] = ()  # the timing and findings that the figures rest on


def _settings(old: Sequence[str], new: Sequence[str]) -> list[str]:
    before = [line if line in new else f"(before) {line}" for line in old]
    return [*before, *(f"(after) {line}" for line in new if line not in old)]


def _moved(old: Mapping[str, _Figure], new: Mapping[str, _Figure]) -> list[Effect]:
    effects = (Effect(name, old.get(name), new.get(name)) for name in {**old, **new})
    return [effect for effect in effects if effect.is_moved]


def _outcome(model: Model) -> _Outcome:
    if model.is_network:
        return _Outcome(_marginals(model))
    if any(criterion.side == "cost" for criterion in model.criteria.values()):
        return _economic(model)
    return _Outcome({"expected utility": float(solve(model).utility)})


def _marginals(model: Model) -> dict[str, _Figure]:
    found, figures = infer(model), dict[str, _Figure]()
    for node in model:
        for state in node.states:
            figures[f"P({node.name}={state})"] = float(found[node.name][state])
        if not node.states:
            figures[f"mean of {node.name}"] = float(found[node.name].mean)
    return figures


def _economic(model: Model) -> _Outcome:
    result, figures = cea(model), dict[str, _Figure]()
    for name, strategy, at in zip(result.names, result.strategies, result.standings, strict=True):
        figures[f"cost of {name}"] = float(strategy.cost)
        figures[f"effect of {name}"] = float(strategy.effect)
        figures[f"status of {name}"] = at.status
        if at.icer is not None and at.versus is not None:
            figures[f"ICER of {name} over {result.names[at.versus]}"] = float(at.icer)
    return _Outcome(figures, result.summary())


@dataclass(frozen=True, repr=False, eq=False)
class Diff(Result):
    """The `changes` to the model, and their `effects` on the results."""

    changes: Sequence[Change]
    effects: Sequence[Effect]
    notes: Sequence[str]  # why the results could not be compared
    settings: Sequence[str] = ()  # that costs and effects rest on

    def to_dict(self) -> dict[str, Any]:
        return {
            "changes": [change._asdict() for change in self.changes],
            "effects": [effect._asdict() | {"change": effect.change} for effect in self.effects],
            "notes": list(self.notes),
            "settings": list(self.settings),
        }

    def to_columns(self) -> dict[str, list[Any]]:
        moved = [Change("result", e.result, *map(_in_full, e[1:])) for e in self.effects]
        rows = [*self.changes, *moved]
        return {field: [getattr(row, field) for row in rows] for field in Change._fields}

    def __str__(self) -> str:
        edits = [[c.part, c.place, *map(_shown, _from_difference(c))] for c in self.changes]
        moved = [[e.result, *map(_shown, (e.before, e.after, e.change))] for e in self.effects]
        first = _table(["part", "place", "before", "after"], edits, "<<<<")
        second = _table(["result", "before", "after", "change"], moved, "<>>>")
        second = second and "\n".join([*self.settings, second])
        notes = "\n".join(map(text.printable, self.notes))
        return f"{first or 'Nothing changed.'}\n\n{notes or second or 'The results are the same.'}"


def _table(headings: list[str], rows: list[list[str]], align: str) -> str:
    shown = text.columns([headings, *rows[:_MOST_ROWS]], align)
    return shown + text.omitted(len(rows) - _MOST_ROWS) if rows else ""


def _from_difference(change: Change) -> tuple[str | None, str | None]:
    """Skip the common start of long texts, which would look the same once they are cut."""
    before, after = change.before, change.after
    if before is None or after is None or max(len(before), len(after)) <= _WIDEST:
        return before, after
    pairs = enumerate(zip_longest(before, after))
    start = next((at for at, (old, new) in pairs if old != new), 0) - _LEAD
    return (f"...{before[start:]}", f"...{after[start:]}") if start > 0 else (before, after)


def _in_full(figure: Any) -> str | None:
    return text.exact(figure) if isinstance(figure, float) else figure


def _shown(figure: _Figure) -> str:
    if not isinstance(figure, str):
        return "-" if figure is None else text.amount(figure)
    return figure if len(figure) <= _WIDEST else f"{figure[: _WIDEST - 3]}..."
