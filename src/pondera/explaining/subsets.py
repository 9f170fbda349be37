"""The probabilities of many subsets of the findings, as the rows of one batch.

All are logarithms, so a finding keeps its weight where a posterior would round to 0 or 1.
"""

from collections.abc import Sequence

import numpy as np

from pondera.base import memory
from pondera.base.arrays import Bools, Codes, Floats
from pondera.base.errors import PonderaError
from pondera.engine.batch import log_joint
from pondera.engine.codes import OBSERVED, SET
from pondera.lowering.observations import Observations
from pondera.model import Evidence, Kind, Model

_BLANK = -1
_FAINT = 1e-90  # a posterior below this may have underflowed, so its state is asked about alone


def observations(model: Model, evidence: Evidence | None, do: Evidence | None) -> Observations:
    """Return what is known, in a model whose answers can be explained."""
    if isinstance(model, Model) and model.kind is Kind.DAN:
        raise PonderaError(
            "what is known in a decision analysis network depends on the strategy. "
            "Use explain_decision, or solve and then the solution's infer."
        )
    return Observations(model, evidence, do)


def findings_of(known: Observations, evidence: Evidence | None) -> list[str]:
    """Return the findings that are weighed. Standing ones and choices are taken for granted."""
    standing = Observations(known.model, None, known.do)
    granted = {name for name in standing.evidence if known.agrees_with(standing, name)}
    free = (name for name in evidence or () if name not in granted)
    return [name for name in free if not known.roles[known.variable(name)] & SET]


class Subsets:
    """log P(subset), by the states of a `hypothesis` if there is one, on the last axis.

    `every` and `none` are those two subsets. `without` leaves out each finding in turn, and `alone`
    keeps only that one. Each is given what is taken for granted, with likelihoods scaled to 1.
    """

    def __init__(self, known: Observations, names: list[str], hypothesis: int | None) -> None:
        self.known, self.names, self._hypothesis = known, names, hypothesis
        self._lowered = known.lowered.copy()
        self._findings = [self._as_state(known.variable(name)) for name in names]
        size = 1 if hypothesis is None else known.lowered.sizes[hypothesis]
        needed = 8 * len(names) * size * len(self._lowered.sizes)
        memory.require(needed, "weighing the findings", "Give fewer of them.")
        known.log_evidence()  # which refuses impossible findings before the batch is run
        alone = np.eye(len(names) + 1, len(names), dtype=bool)  # and last, no finding
        few, most = self._logs(alone), self._logs(~alone)
        total = np.logaddexp.reduce(few[-1])
        self.none, self.alone = few[-1] - total, few[:-1] - total
        self.every, self.without = most[-1] - total, most[:-1] - total

    def _as_state(self, variable: int) -> tuple[int, int]:
        """Return a variable and its state. A likelihood becomes an observed child."""
        if (state := self.known.state(variable)) is not None:
            return variable, state
        weights = self.known.likelihoods[variable]
        return self._lowered.add([variable], np.stack([weights, 1 - weights], axis=-1)), 0

    def _granted(self) -> Codes:
        """Return each variable's state in every subset, or a blank."""
        values, nodes = np.full(len(self._lowered.sizes), _BLANK, np.int32), self._lowered.nodes
        states = {v: state for v, state in self.known.states().items() if v < len(nodes)}
        for variable, state in (states | self._lowered.held).items():
            values[variable] = state
        return values

    def _logs(self, kept: Bools) -> Floats:
        """Return (subset, state) for the subsets that are marked as (subset, finding)."""
        if self._hypothesis is None:
            return self._run(kept, [])[1][:, None]
        chances, totals = self._run(kept, [self._hypothesis])
        logs = np.log(np.maximum(chances, _FAINT)).T + totals[:, None]
        doubts = [(state, np.flatnonzero(row < _FAINT)) for state, row in enumerate(chances)]
        # A state that is ruled out by what some subsets share is ruled out by each of them.
        while doubts := [(state, rows) for state, rows in doubts if len(rows)]:
            shared = np.array([kept[rows].all(axis=0) for _, rows in doubts])
            found, halves = self._run(shared, [], [state for state, _ in doubts])[1], []
            for (state, rows), log in zip(doubts, found, strict=True):
                if len(rows) == 1 or log == -np.inf:
                    logs[rows, state] = log
                else:
                    halves += [(state, half) for half in np.array_split(rows, 2)]
            doubts = halves
        return np.asarray(logs)

    def _run(
        self, kept: Bools, asked: list[int], states: Sequence[int] = ()
    ) -> tuple[Floats, Floats]:
        """Do as `log_joint`, with a row for each subset, and any `states` of the hypothesis."""
        values = self._granted()[:, None].repeat(len(kept), axis=1)
        for (variable, state), is_kept in zip(self._findings, kept.T, strict=True):
            values[variable] = np.where(is_kept, state, _BLANK)
        if states:
            values[self._hypothesis] = states
        roles = bytes(OBSERVED | SET if role & SET else 0 for role in self.known.roles)
        roles = roles.ljust(len(values), b"\0")
        for (variable, state), (auxiliaries, settled) in self._lowered.settled.items():
            if not roles[variable]:
                values[auxiliaries] = np.where(values[variable] == state, settled, _BLANK)
        given = [
            variable for variable, role in enumerate(roles) if not role and variable not in asked
        ]
        return log_joint(self._lowered.network, values, given, asked, roles)
