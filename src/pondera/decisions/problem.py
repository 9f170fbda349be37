"""A decision problem that is ready for any solver, at any willingness to pay."""

from collections.abc import Mapping, Sequence
from math import prod
from numbers import Real
from typing import Any

import numpy as np

from pondera.base import memory
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.decisions.dependence import Dependence
from pondera.decisions.objective import weights
from pondera.decisions.policy import Policy, TablePolicy
from pondera.engine.codes import KEPT, VERIFY_SEPARATED
from pondera.engine.network import Factor, Network
from pondera.engine.planner import Query
from pondera.lowering.network import lowered
from pondera.lowering.observations import Observations, require_model
from pondera.lowering.utility import Payoff, Payoffs, terms
from pondera.model import PRE_RESOLUTION, Evidence, Model, Role
from pondera.model.findings import as_evidence, settled
from pondera.model.relations import Delta, Recipe


class Problem:
    """A model with its imposed policies, the findings known from the start, and its utilities.

    `terms` add up to the objective's columns; see `Objective`.
    """

    def __init__(
        self,
        model: Model,
        evidence: Evidence | None,
        policies: Mapping[str, Any] | None,
        is_priced: bool,
    ) -> None:
        self.model = _with_policies(require_model(model), as_evidence(policies, "policies"))
        self.evidence_is_stored = evidence is None
        given = model.cases.get(PRE_RESOLUTION, {}) if evidence is None else as_evidence(evidence)
        self.evidence = {name: settled(model[name], finding) for name, finding in given.items()}
        counts = terms(self.model)
        self.weights = {n: w * counts[n] for n, w in weights(model, counts, is_priced).items()}
        shared = lowered(self.model)
        _ = shared.network  # built here, so that the next problem on this model finds it
        self.lowered = shared.copy()
        payoffs = Payoffs(self.model, self.lowered)
        self.terms = [_weighted(payoffs.in_expectation(n), w) for n, w in self.weights.items()]
        self.columns = 2 if is_priced else 1
        self.known = Observations(self.model, self.evidence, None, self.lowered)
        self.dependence = Dependence(self.known)
        self._refuse_findings_below_decisions()

    @property
    def imposed(self) -> dict[str, str]:
        """Each imposed policy: its one option, or else in brackets what kind of policy it is."""
        decisions = (node for node in self.model if node.role is Role.DECISION and node.relation)
        return {node.name: self._in_brief(node.name) for node in decisions}

    def certain_option(self, name: str) -> str | None:
        scope, chances, _ = self.lowered.own[self.lowered.variables[name]]
        is_certain = len(scope) == 1 and chances.max() == 1
        return self.lowered.nodes[scope[0]].states[chances.argmax()] if is_certain else None

    def networks(self, known: Observations, payoffs: Sequence[Payoff]) -> list[Network]:
        """Return, for each column, the factors of `known` together with these utilities."""
        listed = payoffs or [Payoff((), np.zeros(self.columns))]
        return [
            known.lowered.network.extended(
                [Factor(scope, values[column, ...], is_utility=True) for scope, values in listed]
            )
            for column in range(len(listed[0].values))
        ]

    def expected(
        self,
        known: Observations,
        payoffs: Sequence[Payoff],
        kept: Sequence[int] = (),
        job: str = "",
    ) -> tuple[Floats, Floats]:
        """Return the probability of each configuration of `kept`, and each column's mean given it.

        `kept` must be in rising order. Where the probability is 0, so is the mean.
        """
        shape = [known.lowered.sizes[variable] for variable in kept]
        size = prod(shape)
        advice = "Let it depend on fewer observations, impose it, or make the model a LIMID."
        memory.require(6 * 8 * self.columns * size, job, advice)
        query, means = Query(known.with_role(KEPT, kept), VERIFY_SEPARATED), []
        for network in self.networks(known, payoffs):
            cells, _ = known.ask(query, 2 * size, network=network)
            chances, sums = cells[:size], cells[size:]
            means.append(finite(np.divide(sums, chances, out=sums, where=chances > 0)))
        stacked = np.stack(means) if means[1:] else means[0]  # a large table is not copied
        return chances.reshape(shape), stacked.reshape(len(means), *shape)

    def _in_brief(self, name: str) -> str:
        has_parents = self.lowered.parents(self.lowered.variables[name])
        return self.certain_option(name) or ("(by a table)" if has_parents else "(at random)")

    def _refuse_findings_below_decisions(self) -> None:
        for decision in self.lowered.open_decisions if self.evidence else ():
            below = self.dependence.at_or_below(self.lowered.variables[decision])
            for name in self.evidence:
                if self.lowered.variables[name] in below:
                    cause = "is a decision" if name == decision else f"depends on {decision!r}"
                    raise PonderaError(
                        f"the finding on {name!r} cannot be known from the start, as it {cause}, "
                        f"which is not yet made. Impose a policy on {decision!r}, or solve first "
                        "and give the finding to the solution's infer."
                    )


def finite(utilities: Floats) -> Floats:
    if not np.isfinite(utilities).all():
        raise PonderaError("the utilities add up to more than 1e308. Use a larger unit.")
    return utilities


def _weighted(payoff: Payoff, by_column: Floats) -> Payoff:
    with np.errstate(over="ignore"):
        return Payoff(payoff.scope, finite(np.multiply.outer(by_column, payoff.values)))


def _with_policies(model: Model, policies: Mapping[str, Any]) -> Model:
    if not policies:
        lowered(model)  # on the user's own model, which keeps it for the next call
        return model.snapshot()
    model = model.copy()
    for name, policy in policies.items():
        node = model[name]
        if node.role is not Role.DECISION:
            raise model.family(name).error("only a decision has a policy. Give it as a finding.")
        if isinstance(policy, TablePolicy):
            policy.impose_on(model, name)
        elif isinstance(policy, Policy):
            raise model.family(name).error(
                "a DAN's policy holds only along its own strategy. Impose an option or a table."
            )
        elif isinstance(policy, str | int | float):
            model.set_relation(name, Delta(node.states[node.index(policy)]))
        elif isinstance(policy, Recipe):
            model.set_relation(name, policy)
        elif isinstance(policy, Mapping) and all(isinstance(p, Real) for p in policy.values()):
            model.set_relation(name, None)
            model.set_column(name, {}, policy)  # the same chances in every scenario
        else:
            model.set_table(name, policy)
    return model
