"""What to expect if one departs from the best strategy, and takes an option of one's own.

Only an influence diagram can answer without being solved again: backward induction finds the
best policy of each decision for whatever was chosen before it.
"""

from collections.abc import Iterable

from pondera.base.errors import PonderaError, listing
from pondera.decisions.strategy import Strategy
from pondera.lowering.observations import Observations
from pondera.model import Evidence, Kind
from pondera.model.findings import as_evidence

KINDS = (Kind.INFLUENCE_DIAGRAM, Kind.CHAIN_GRAPH)


def require_open(strategy: Strategy, decisions: Iterable[str]) -> None:
    """Refuse to set anything but the decisions that an influence diagram was solved for."""
    for name in decisions:
        if strategy.model.kind not in KINDS:
            raise PonderaError(
                f"only in an influence diagram can {name!r} depart from a solution. "
                "Impose the option, and solve again."
            )
        strategy.policy(name)


def option_values(
    strategy: Strategy, decision: str, evidence: Evidence | None, do: Evidence | None
) -> dict[str, float]:
    problem, taken = strategy.problem, as_evidence(do, "do")
    require_open(strategy, [decision, *taken])
    found, others = as_evidence(evidence), {n: o for n, o in taken.items() if n != decision}
    _require_undecided(decision, found, strategy.observations(found, problem, others))

    def value(option: str) -> float:
        known = strategy.observations(found, problem, {**others, decision: option})
        return float(strategy.objective.net(problem.expected(known, problem.terms)[1])) + 0.0

    return {option: value(option) for option in strategy.model[decision].states}


def _require_undecided(decision: str, findings: Iterable[str], known: Observations) -> None:
    """An option cannot be weighed as if a finding that it brings about were there anyway."""
    variable, cut = known.variable(decision), set(map(known.variable, known.do))
    above = {name: known.lowered.ancestors([known.variable(name)], cut) for name in findings}
    if later := [name for name in above if variable in above[name]]:
        raise PonderaError(
            f"the finding on {listing(later)} comes after {decision!r} is decided, so its options "
            "cannot be compared. Leave that out."
        )
