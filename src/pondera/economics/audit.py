"""A validator's routine tests of a Markov model."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, fsum
from typing import Any, Literal, NamedTuple, Unpack

import numpy as np

from pondera.base import text
from pondera.base.errors import PonderaError, listing
from pondera.base.result import Result
from pondera.decisions.markov import Setting
from pondera.decisions.options import Options
from pondera.economics.deaths import RESIDUE, Dead, absorbing, dead_states
from pondera.economics.evolution import Evolution, evolution
from pondera.economics.moves import Earning, Move, Reach, reachable
from pondera.lowering.observations import require_model
from pondera.model import Kind, Model

_LEAK, _AGREEMENT = 1e-6, 1e-9
_TAIL = 0.01  # of a total, that the last tenth of the horizon may add
_STEEPEST, _FEWEST_FALLS = 0.15, 3  # of an amount that looks discounted: its rate, and its cycles
_SAME_RATE = 1e-6

_STAY_DEAD, _UNDISCOUNTED = "the dead stay dead", "zero discount equals undiscounted"


class Check(NamedTuple):
    name: str
    status: Literal["passed", "failed", "warning", "skipped"]
    detail: str

    def __str__(self) -> str:
        return text.printable(f"{self.status}: {self.name}. {self.detail}")


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Result):
    """The `checks`, each with a `name`, a `status` and a `detail`."""

    checks: Sequence[Check]

    @property
    def ok(self) -> bool:
        """Whether none failed. A short horizon is only a warning, since it may be meant."""
        return all(check.status != "failed" for check in self.checks)

    def to_dict(self) -> dict[str, Any]:
        return {"ok": self.ok, "checks": [check._asdict() for check in self.checks]}

    def to_columns(self) -> dict[str, list[Any]]:
        return {field: [getattr(check, field) for check in self.checks] for field in Check._fields}

    def __str__(self) -> str:
        return "\n".join(map(str, self.checks))


def audit(
    model: Model, *, dead: str | Collection[str] | None = None, **options: Unpack[Options]
) -> Audit:
    """Test a Markov model at its base values, under every strategy. It takes the options of `cea`.

    `dead` names the states that no one may leave: by default those with a name like "dead", or
    else those that earn nothing.

    >>> import pondera
    >>> [check.status for check in audit(pondera.example("hiv"), horizon=5).checks]
    ['passed', 'passed', 'passed', 'warning']
    """
    if require_model(model).kind is not Kind.MID:
        raise PonderaError("only a Markov model can be audited. For any other, use problems().")
    setting = Setting(model, options)
    model, reach = setting.model, reachable(setting)
    deaths = dead_states(model, reach, dead)
    free: Options = {**options, "discount": 0.0}
    streams = {name: evolution(model, name, **free) for name in model.criteria}
    return Audit(
        [
            _conserved(reach.moves),
            _stay_dead(setting, reach, deaths),
            _typed_discount(setting, reach.earnings) or _undiscounted(model, streams),
            _long_enough(model, streams),
        ]
    )


def _conserved(moves: Sequence[Move]) -> Check:
    name = "the cohort is conserved"
    for move in moves:
        if abs((total := fsum(move.chances.values())) - 1) > _LEAK:
            found = f"The probabilities of {move.place} sum to {total:.9g}."
            return Check(name, "failed", f"{found} Analyses rescale them. Make one cell 'rest'.")
    return Check(name, "passed", "Every column that it can reach sums to 1.")


def _stay_dead(setting: Setting, reach: Reach, deaths: Sequence[Dead]) -> Check:
    if not deaths:
        variables = {move.instance.variable for move in reach.moves}
        kept = sorted({state for variable in variables for state in absorbing(variable, reach)})
        hint = f" No one leaves {listing(kept)}." if kept else ""
        found = "No state has a name like 'dead', or earns nothing."
        return Check(_STAY_DEAD, "skipped", f"{found} Name one with --dead or dead=.{hint}")
    checks = [_stay_in(setting, reach, dead) for dead in deaths]
    order = ("failed", "warning", "passed", "skipped")
    status = min((check.status for check in checks), key=order.index)
    details = {check.detail: None for check in checks if check.status == status}
    return Check(_STAY_DEAD, status, " ".join(details))


def _stay_in(setting: Setting, reach: Reach, dead: Dead) -> Check:
    moves, states = reach.moves_of(dead.variable), str(dead)
    why = ", taken for death since it has no effect" * dead.is_inferred
    if any(move.origin for move in moves):
        of_the_dead = [move for move in moves if move.origin in dead.states]
        if not of_the_dead:
            return Check(_STAY_DEAD, "skipped", f"No one reaches {states} before the last cycle.")
        fault = _revival(of_the_dead, dead)
    else:
        fault = _falling_share(setting, dead)
    if fault:
        found = f"Some leave {states}{why}: {fault}"
        if dead.is_inferred:  # a guess fails no model
            return Check(_STAY_DEAD, "warning", f"{found} Say what is death with --dead or dead=.")
        return Check(_STAY_DEAD, "failed", found)
    earned, kept = reach.earned_in(dead.variable), absorbing(dead.variable, reach)
    for state in filter(kept.__contains__, dead.states):  # a state of dying may have its cost
        for one in (one for one in earned.get(state, ()) if one.amount):
            found = f"{one.instance.variable!r} is {one.amount:.6g} for every cycle in {state!r}"
            return Check(_STAY_DEAD, "warning", f"No one leaves {states}{why}, but {found}.")
    return Check(_STAY_DEAD, "passed", f"No one leaves {states}{why}.")


def _revival(moves: Sequence[Move], dead: Dead) -> str | None:
    for move in moves:
        for state, chance in move.chances.items():
            if state not in dead.states and chance > RESIDUE:
                return f"{move.place} is {state!r} with probability {chance:.6g}. Make that 0."
    return None


def _falling_share(setting: Setting, dead: Dead) -> str | None:
    """Where curves say who is in each state, there are no moves to look at."""
    trace = evolution(setting.model, f"{dead.variable} [0]", **setting.options)
    shares = trace.per_cycle[..., [*map(trace.columns.index, dead.states)]].sum(axis=2)
    for strategy, at in np.argwhere(np.diff(shares) < -RESIDUE):
        before, after = shares[strategy, at : at + 2]
        return (
            f"under {trace.basis.names[strategy]!r} its share falls from {before:.6g} to "
            f"{after:.6g} in cycle {trace.cycles[at + 1]}. Survival must not rise."
        )
    return None


def _typed_discount(setting: Setting, earnings: Sequence[Earning]) -> Check | None:
    """Find an amount that falls at a constant rate, which a discount of 0 would not stop."""
    series = defaultdict[object, list[Earning]](list)
    for one in earnings:
        series[one.instance.variable, one.states].append(one)
    timing, warning = setting.model.timing, None
    for amounts in series.values():
        if (ratio := _constant_fall(amounts)) is None:
            continue
        last, rate = amounts[-1].instance, ratio ** (-1 / timing.cycle_in("year")) - 1
        found = f"{last.variable!r} falls by itself, as if discounted at {100 * rate:.3g}% a year"
        factors = timing.discounts(setting.terms[last.name].criterion)
        if abs(factors[-1] / factors[-2] - ratio) < _SAME_RATE * (1 - ratio):
            twice = "and its criterion discounts it again. Take the discount out of its cells."
            return Check(_UNDISCOUNTED, "failed", f"{found}, {twice}")
        if rate <= _STEEPEST:
            advice = "If that is a discount, give it to the criterion."
            warning = Check(_UNDISCOUNTED, "warning", f"{found}. {advice}")
    return warning


def _constant_fall(earnings: Sequence[Earning]) -> float | None:
    """Return the ratio of each cycle's amount to the last, if it is always the same and below 1."""
    points = sorted({(one.instance.time or 0, one.amount) for one in earnings if one.amount})
    if len(points) <= _FEWEST_FALLS:
        return None
    times, amounts = np.transpose(points)
    ratios = amounts[1:] / amounts[:-1]
    is_steady = (np.diff(times) == 1).all() and np.ptp(ratios) < _AGREEMENT
    return float(ratios[0]) if is_steady and 0.5 < ratios[0] < 1 - _LEAK else None


