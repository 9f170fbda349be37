"""Which nodes the findings leave with no bearing on another, also where there are decisions."""

from pondera.model import Evidence, Kind, Model, Role
from pondera.model.chains import joined
from pondera.model.findings import with_likelihoods


def separated(model: Model, name: str, findings: Evidence) -> set[str]:
    """Return the nodes without a certain finding that the findings on others d-separate from it."""
    parents = {node.name: set(node.parents) for node in model}
    if model.kind is not Kind.LIMID:
        parents |= _remembered(model)
    weighed = with_likelihoods(findings)
    known = findings.keys() - weighed - {name}
    children: dict[str, list[str]] = {one: [] for one in parents}
    for child, theirs in parents.items():
        for parent in theirs:
            children[parent].append(child)
    links = parents.__getitem__, children.__getitem__, model.neighbours
    reached = joined([name], known, *links, weighed)
    return model.nodes.keys() - reached - known


def _remembered(model: Model) -> dict[str, set[str]]:
    """Return all that each decision knows, since none forgets what an earlier one knew."""
    decisions = {node.name for node in model if node.role is Role.DECISION}
    earlier = {one: decisions & model.ancestors(one) for one in decisions}
    return {one: its.union(*map(model.parents, [one, *its])) for one, its in earlier.items()}
