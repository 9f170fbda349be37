"""What the menus, the shortcuts and the gestures do to the selection."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from pondera.editor.controls import explained
from pondera.editor.desk import Desk
from pondera.editor.document import Edit
from pondera.model import Kind, Model, rearranging
from pondera.views.canvas import arrange

_PASTE_OFFSET = 40.0


def add(desk: Desk, role: str, position: tuple[float, float]) -> None:
    name = rearranging.free_name(role.capitalize(), desk.model)

    def edit(model: Model) -> None:
        if role == "chance":
            model.add_chance(name, ["absent", "present"], position=position)
        elif role == "decision":
            model.add_decision(name, ["no", "yes"], position=position)
        elif role == "utility":
            model.add_utility(name, position=position)
        else:
            model.add_numeric(name, position=position)

    _grow(desk, edit)


def move(desk: Desk, positions: Mapping[str, Sequence[float]]) -> None:
    def edit(model: Model) -> None:
        for name, (x, y) in positions.items():
            model.describe(name, position=(x, y))

    desk.edit(edit)


def delete(desk: Desk) -> None:
    def edit(model: Model) -> None:
        if desk.link:
            model.remove_link(*desk.link)
        chosen = set(desk.nodes)
        for name in reversed(model.topological_order()):  # a child may need its parent to the end
            if name in chosen:
                model.remove_node(name)

    desk.edit(edit)


def copy(desk: Desk) -> bool:
    with explained():
        if desk.nodes:
            desk.workspace.clipboard = rearranging.fragment(desk.model, set(desk.nodes))
            return True
    return False


def cut(desk: Desk) -> None:
    if copy(desk):
        delete(desk)


def paste(desk: Desk) -> None:
    part = desk.workspace.clipboard
    if part is not None and _grow(desk, lambda m: rearranging.pasted(m, part, _PASTE_OFFSET)):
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
        desk.select([node.name for node in desk.model if node.name not in before])
    return is_done


def reverse(desk: Desk, *, by_bayes: bool = False) -> None:
    turn = rearranging.reverse_by_bayes if by_bayes else rearranging.reverse_link
    if desk.link:
        source, target = desk.link
        if desk.edit(lambda model: turn(model, source, target)):
            desk.select([], (target, source))


def lay_out(desk: Desk) -> None:
    desk.edit(lambda model: arrange(model, "auto"))


def toggle_bars(desk: Desk) -> None:
    desk.ask(contracted=desk.query.contracted.symmetric_difference(desk.nodes))


def select_all(desk: Desk) -> None:
    desk.select([node.name for node in desk.model])


def for_link(desk: Desk) -> dict[str, Callable[[], object]]:
    return {
        "Reverse": partial(reverse, desk),
        "Reverse by Bayes' rule": partial(reverse, desk, by_bayes=True),
        "Remove": partial(delete, desk),
    }


def for_selection(desk: Desk) -> dict[str, Callable[[], object]]:
    """Return what can be done to the selection, by its label in a menu."""
    if desk.link:
        return for_link(desk)
    actions: dict[str, Callable[[Desk], object]] = {"Paste": paste, "Select all": select_all}
    if desk.nodes:
        actions = {"Cut": cut, "Copy": copy, "Paste": paste, "Delete": delete}
        if desk.model.kind is Kind.MID:
            actions["Create in the next slice"] = next_slice
        if desk.is_querying:
            actions["Show or hide the bars"] = toggle_bars
    return {label: partial(action, desk) for label, action in actions.items()}