def _undiscounted(model: Model, streams: Mapping[str, Evolution]) -> Check:
    """Compare the solver's totals with plain sums over the cycles, which use no discount."""
    name = _UNDISCOUNTED
    if not streams:
        return Check(name, "skipped", "The model has no criterion to discount.")
    basis = next(iter(streams.values())).basis
    for side in ("cost", "effect"):
        parts = [
            criterion.scale * _plain_sums(streams[key])
            for key, criterion in model.criteria.items()
            if criterion.side == side
        ]
        for at, strategy in enumerate(basis.strategies):
            total, plain = getattr(strategy, side), fsum(part[at] for part in parts)
            if abs(total - plain) > _AGREEMENT * max(1.0, fsum(abs(part[at]) for part in parts)):
                found = f"At a rate of 0 the {side} of {basis.names[at]!r} is {total:.12g}"
                return Check(name, "failed", f"{found}, and its cycles sum to {plain:.12g}.")
    return Check(name, "passed", "At a rate of 0, each total is the sum of its cycles.")


def _plain_sums(stream: Evolution) -> Any:
    return stream.per_cycle[..., 0] @ stream.weights + stream.one_off


def _long_enough(model: Model, streams: Mapping[str, Evolution]) -> Check:
    name, timing = "the horizon is long enough", model.timing
    if not streams:
        return Check(name, "skipped", "The model has no criterion to measure it by.")
    cycles, shares = max(1, ceil(timing.last / 10)), []
    for key, stream in streams.items():
        worth = np.abs(stream.per_cycle[..., 0]) * timing.discounts(model.criteria[key])
        for strategy, row in zip(stream.basis.names, worth, strict=True):
            shares.append((row[-cycles:].sum() / (row.sum() or 1.0), key, strategy))
    share, key, strategy = max(shares, key=lambda found: found[0])
    last = f"The last {cycles} of {timing.last} cycles"
    if share <= _TAIL:
        return Check(name, "passed", f"{last} hold at most {_TAIL:.0%} of any total.")
    found = f"{last} hold {share:.1%} of {key!r} under {strategy!r}."
    return Check(name, "warning", f"{found} Try a longer horizon.")
