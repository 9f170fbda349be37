"""A decision problem that is ready for any solver, at any willingness to pay."""

from collections.abc import Mapping, Sequence
from copy import copy
from math import inf, prod
from typing import TypeAlias

import numpy as np

from pondera.base import memory
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, TooLarge
from pondera.decisions.dependence import Dependence
from pondera.decisions.imposing import with_policies
from pondera.decisions.objective import weights
from pondera.decisions.options import Options, configured, excluded
from pondera.engine.codes import KEPT, VERIFY_SEPARATED
from pondera.engine.network import Factor, Network
from pondera.engine.planner import Query
from pondera.lowering.network import lowered
from pondera.lowering.observations import Observations
from pondera.lowering.utility import Payoff, Payoffs, terms
from pondera.model import PRE_RESOLUTION, Finding, Model
from pondera.model.findings import as_evidence, settled

Values: TypeAlias = Mapping[str, float | Sequence[float]]  # by parameter


class Problem:
    """A model with its imposed policies, the findings known from the start, and its utilities.

    `terms` add up to the objective's columns; see `Objective`.
    """

    advice = "Let it depend on fewer observations, impose it, or make the model a LIMID."
    largest_policy = inf  # in cells, apart from what memory allows

    def __init__(self, model: Model, options: Options, is_priced: bool) -> None:
        model, evidence = configured(model, options), options.get("evidence")
        self.model = with_policies(model, as_evidence(options.get("policies"), "policies"))
        self.origin, self.options = self.model, options  # what the user asked about
        given = model.cases.get(PRE_RESOLUTION, {}) if evidence is None else as_evidence(evidence)
        self.evidence = {name: settled(model[name], finding) for name, finding in given.items()}
        counts = terms(self.model, excluded(options))
        self.parts: Mapping[str, str] = {name: name for name in counts}  # as they are reported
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
    def is_priced(self) -> bool:
        return self.columns == 2

    @property
    def in_full(self) -> "Problem":
        """The same problem with every node of the user's model in it."""
        return self

    @property
    def stated_evidence(self) -> Mapping[str, Finding]:
        return self.evidence

    def at(self, values: Values) -> "Problem":
        """Return this problem with other values of some parameters."""
        parameters = {**(self.options.get("parameters") or {}), **values}
        options: Options = {**self.options, "policies": None, "parameters": parameters}
        twin = Problem(self.model, options, self.is_priced)
        twin.options = self.options
        return twin

    def with_tables(self, tables: Mapping[int, Floats]) -> "Problem":
        """Return this problem with other probabilities for some variables."""
        twin = copy(self)
        twin.lowered = self.lowered.with_tables(tables)
        twin.known = Observations(self.model, self.evidence, None, twin.lowered)
        return twin

    @property
    def imposed(self) -> dict[str, str]:
        """Each imposed policy: its one option, or else in brackets what kind of policy it is."""
        return {node.name: self._in_brief(node.name) for node in self.model if node.is_imposed}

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
        if size > self.largest_policy:
            limit = f"{self.largest_policy:,}"
            raise TooLarge(
                f"{job} would have over {limit} cells. {self.advice}", 48.0 * min(size, 2**999)
            )
        memory.require(6 * 8 * self.columns * size, job, self.advice)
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
                        "and enter the finding afterwards."
                    )


def finite(utilities: Floats) -> Floats:
    if not np.isfinite(utilities).all():
        raise PonderaError("the utilities add up to more than 1e308. Use a larger unit.")
    return utilities


def _weighted(payoff: Payoff, by_column: Floats) -> Payoff:
    with np.errstate(over="ignore"):
        return Payoff(payoff.scope, finite(np.multiply.outer(by_column, payoff.values)))
