"""Solving an influence diagram by backward induction.

The last decision is solved first: one query gives the expected utility of each option in each
scenario, and the best of them replaces the utilities that the decision affects. Scenarios hold
only requisite observations (Shachter, 1999, "Efficient value of information computation",
UAI 15:594-601), so the engine needs nothing but sums of products.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from math import prod

import numpy as np

from pondera.base import memory, progress
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.decisions.information import known_at_decisions
from pondera.decisions.policy import Policy, Rule
from pondera.decisions.solution import Solution
from pondera.engine.codes import KEPT, VERIFY_SEPARATED
from pondera.engine.network import Factor, Network
from pondera.engine.planner import Query
from pondera.lowering.network import Lowered, lowered
from pondera.lowering.observations import Observations, require_model
from pondera.lowering.utility import utility_factors
from pondera.model import PRE_RESOLUTION, Evidence, Model, Role
from pondera.model.findings import as_evidence, settled
from pondera.model.graph import connected, reachable
from pondera.model.relations import Cells, table_of


def solve(
    model: Model,
    *,
    evidence: Evidence | None = None,
    policies: Mapping[str, Cells] | None = None,
    wtp: float | None = None,
) -> Solution:
    """Return the best policy for each decision, and the maximum expected utility.

    `evidence` is known before every decision; without it, the model's "pre-resolution" case is.
    `policies` imposes an option, or a table, on some decisions. `wtp` is the price of a unit of
    effect, and makes the utility a net benefit.

    >>> import pondera
    >>> best = solve(pondera.example("decide-therapy"))
    >>> round(best.utility, 4), best.policy("Therapy")[{"Test": "positive"}]
    (9.7032, 'yes')
    """
    model = require_model(model).snapshot()
    given = model.cases.get(PRE_RESOLUTION, {}) if evidence is None else as_evidence(evidence)
    findings = {name: settled(model[name], finding) for name, finding in given.items()}
    imposed = _imposed(model, as_evidence(policies, "policies"))  # type: ignore[arg-type]
    factors = Lowered(model, policies=imposed) if imposed else lowered(model)
    induction = _Induction(Observations(model, findings, None, factors), wtp)
    certain = [name for name, rule in imposed.items() if rule.option is not None]
    certain += [name for name, finding in findings.items() if not isinstance(finding, Mapping)]
    known = known_at_decisions(model, factors.open_decisions, certain)
    best = {}
    with progress.task("Solving", len(known)) as advance:
        for name in reversed(known):
            best[name] = induction.decide(name, known[name])
            advance(1)
    ordered = {name: best[name] for name in known}
    return Solution(model, induction.total(), ordered, imposed, findings, evidence is None, wtp)


def _imposed(model: Model, policies: Mapping[str, Cells]) -> dict[str, Rule]:
    rules = {
        node.name: Rule(node.parents, model.table(node.name))
        for node in model
        if node.role is Role.DECISION and node.relation and node.name not in policies
    }
    for name, policy in policies.items():
        node, family = model[name], model.family(name)
        if node.role is not Role.DECISION:
            raise family.error("only a decision has a policy. Give it as a finding instead.")
        if isinstance(policy, str | int | float):
            rules[name] = Rule((), np.eye(len(node.states))[node.index(policy)])
        else:
            rules[name] = Rule(node.parents, table_of(family, policy).tabulate(family)[0])
    return {name: rule.simplified() for name, rule in rules.items()}


class _Induction:
    """The utilities that are left, as decisions are taken out from the last to the first."""

    def __init__(self, known: Observations, wtp: float | None) -> None:
        self.known, self.lowered = known, known.lowered
        self.terms = utility_factors(known.model, known.lowered, wtp)
        self.children: dict[int, list[int]] = defaultdict(list)
        for factor in self.lowered.factors:
            for parent in factor.scope[:-1]:
                self.children[parent].append(factor.scope[-1])
        self._refuse_findings_below_decisions()

    def decide(self, name: str, known: Collection[str]) -> Policy:
        decision = self.lowered.variables[name]
        below = self._at_or_below(decision)
        affected = [term for term in self.terms if not below.isdisjoint(term.scope)]
        given = self._requisite(decision, affected, {self.lowered.variables[n] for n in known})
        kept = sorted([*given, decision])
        chances, utilities = self._expected(affected, kept, f"the policy of {name!r}")
        options = np.moveaxis(utilities, kept.index(decision), 0)
        self.terms = [term for term in self.terms if below.isdisjoint(term.scope)]
        self.terms.append(Factor(tuple(given), reduce(np.maximum, options), is_utility=True))
        possible = np.asarray(chances.take(0, axis=kept.index(decision)) > 0)
        names = [self.lowered.nodes[variable].name for variable in given]
        return Policy(self.known.model, name, names, np.moveaxis(options, 0, -1), possible)

    def total(self) -> float:
        return float(self._expected(self.terms, [], "the utility")[1])

    def _at_or_below(self, variable: int) -> set[int]:
        return {variable, *reachable([variable], self.children.__getitem__)}

    def _requisite(self, decision: int, terms: Sequence[Factor], known: set[int]) -> list[int]:
        """Return those of the known variables that can tell anything about these utilities."""
        observed = {v for v in range(len(self.known.roles)) if self.known.state(v) is not None}
        # A likelihood is an observed child. It gets the number ~v, which no variable has.
        reports = {~variable for variable in self.known.likelihoods}
        joined = connected(
            {variable for term in terms for variable in term.scope},
            {decision, *known, *observed, *reports},
            lambda v: (~v,) if v < 0 else self.lowered.parents(v),
            lambda v: [*self.children[v], ~v] if ~v in reports else self.children[v],
        )
        return sorted(joined & known - observed)

    def _expected(
        self, terms: Sequence[Factor], kept: Sequence[int], job: str
    ) -> tuple[Floats, Floats]:
        """Return the probability of each configuration of `kept`, and the utility given it."""
        shape = [self.lowered.sizes[variable] for variable in kept]
        size = prod(shape)
        memory.require(6 * 8 * size, job, "Let it depend on fewer observations, or impose it.")
        nothing = Factor((), np.zeros(1), is_utility=True)
        network = Network(self.lowered.sizes, [*self.lowered.factors, *(terms or [nothing])])
        query = Query(self.known.with_role(KEPT, kept), VERIFY_SEPARATED)
        cells, _ = self.known.ask(query, 2 * size, network=network)
        chances, utilities = cells[:size], cells[size:]
        np.divide(utilities, chances, out=utilities, where=chances > 0)
        if not np.isfinite(utilities).all():
            raise PonderaError("the utilities add up to more than 1e308. Use a larger unit.")
        return chances.reshape(shape), utilities.reshape(shape)

    def _refuse_findings_below_decisions(self) -> None:
        for decision in self.lowered.open_decisions if self.known.evidence else ():
            below = self._at_or_below(self.lowered.variables[decision])
            for name in self.known.evidence:
                if self.lowered.variables[name] in below:
                    raise PonderaError(
                        f"node {name!r} cannot be known before the decision {decision!r} is made. "
                        f"Impose a policy on {decision!r}, or solve first and give the finding "
                        "to the solution's infer."
                    )
