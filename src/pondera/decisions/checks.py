"""Faults that do not stop a decision model from being solved, but make it mean something else."""

import numpy as np

from pondera.decisions.dan_rules import UNKNOWN
from pondera.decisions.problem import Problem
from pondera.decisions.scenarios import Scenarios
from pondera.model import Model, Role


def blind_restrictions(model: Model) -> list[str]:
    """Describe each restriction on a DAN's decision whose source may be unknown when it is made.

    The options on offer can depend only on what is known, so the restriction then does nothing.
    """
    decisions = [node for node in model if node.role is Role.DECISION and node.relation is None]
    links = [(p, d.name) for d in decisions for p in d.parents if d.link_from(p).allows]
    if not links:
        return []
    scenarios = Scenarios(Problem(model, {}, is_priced=bool(model.criteria)))
    return [
        f"node {decision!r}: it can be decided while {source!r} is unknown, and the restriction "
        f"from {source!r} is then ignored. Have {source!r} revealed first or always observed, "
        "or remove the restriction."
        for source, decision in links
        if _may_be_unknown(scenarios, source, decision)
    ]


def _may_be_unknown(scenarios: Scenarios, source: str, decision: str) -> bool:
    variables, moves = scenarios.problem.lowered.variables, scenarios.moves
    offering = moves.source[moves.variable == variables[decision]]
    return bool(np.any(scenarios.rows[offering, variables[source]] == UNKNOWN))
