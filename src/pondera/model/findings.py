"""What can be known of a node: a state, a number, or a likelihood of each state."""

from collections.abc import Container, Mapping
from math import inf
from numbers import Real
from types import MappingProxyType
from typing import TypeAlias

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, listing
from pondera.model.domain import as_number
from pondera.model.kind import Kind
from pondera.model.names import finite_number
from pondera.model.node import Node

Finding: TypeAlias = str | float | Mapping[str, float]
Evidence: TypeAlias = Mapping[str, Finding]

PRE_RESOLUTION = "pre-resolution"  # the stored case that is known before every decision
STANDING = "in-every-query"  # the stored case on which a whole network is conditioned


def as_evidence(evidence: Evidence | None, argument: str = "evidence") -> dict[str, Finding]:
    """Return a copy of a user's findings, so that later changes to them reach no result."""
    if evidence is None:
        return {}
    if not isinstance(evidence, (dict, Mapping)):  # dict first, because it is quick
        raise PonderaError(
            f"{argument} must map nodes to states, as in {{'xray': 'yes'}}, not {evidence!r}."
        )
    return dict(evidence)


def likelihood(node: Node, finding: Mapping[str, float]) -> Floats:
    """Return how probable the observation is in each state of the node."""
    weights = np.full(len(node.states), np.nan)
    for state, weight in finding.items():
        if not isinstance(weight, Real) or not 0 <= float(weight) < inf:
            raise PonderaError(
                f"node {node.name!r}: the likelihood of {state!r} is {weight!r}. "
                "Give a finite number that is not negative."
            )
        weights[node.index(state)] = weight
    # {"yes": 0.8} could mean 0.2 for the rest, or 0, or 1.
    if missing := [state for state, w in zip(node.states, weights, strict=True) if np.isnan(w)]:
        raise PonderaError(
            f"node {node.name!r}: the likelihood leaves out {listing(missing)}. "
            "Give one for every state, with 0 for those that are ruled out."
        )
    return weights


def with_likelihoods(evidence: Evidence) -> set[str]:
    return {node for node, finding in evidence.items() if isinstance(finding, Mapping)}


def settled(node: Node, finding: Finding) -> Finding:
    """Check a finding, and return it in the model's own labels. A measurement stays a number."""
    if node.is_number:
        number = as_number(finding)
        return finite_number(finding if number is None else number, f"the finding on {node.name!r}")
    if isinstance(finding, Mapping):
        return dict(zip(node.states, likelihood(node, finding).tolist(), strict=True))
    state = node.states[node.index(finding)]
    is_measured = finding != state and hasattr(node.domain, "edges")
    return float(finding) if is_measured else state


def require_standing(case: Evidence, kind: Kind) -> None:
    """Refuse findings that could not hold in every query of such a model."""
    if case and kind is not Kind.BAYESIAN_NETWORK:
        raise PonderaError(
            f"only a Bayesian network can have the case {STANDING!r}, with its findings on "
            f"{listing(case)}. For decisions, rename that case {PRE_RESOLUTION!r}."
        )
    if others := [node for node, finding in case.items() if not isinstance(finding, str)]:
        raise PonderaError(f"the case {STANDING!r} holds only states. Give {listing(others)} one.")


def require_may_intervene(case: str, do: Evidence) -> None:
    if do and case in (PRE_RESOLUTION, STANDING):
        raise PonderaError(
            f"the case {case!r} holds only findings, and cannot set {listing(do)}. Use another."
        )


def without(evidence: Evidence, nodes: Container[str]) -> dict[str, Finding]:
    return {node: finding for node, finding in evidence.items() if node not in nodes}


def with_states(finding: Finding, renamed: Mapping[str, str], node: Node) -> Finding | None:
    """Carry a finding over to the node's new states. None if it no longer has a meaning."""
    if not node.states:
        return finding if isinstance(finding, float) else None
    if isinstance(finding, Mapping):
        weights = {renamed.get(state, state): weight for state, weight in finding.items()}
        return {state: weights.get(state, 0.0) for state in node.states}
    carried = renamed.get(finding, finding) if isinstance(finding, str) else finding
    return None if node.domain.find(carried) is None else carried


def as_plain(evidence: Evidence) -> dict[str, Finding]:
    """Return findings in plain dicts, which can be printed as Python or written to a file."""
    return {node: dict(f) if isinstance(f, Mapping) else f for node, f in evidence.items()}


def read_only(evidence: Evidence) -> Evidence:
    return MappingProxyType(
        {
            node: MappingProxyType(finding) if isinstance(finding, Mapping) else finding
            for node, finding in evidence.items()
        }
    )
