"""A fusion's findings in plain sentences."""

from collections.abc import Iterator, Mapping, Sequence

from pondera.base.errors import assignments, listing
from pondera.base.text import counted, probability
from pondera.fusion.gaps import Disagreement, Gap
from pondera.fusion.structure import Vote
from pondera.model import Model


def of_link(vote: Vote) -> str:
    lacked = f", and not in {listing(vote.lacked_by)}" if vote.lacked_by else ""
    fate = "turned, as it would close a cycle" if vote.fate == "turned" else vote.fate
    link = f"The link {vote.source} -> {vote.target}"
    return f"{link} is in {listing(vote.held_by)}{lacked}. It was {fate}."


def of_disagreement(found: Disagreement) -> str:
    (one, ours), (other, theirs) = found.columns.items()
    # Both states of a binary node are as far apart, and rounding should not choose between them.
    state = max(ours, key=lambda state: round(abs(ours[state] - theirs[state]), 12))
    given = f" | {assignments(found.given)}" if found.given else ""
    return (
        f"The columns of {found.node} are up to {probability(found.distance)} apart: "
        f"P({found.node}={state}{given}) is {probability(ours[state])} in {one!r} "
        f"and {probability(theirs[state])} in {other!r}."
    )


def of_gap(gap: Gap) -> str:
    example = "such as " * (gap.columns > 1) + assignments(gap.given)
    columns = f"{counted(gap.columns, 'column')} of {gap.node}" + f" ({example})" * bool(gap.given)
    if gap.cause == "abstained":
        return f"In {columns}, {gap.network!r} finds the parents' states impossible, and abstains."
    if gap.cause == "unknown":
        return (
            f"In {columns}, every network finds the parents' states impossible, "
            "so the node's mean prior stands in."
        )
    return f"In {columns}, each state is ruled out by some network, so the linear pool stands in."


def caution(gaps: Sequence[Gap]) -> str:
    """Name the nodes with columns that no pool of the kind asked for could give."""
    filled = [gap for gap in gaps if gap.cause != "abstained"]
    if not filled:
        return ""
    columns = counted(sum(gap.columns for gap in filled), "column")
    names = listing(dict.fromkeys(gap.node for gap in filled))
    return f"Check {columns} of {names}, where pooling gave no answer and a stand-in was used."


def of_nodes(networks: Mapping[str, Model], fused: Model) -> Iterator[str]:
    names = dict.fromkeys(name for model in networks.values() for name in model.nodes)
    if len(networks) > 1 and len(names) == sum(map(len, networks.values())):
        yield (
            "No node is in two networks, so nothing was compared or pooled. Nodes are matched by "
            "name, not by title: rename those that mean the same."
        )
    for label, model in networks.items():
        if missing := [name for name in names if name not in model]:
            yield f"{label!r} lacks {counted(len(missing), 'node')}: {listing(missing)}."
    if dropped := [name for name in names if name not in fused]:
        yield f"The fused network leaves out {listing(dropped)}."


def of_losses(label: str, model: Model) -> Iterator[str]:
    parts = {
        "parameters (their base values were used)": model.parameters,
        "instances (their nodes are there)": model.instances,
        "stored findings": model.cases,
        "stated signs and constraints": any(node.statements for node in model),
    }
    if lost := [words for words, held in parts.items() if held]:
        yield f"Not carried over from {label!r}: {', '.join(lost)}."
