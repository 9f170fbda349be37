"""What the menus, the shortcuts and the gestures do to the selection."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from pondera.base.errors import PonderaError
from pondera.editor import chains
from pondera.editor.controls import explained
from pondera.editor.desk import Desk
from pondera.editor.document import Edit
from pondera.model import Kind, Model, Role, rearranging
from pondera.model.retyping import FIRST_STATES
from pondera.views.canvas import arrange, height_of, put

_PASTE_OFFSET = 40.0


def add(desk: Desk, role: str, position: tuple[float, float]) -> None:
    name = rearranging.free_name(role.capitalize(), {*desk.model.nodes, *desk.model.instances})

    def edit(model: Model) -> None:
        if role == "chance":
            model.add_chance(name, FIRST_STATES[Role.CHANCE], position=position)
        elif role == "decision":
            model.add_decision(name, FIRST_STATES[Role.DECISION], position=position)
        elif role == "utility":
            model.add_utility(name, position=position)
        else:
            model.add_numeric(name, position=position)

    _grow(desk, edit)


def move(desk: Desk, positions: Mapping[str, Sequence[float]]) -> None:
    def edit(model: Model) -> None:
        for name, (x, y) in positions.items():
            put(model, name, (x, y))

    desk.edit(edit)


def link(desk: Desk, source: str, target: str) -> None:
    """Add a link. One that ends at an input of an instance binds it."""

    def edit(model: Model) -> None:
        for name in source, target:
            if name in model.instances:
                raise PonderaError(f"{name!r} is an instance. Link one of its outputs or inputs.")
        bound = model.binding_at(source)
        start = model.instances[bound[0]].node(bound[1]) if bound else source
        if found := model.binding_at(target):
            model.bind(*found, start)
        else:
            model.add_link(start, target)

    desk.edit(edit)


def delete(desk: Desk) -> None:
    def edit(model: Model) -> None:
        if binding := desk.binding:
            model.bind(*binding, None)
        elif desk.link and desk.is_undirected:
            chains.part(model, *desk.link)
        elif desk.link:
            model.remove_link(*desk.link)
        chosen = set(desk.nodes).difference(*map(model.members, desk.instances))
        for name in reversed(model.topological_order()):  # a child may need its parent to the end
            if name in chosen:
                model.remove_node(name)
        for name in desk.instances:
            model.remove_instance(name)

    desk.edit(edit)


def copy(desk: Desk) -> bool:
    with explained():
        if chosen := {*desk.nodes, *desk.instances}:
            desk.workspace.clipboard = rearranging.fragment(desk.model, chosen)
            return True
    return False


def cut(desk: Desk) -> None:
    if copy(desk):
        delete(desk)


def paste(desk: Desk) -> None:
    if (part := desk.workspace.clipboard) is None:
        return
    # A box that lay under the original's nodes would have no heading to be dragged by.
    drop = height_of(part) if part.instances else 0.0
    if _grow(desk, lambda model: rearranging.pasted(model, part, _PASTE_OFFSET, drop)):
        copy(desk)  # so that the next paste lands further on


def next_slice(desk: Desk) -> None:
    def edit(model: Model) -> Model:
        for name in desk.nodes:
            model = rearranging.with_next_slice(model, name)
        return model

    _grow(desk, edit)


def _grow(desk: Desk, edit: Edit) -> bool:
    """Make an edit, and select the nodes that it adds."""
    before = desk.model
    if is_done := desk.edit(edit):
        known = set(_things(before))
        desk.select([name for name in _things(desk.model) if name not in known])
    return is_done


def _things(model: Model) -> list[str]:
    return [*(node.name for node in model.own_nodes), *model.instances]


def reverse(desk: Desk, *, by_bayes: bool = False) -> None:
    turn = rearranging.reverse_by_bayes if by_bayes else rearranging.reverse_link
    if desk.link:
        source, target = desk.link
        if desk.edit(lambda model: turn(model, source, target)):
            desk.select([], (target, source))


def direct(desk: Desk, source: str, target: str) -> None:
    if desk.edit(lambda model: chains.direct(model, source, target)):
        desk.select([], (source, target))


def lay_out(desk: Desk) -> None:
    desk.edit(lambda model: arrange(model, "auto"))


def toggle_bars(desk: Desk) -> None:
    desk.ask(toggled=desk.query.toggled.symmetric_difference(desk.nodes))


def select_all(desk: Desk) -> None:
    desk.select(_things(desk.model))


def for_link(desk: Desk) -> dict[str, Callable[[], object]]:
    if desk.binding or not desk.link:
        return {"Unbind": partial(delete, desk)}
    source, target = desk.link
    actions: dict[str, Callable[[], object]] = {}
    if desk.is_undirected:
        for ends in (source, target), (target, source):
            actions[f"Make it {' → '.join(ends)}"] = partial(direct, desk, *ends)
    else:
        actions["Reverse"] = partial(reverse, desk)
        actions["Reverse by Bayes' rule"] = partial(reverse, desk, by_bayes=True)
        if desk.model.kind in chains.MAY_JOIN:
            undirect = partial(chains.undirect, source=source, target=target)
            actions["Make it undirected"] = partial(desk.edit, undirect)
    return actions | {"Remove": partial(delete, desk)}


def for_selection(desk: Desk) -> dict[str, Callable[[], object]]:
    """Return what can be done to the selection, by its label in a menu."""
    if desk.link:
        return for_link(desk)
    actions: dict[str, Callable[[Desk], object]] = {"Paste": paste, "Select all": select_all}
    if desk.nodes or desk.instances:
        actions = {"Cut": cut, "Copy": copy, "Paste": paste, "Delete": delete}
        if desk.model.kind is Kind.MID:
            actions["Create in the next slice"] = next_slice
        if desk.is_querying:
            actions["Show or hide the bars"] = toggle_bars
    return {label: partial(action, desk) for label, action in actions.items()}
