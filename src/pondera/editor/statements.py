"""The boxes for a link's signs, and for a node's synergies and constraints."""

from functools import partial

from nicegui import ui

from pondera.editor.controls import (
    applying,
    box,
    button,
    choice,
    dialog,
    field,
    heading,
    icon_button,
)
from pondera.editor.desk import Desk
from pondera.editor.inspected import Inspected
from pondera.model import Model, Node, Role
from pondera.model.constraints import Constraint, Quantity
from pondera.model.dominance import rising
from pondera.model.statements import Signed

_SIGNS = {"+": "+", "-": "\N{MINUS SIGN}", "0": "0", "?": "None"}
_MEANINGS = {
    "+": "A higher {} tends to raise {}, whatever else bears on it.",
    "-": "A higher {} tends to lower {}, whatever else bears on it.",
    "0": "{} has no direct effect on {}.",
    "?": "",
}
_SYNERGIES = {
    "+": "+ (each strengthens the other)",
    "-": "\N{MINUS SIGN} (each weakens the other)",
    "0": "0 (they act apart)",
}


def show_link(desk: Desk, source: str, target: str) -> None:
    """An undirected link has a sign in each direction."""
    if desk.binding or not _may_be_target(desk.model[target]) or not desk.model[source].states:
        return
    _sign(desk, source, target)
    if desk.is_undirected:
        _sign(desk, target, source)


def _may_be_target(node: Node) -> bool:
    return node.role is Role.UTILITY or (node.role is Role.CHANCE and bool(node.states))


def _sign(desk: Desk, source: str, target: str) -> None:
    def set_sign(sign: str) -> None:
        desk.choose(lambda model: model.set_sign(source, target, sign))

    sign, label = desk.model.signs.get((source, target), "?"), f"Sign of {source} on {target}"
    heading(label)
    made = ui.toggle(_SIGNS, value=sign, on_change=lambda event: set_sign(event.value))
    made.props("no-caps unelevated spread role=group").classes("signs").props["aria-label"] = label
    if meaning := _MEANINGS[sign]:
        ui.label(meaning.format(source, target)).classes("muted")


def show_node(subject: Inspected) -> None:
    desk, node = subject.desk, subject.node
    if not _may_be_target(node):
        return
    heading("Synergies and constraints")
    for one in node.statements:
        if isinstance(one, Constraint) or one.is_synergy:
            with box("line"):
                ui.label(_title(one)).classes("grow stated")
                remove = partial(desk.edit, partial(_remove, one))
                icon_button("close", f"Remove {_title(one)}", remove)
    with box("line"):
        add = button("Add a synergy…", lambda: _ask_synergy(desk, subject.node))
        add.set_enabled(len(_boundary(desk.model, node)) > 1)
        button("Add a constraint…", lambda: _ask_constraint(desk, subject.node))


def _title(statement: Signed | Constraint) -> str:
    if isinstance(statement, Constraint):
        return str(statement)
    kind = "additive" if statement.state is None else f"product, on {statement.state}"
    return f"{' and '.join(statement.parents)}: {_SIGNS[statement.sign]} ({kind})"


def _remove(statement: Signed | Constraint, model: Model) -> None:
    if isinstance(statement, Constraint):
        model.remove_constraint(str(statement))
    else:
        model.set_synergy(statement.parents, statement.target, None, statement.state)


def _boundary(model: Model, node: Node) -> list[str]:
    return [name for name in (*node.parents, *model.neighbours(node.name)) if model[name].states]


def _ask_synergy(desk: Desk, node: Node) -> None:
    def edit(model: Model) -> None:
        model.set_synergy((one.value, other.value), node.name, sign.value, kind.value or None)

    names = _boundary(desk.model, node)
    kinds = {"": "Additive", **{state: f"Product, on {state}" for state in node.states}}
    with dialog(f"A synergy on {node.name}", "narrow") as window:
        with box("line"):
            one, other = choice("Of", names, names[0]), choice("And", names, names[1])
        kind, sign = choice("Kind", kinds, ""), choice("Sign", _SYNERGIES, "+")
        applying(window, lambda: desk.document.edit(edit), "Add")


def _ask_constraint(desk: Desk, node: Node) -> None:
    def edit(model: Model) -> None:
        model.add_constraint(text.value)

    state = node.states[rising(node)[-1]] if node.states else ""
    parents = [desk.model[name] for name in node.parents]
    given = tuple((parent.name, parent.states[0]) for parent in parents if parent.states)
    cell = Quantity(((node.name, state),), given)
    with dialog(f"A constraint on {node.name}", "middling") as window:
        text = field("Constraint", f"0 <= {cell} <= 1").props("autofocus")
        advice = "Bound a number, or compare two. It holds in each state of a parent that you omit."
        ui.label(advice).classes("muted")
        applying(window, lambda: desk.document.edit(edit), "Add")
