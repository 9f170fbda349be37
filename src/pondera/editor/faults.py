"""What the editor flags. Numbers that a qualitative model leaves blank are no fault."""

from itertools import groupby

from pondera.base.errors import ModelError
from pondera.explaining.checking import SignCheck, check_signs
from pondera.model import Kind, Model
from pondera.model.blanks import left_to_draw


def unknown(model: Model) -> frozenset[str]:
    """Return the nodes whose numbers are to be drawn, each with all of its component."""
    if model.kind in (Kind.DAN, Kind.MID):
        return frozenset()
    return frozenset(member for name in left_to_draw(model) for member in model.component(name))


def unfinished(model: Model) -> dict[str, str]:
    problems, drawn = model.derived(Model.problems_by_node), model.derived(unknown)
    return {name: problem for name, problem in problems.items() if name not in drawn}


def broken(model: Model) -> dict[str, str]:
    """Return, by node, the statements that its numbers break."""
    try:
        checks = check_signs(model).broken if model.statements else []
    except ModelError as error:
        return {error.node: str(error)}
    by_node = groupby(checks, lambda check: check.statement.target)
    return {name: " ".join(SignCheck(model, list(own)).sentences()) for name, own in by_node}


def dropped(before: Model, after: Model) -> list[str]:
    """Return the statements that went with a link, a node or a state, unasked."""
    old, new = before.statements, after.statements
    if len(new) >= len(old) or _outline(before) == _outline(after):
        return []
    turned = {one.nodes[::-1] for one in set(new) - set(old)}
    kept = set(map(str, new))
    gone = [one for one in old if str(one) not in kept and one.nodes not in turned]
    return [str(one) for one in gone if one.target in after]


def _outline(model: Model) -> list[object]:
    return [(node.parents, node.neighbours, node.states) for node in model]


def by_node(model: Model) -> dict[str, str]:
    return model.derived(unfinished) | model.derived(broken)
