"""Findings and interventions as the engine's roles and values, and the queries made with them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from math import inf, log
from typing import Any

import numpy as np

from pondera.base.arrays import Codes, Floats
from pondera.base.errors import ImpossibleEvidence, PonderaError, TooLarge, assignments, listing
from pondera.engine.codes import (
    EVALUATE_SEPARATED,
    OBSERVED,
    SET,
    VERIFY_SEPARATED,
    WEIGHED,
)
from pondera.engine.network import Network
from pondera.engine.planner import Query
from pondera.engine.reuse import answer
from pondera.lowering.network import Lowered, lowered_for
from pondera.lowering.standing import in_force, unconditioned
from pondera.model import Evidence, Finding, Model, Node
from pondera.model.findings import as_evidence, likelihood

_MOST_CONFLICT_TESTS = 120
_MOST_FINDINGS_SHOWN = 12
_Test = Callable[["Observations"], bool]


class Observations:
    """What is known in one query. `evidence` and `do` are checked copies of the user's."""

    __slots__ = (
        "do",
        "evidence",
        "likelihoods",
        "log_scale",
        "lowered",
        "model",
        "roles",
        "values",
    )

    def __init__(
        self,
        model: Model,
        evidence: Evidence | None,
        do: Evidence | None = None,
        factors: Lowered | None = None,
    ) -> None:
        if not isinstance(model, Model):  # which spares every query a call
            require_model(model)
        self.model = model = model.snapshot()
        self.evidence, self.do = as_evidence(evidence), {} if do is None else as_evidence(do, "do")
        if model.standing:
            self.evidence = in_force(model, self.evidence, self.do)
        self.lowered = factors or lowered_for(model, self.do, may_weigh=True)
        self.roles = bytearray(len(self.lowered.sizes))
        self.values = np.zeros(len(self.roles), np.int32)
        self.likelihoods: dict[int, Floats] = {}
        self.log_scale = self.lowered.log_scale  # and by what the likelihoods were divided
        self._observe()
        for name, finding in self.do.items():
            self._intervene(name, finding)

    def variable(self, name: str) -> int:
        try:
            return self.lowered.variables[name]
        except (KeyError, TypeError):
            raise PonderaError(
                f"node {self.model[name].name!r} is a utility, which has no states. "
                "Name a chance or decision node, or use solve."
            ) from None

    def state(self, variable: int) -> int | None:
        """Return the variable's known state, if it has one."""
        return int(self.values[variable]) if self.roles[variable] & OBSERVED else None

    def node(self, name: str) -> Node:
        """Return a node with the states of its variable, which in a DAN may be one more."""
        return self.lowered.nodes[self.variable(name)]

    def states(self) -> dict[int, int]:
        """Return the state of each variable that is known."""
        return {v: int(self.values[v]) for v, role in enumerate(self.roles) if role & OBSERVED}

    def in_each_draw(self, count: int) -> tuple[Codes, list[int]]:
        """Return the values as a batch with a row for each draw, and the variables that differ."""
        values = np.repeat(self.values[:, None], count, axis=1)
        given = [] if self.lowered.draw is None else [self.lowered.draw]
        values[given] = np.arange(count)
        return values, given

    def given(self, states: Mapping[int, int], chosen: Collection[int] = ()) -> "Observations":
        """Return these findings and more. Open and `chosen` decisions are set, not observed."""
        twin = copy(self)
        twin.roles, twin.values = self.roles.copy(), self.values.copy()
        for variable, state in states.items():
            twin.roles[variable] = OBSERVED | SET * (variable in chosen)
            twin.values[variable] = state
        twin._draw_consequences()
        return twin

    def agrees_with(self, other: "Observations", name: str) -> bool:
        """Say whether both know the same of a node."""
        variable = self.variable(name)
        if self.state(variable) is None or other.state(variable) is None:
            return self.evidence[name] == other.evidence[name]
        return self.state(variable) == other.state(variable)

    def with_role(self, role: int, variables: Iterable[int]) -> bytes:
        """Return the roles, with one more for those of these variables that are not known."""
        roles = self.roles.copy()
        for variable in variables:
            if not roles[variable] & OBSERVED:
                roles[variable] |= role
        return bytes(roles)

    def require_decided(self, wanted: Iterable[str] | None) -> None:
        """Refuse a query whose answer depends on a choice that nobody has made."""
        if not self.lowered.open_decisions and not self.lowered.constrained:
            return
        names = self.lowered.variables if wanted is None else [*wanted, *self.evidence]
        variables = [self.variable(name) for name in names]
        above = self.lowered.ancestors(variables, cut=[self.variable(name) for name in self.do])
        if limited := [name for name in self.lowered.constrained if self.variable(name) in above]:
            raise PonderaError(
                f"the answer depends on {listing(limited)}, whose options depend on the scenario. "
                "Use solve, imposing any policies, and then the solution's infer."
            )
        if undecided := [
            name
            for name in self.lowered.open_decisions
            if self.variable(name) in above and not self.roles[self.variable(name)] & OBSERVED
        ]:
            raise PonderaError(
                f"the answer depends on what is decided at {listing(undecided)}. "
                "Give each an option as a finding, or use solve to find the best."
            )

    def ask(
        self, query: Query, outputs: int, *, wide: bool = False, network: Network | None = None
    ) -> tuple[Floats, float]:
        """Return the output, and the log of the total if all parts are evaluated.

        Raises `ImpossibleEvidence`. `network` stands in for the model's, on the same variables.
        """
        out, total = self._run(network or self.lowered.network, query, outputs, wide)
        if total == -inf:
            raise self.impossible()
        return out, total

    def log_evidence(self) -> float:
        return self.ask(Query(bytes(self.roles), EVALUATE_SEPARATED), 0)[1]

    def log_normaliser(self) -> float:
        """Return the log of the total without findings: 0, unless potentials are weighed."""
        if self.lowered.is_normalised:
            return 0.0
        return Observations(self.model, None, self.do, self.lowered).log_evidence()

    def impossible(self, place: str = "", proves: _Test | None = None) -> ImpossibleEvidence:
        """Return the error for these findings, with as few of them as still conflict.

        `proves` stands in for the exact test of whether some findings are impossible.
        """
        if not self.evidence and not self.lowered.is_normalised:
            cause = "every combination of states has weight 0. Check the potentials' zeros."
            return ImpossibleEvidence(f"{place}{cause}", {})
        search = _Conflict(self, proves or Observations.is_impossible)
        names = search.among([], list(self.evidence), is_tested=True)
        conflict = {name: self.evidence[name] for name in names}
        shown = assignments({name: conflict[name] for name in names[:_MOST_FINDINGS_SHOWN]})
        if len(names) > _MOST_FINDINGS_SHOWN:
            shown += f" and {len(names) - _MOST_FINDINGS_SHOWN} more"
        subject = f"the findings {shown} together have" if names[1:] else f"the finding {shown} has"
        setting = f" once {assignments(self.do)} is set" if self.do else ""
        return ImpossibleEvidence(
            f"{place}{subject} probability zero{setting}. "
            f"Remove or change {'one of them' if names[1:] else 'it'}, or check the model's zeros.",
            conflict,
        )

    def is_impossible(self) -> bool:
        query = Query(bytes(self.roles), VERIFY_SEPARATED)
        return self._run(self.lowered.network, query, 0, wide=False)[1] == -inf

    def _run(
        self, network: Network, query: Query, outputs: int, wide: bool
    ) -> tuple[Floats, float]:
        if self.log_scale == -inf:
            return np.empty(0), -inf
        out, log_total = answer(network, query, self.values, self.likelihoods, outputs, wide)
        return out, log_total + self.log_scale

    def _observe(self) -> None:
        lowered, roles, values = self.lowered, self.roles, self.values
        codes = lowered.codes
        for name, finding in self.evidence.items():
            try:  # the usual case, a state by its name, as directly as it can be done
                variable, states = codes[name]
                values[variable] = states[finding]  # type: ignore[index]
                roles[variable] = OBSERVED
            except (KeyError, TypeError):
                self._observe_other(name, finding)
        if lowered.held or lowered.open_decisions or lowered.settled:  # as few networks have
            for variable, state in lowered.held.items():
                values[variable], roles[variable] = state, OBSERVED
            self._draw_consequences()

    def _draw_consequences(self) -> None:
        roles, values = self.roles, self.values
        for name in self.lowered.open_decisions:  # a choice is no evidence of anything
            if roles[self.variable(name)] == OBSERVED:
                roles[self.variable(name)] |= SET
        for (variable, state), (auxiliaries, settled) in self.lowered.settled.items():
            if roles[variable] == OBSERVED and values[variable] == state:
                values[auxiliaries] = settled
                for auxiliary in auxiliaries:
                    roles[auxiliary] = OBSERVED

    def _observe_other(self, name: str, finding: Finding) -> None:
        variable, node = self.variable(name), self.model[name]
        if not isinstance(finding, Mapping):
            self.values[variable], self.roles[variable] = node.index(finding), OBSERVED
            return
        weights = np.zeros(self.lowered.sizes[variable])
        weights[: len(node.states)] = likelihood(node, finding)
        self.evidence[name] = dict(finding)
        largest = float(weights.max())
        self.log_scale += log(largest) if largest else -inf
        if np.count_nonzero(weights) == 1:
            self.values[variable], self.roles[variable] = weights.argmax(), OBSERVED
        else:
            self.likelihoods[variable], self.roles[variable] = weights / (largest or 1), WEIGHED

    def _intervene(self, name: str, finding: Any) -> None:
        variable = self.variable(name)
        if name in self.evidence:
            raise PonderaError(f"node {name!r} is both observed and set. Remove one of the two.")
        if isinstance(finding, Mapping):
            raise PonderaError(f"node {name!r} can be set to one state, but not to a likelihood.")
        self.values[variable] = self.model[name].index(finding)
        self.roles[variable] = OBSERVED | SET


