"""The moves of a Markov model's cohort between the states of one variable, in one cycle."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.errors import ModelError, PonderaError, remedy
from pondera.base.result import Result
from pondera.decisions.markov import Setting, require_markov
from pondera.decisions.options import Options
from pondera.decisions.strategy import Strategy
from pondera.economics.basis import Basis
from pondera.economics.evolution import Evolution, evolution, following
from pondera.markov.columns import Columns
from pondera.markov.trace import traced
from pondera.model import Model, Role
from pondera.model.names import whole_number
from pondera.model.timing import in_slice, split


def transitions(
    model: Model,
    variable: str | None = None,
    *,
    strategy: Strategy | str | int = 0,
    cycle: int | None = None,
    **options: Unpack[Options],
) -> "Transitions":
    """Return the transition matrix into slice `cycle`, under one of `cea`'s strategies.

    A row is the average over those in its state, whatever their age or time in it, and is blank
    if no one is there. By default the cycle is the first with the fewest blank rows under all
    the strategies.

    >>> import pondera
    >>> found = transitions(pondera.example("hiv"), strategy="monotherapy")
    >>> found.cycle, found.matrix[0].round(3).tolist()
    (2, [0.721, 0.202, 0.067, 0.01])
    """
    name = in_slice(_variable(model, variable), 0)  # a criterion would claim the bare name
    if isinstance(strategy, Strategy):
        return moves_in(evolution(model, name, strategy=strategy, **options), cycle)
    return moves_in(evolution(model, name, **options), cycle, strategy)


def moves_in(trace: Evolution, cycle: int | None = None, strategy: str | int = 0) -> "Transitions":
    """Return the moves that lie behind one step of a trace."""
    at, cycle = trace.basis.position(strategy), _cycle(trace, cycle)
    followed = trace.basis.strategies[at]
    setting = Setting(trace.basis.model, following(followed, followed.problem.options))
    flows = _flows(setting, [in_slice(trace.variable, time) for time in (cycle - 1, cycle)])
    return Transitions(trace, trace.basis.only(at), cycle, flows)


def state_variables(model: Model) -> list[str]:
    """Return the chance variables in slices. Those that more utilities depend on come first."""
    slices = [split(node.name) for node in model if node.role is Role.CHANCE and node.states]
    rewarded = Counter(split(p)[0] for n in model if n.role is Role.UTILITY for p in n.parents)
    timed = dict.fromkeys(name for name, time in slices if time is not None)
    return sorted(timed, key=lambda name: -rewarded[name])


def chained_variables(model: Model) -> list[str]:
    """Return the state variables that have a link from their own past."""
    parents = _parents(model)
    return [name for name in state_variables(model) if name in parents[name]]


def moving_variables(model: Model) -> list[str]:
    """Return the chained variables, and then those that depend on their past through others."""

    def remembers(name: str) -> bool:
        above = list(parents[name])
        for one in above:
            above += parents[one].difference(above)
        return name in above

    parents, chained = _parents(model), chained_variables(model)
    return chained + [n for n in state_variables(model) if n not in chained and remembers(n)]


def _parents(model: Model) -> dict[str, set[str]]:
    parents = defaultdict[str, set[str]](set)
    for node in model:
        parents[split(node.name)[0]].update(split(parent)[0] for parent in node.parents)
    return parents


def _variable(model: Model, name: str | None) -> str:
    if not (known := state_variables(require_markov(model))):
        raise PonderaError("no chance node with states lies in a slice. Add one, as 'State [0]'.")
    if name is not None and name not in known:
        raise PonderaError(f"{name!r} is no chance variable with states. {remedy(name, known)}")
    moving = moving_variables(model)
    if (name := name or [*moving, *known][0]) not in moving:
        raise PonderaError(
            f"{name!r} does not depend on its own past, as in a partitioned survival model, so it "
            "has no transitions. Use evolution for the share in each state."
        )
    return name


def _cycle(trace: Evolution, cycle: int | None) -> int:
    if not (cycles := trace.cycles[1:]):
        raise ModelError.at(trace.variable, "it lies in one slice only. Lengthen the horizon.")
    if cycle is None:
        return cycles[int((trace.per_cycle[:, :-1] > 0).sum(axis=(0, 2)).argmax())]
    if whole_number(cycle, "the cycle", 0) not in cycles:
        raise PonderaError(f"there is no move into cycle {cycle}. Use {cycles[0]} to {cycles[-1]}.")
    return int(cycle)


def _flows(setting: Setting, ends: Sequence[str]) -> Floats:
    columns, unrolling = Columns(setting.model, ()), setting.unrolling
    before, after = (unrolling[name].node.states for name in ends)
    if before != after:
        raise ModelError.at(ends[1], "its states differ from the slice before. Make them alike.")
    program, pairs = traced(unrolling, columns, setting.evidence, ends, {}, 1)
    flows = np.zeros((len(before), len(after)))
    np.add.at(flows, tuple(np.array(pairs, dtype=np.int64).T), program.at_base().ravel())
    return np.asarray(flows / flows.sum())


@dataclass(frozen=True, repr=False, eq=False)
class Transitions(Result):
    """`matrix` as (from, to), with NaN in the row of a state that no one is in."""

    trace: Evolution  # under every strategy
    basis: Basis
    cycle: int
    flows: Floats  # (from, to): the share of the whole cohort that makes each move

    def under(self, strategy: str | int) -> "Transitions":
        """Return the same cycle's moves under another strategy, given by its name or place."""
        return moves_in(self.trace, self.cycle, strategy)

    @property
    def variable(self) -> str:
        return self.trace.variable

    @property
    def states(self) -> Sequence[str]:
        return self.trace.columns

    @property
    def matrix(self) -> Floats:
        with np.errstate(invalid="ignore"):
            return np.asarray(self.flows / self.flows.sum(axis=1, keepdims=True))

    @property
    def is_full(self) -> bool:
        """Whether someone is in every state when the cycle starts."""
        return bool(self.flows.any(axis=1).all())

    @property
    def title(self) -> str:
        return f"{self.variable} from cycle {self.cycle - 1} to {self.cycle}: {self.basis.names[0]}"

    def rows(self) -> list[list[str]]:
        """Return the matrix for display, with its headings."""
        cells = ([*map(written_chance, row)] for row in self.matrix.tolist())
        body = ([state, *row] for state, row in zip(self.states, cells, strict=True))
        return [["from \\ to", *self.states], *body]

    def notes(self) -> list[str]:
        blank = f"A row is blank if no one is in its state in cycle {self.cycle - 1}."
        return [blank] * (not self.is_full) + self.basis.legend()

    def to_columns(self) -> dict[str, list[Any]]:
        sources, targets = moves = self.flows.nonzero()
        return {
            "from": [self.states[at] for at in sources.tolist()],
            "to": [self.states[at] for at in targets.tolist()],
            "probability": self.matrix[moves].tolist(),
            "share_of_cohort": self.flows[moves].tolist(),
        }

    def to_dict(self) -> dict[str, Any]:
        matrix = {
            state: None if np.isnan(row[0]) else dict(zip(self.states, row, strict=True))
            for state, row in zip(self.states, self.matrix.tolist(), strict=True)
        }
        about = {"variable": self.variable, "strategy": self.basis.names[0], "cycle": self.cycle}
        return {**self.basis.about, **about, "matrix": matrix}

    def __str__(self) -> str:
        head = "\n".join([text.printable(self.title), *self.basis.lines])
        table = text.columns(self.rows(), "<" + ">" * len(self.states))
        return "\n\n".join(filter(None, [head, table, "\n".join(self.notes())]))


def written_chance(chance: float) -> str:
    return "" if np.isnan(chance) else text.probability(chance) if chance else "0"