class _Conflict:
    """Halves a set of impossible findings down to a minimal one (Junker, 2004, QuickXplain)."""

    def __init__(self, observations: Observations, proves: _Test) -> None:
        self.observations, self.proves = observations, proves
        self.tests_left = _MOST_CONFLICT_TESTS

    def among(self, held: list[str], open_: Sequence[str], *, is_tested: bool) -> list[str]:
        """Return the part of `open_` that conflicts with `held`, as all of it does."""
        if not is_tested and self._conflicts(held):
            return []
        if len(open_) <= 1:
            return list(open_)
        first, second = open_[: len(open_) // 2], open_[len(open_) // 2 :]
        later = self.among([*held, *first], second, is_tested=False)
        return [*self.among([*held, *later], first, is_tested=not later), *later]

    def _conflicts(self, names: Sequence[str]) -> bool:
        """Say whether these are shown to be impossible. If in doubt, the answer only grows."""
        self.tests_left -= 1
        whole = self.observations
        evidence = {name: whole.evidence[name] for name in names}
        try:
            return self.tests_left > 0 and self.proves(
                Observations(unconditioned(whole.model), evidence, whole.do, whole.lowered)
            )
        except TooLarge:
            return False


def require_model(model: Model) -> Model:
    if not isinstance(model, Model):
        raise PonderaError(
            f"give a model first, not {model!r:.60}. "
            "pondera.load opens a file, and pondera.example an example."
        )
    return model
