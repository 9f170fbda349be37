"""Adding an instance, the side of the page that shows one, and the way to its class."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from nicegui import ui

from pondera import examples
from pondera.base.errors import PonderaError
from pondera.editor import files
from pondera.editor.class_document import ClassDocument
from pondera.editor.controls import applying, box, button, choice, dialog, field, heading
from pondera.editor.desk import Desk
from pondera.model import Instance, Model, Node, Role, rearranging
from pondera.model.instance import is_like

_MOST_FILES = 200
_BESIDE = 420.0  # from the rightmost thing to a new instance
_UNBOUND = ""

_Source = Callable[[], tuple[Model, str | None]]  # a class, and the file to refer to


def add(desk: Desk) -> None:
    def agree() -> None:
        if chosen.value is None:
            raise PonderaError("choose a class.")
        cls, file = sources[chosen.value]()
        taken = {*desk.model.nodes, *desk.model.instances}
        called = name.value.strip() or rearranging.free_name(f"{cls.name} instance", taken)
        desk.document.edit(lambda m: m.add_instance(called, cls, position=_free(m), file=file))
        desk.select([called])
        desk.fit()

    sources = _sources(desk)
    with dialog("Add an instance", "narrow") as window:
        chosen = choice("Class", list(sources), next(iter(desk.model.classes), None))
        name = field("Name", "")
        applying(window, agree, "Add")


def _sources(desk: Desk) -> dict[str, _Source]:
    def from_file(path: Path) -> tuple[Model, str | None]:
        cls = folder.load(path)
        cls.name = cls.name or path.name.partition(".")[0]
        return cls, desk.document.reference_to(path)

    folder, sources = desk.workspace.folder, dict[str, _Source]()
    for name, cls in desk.model.classes.items():
        sources[name] = partial(lambda known: (known, None), cls)
    for path in islice(folder.models(), _MOST_FILES):
        if path != desk.document.path:
            sources[f"File: {folder.label(path)}"] = partial(from_file, path)
    for name in examples.names():
        sources[f"Example: {name}"] = partial(lambda n: (examples.example(n), None), name)
    return sources


def _free(model: Model) -> tuple[float, float]:
    things: list[Instance | Node] = [*model.instances.values(), *model.own_nodes]
    places = [thing.position for thing in things if thing.position]
    x, y = max(places, key=lambda place: place[0], default=(0.0, 300.0))
    return x + _BESIDE, y


def open_class(desk: Desk, name: str) -> None:
    host, known = desk.document, desk.workspace.documents.values()
    same = (d for d in known if isinstance(d, ClassDocument) and (d.host, d.name) == (host, name))
    document = next(same, None) or desk.workspace.watch(ClassDocument(host, name))
    ui.navigate.to(files.address_of(document))


def actions(desk: Desk, name: str) -> dict[str, Callable[[], object]]:
    """Return what can be done with an instance, by its label."""
    return {
        "Fold" if name in desk.opened else "Open": partial(desk.fold_or_open, name),
        "Edit the class": partial(open_class, desk, desk.model.instances[name].of),
    }


def show(desk: Desk, name: str) -> None:
    def rename(typed: str) -> bool:
        nonlocal name
        old, new = name, typed.strip()
        desk.instances = [old, new]  # of which the one that exists afterwards stays
        if is_done := desk.type_in(lambda model: model.rename_instance(old, new)):
            name = new
        desk.instances = [name]
        return is_done

    def bind(input: str, node: str) -> None:
        desk.choose(lambda model: model.bind(name, input, node or None))

    def comment(typed: str) -> bool:
        return desk.type_in(lambda model: model.describe_instance(name, comment=typed))

    model, one = desk.model, desk.model.instances[name]
    cls, file = model.classes[one.of], model.files.get(one.of)
    ui.label("Instance").classes("title")
    named = field("Name", name, rename)
    if desk.wanted_box == "Name":
        named.take_cursor()
    ui.label(f"Of the class {one.of}, {f'in {file}' if file else 'kept in this model'}.").classes(
        "muted"
    )
    with box("line"):
        for label in actions(desk, name):
            button(label, partial(lambda key: actions(desk, name)[key](), label))
    if cls.inputs:
        heading("Inputs")
    for input in cls.inputs:
        suited = {
            n.name: n.name for n in model if model.is_visible(n.name) and is_like(n, cls[input])
        }
        options = {_UNBOUND: "Unbound: as in the class", **suited}
        choice(input, options, one.bindings.get(input, _UNBOUND), partial(bind, input))
    heading("Notes")
    field("Comment", one.comment, comment).props("autogrow")


def show_origin(desk: Desk, name: str) -> None:
    """Say where a node of an instance can be changed."""
    origin, found = desk.model.origin(name), desk.model.definition(name)
    if origin and found:
        ui.label(name).classes("ellipsis")
        words = f"It is {found.node} of the class {found.of}, and can be changed there."
        ui.label(words).classes("muted")
        button("Edit the class", partial(open_class, desk, found.of), is_main=True)
        button("Select the instance", lambda: desk.select([origin.instance]))


def show_interface(desk: Desk, name: Callable[[], str]) -> None:
    """Offer to make a node an input or an output. `name` gives its name at the time."""

    def mark(side: str, is_on: bool) -> None:
        def edit(model: Model) -> None:
            others = [other for other in getattr(model, side) if other != name()]
            model.set_interface(**{side: [*others, name()] if is_on else others})

        desk.choose(edit)

    model = desk.model
    may_enter = model[name()].role is not Role.UTILITY and not model.origin(name())
    if model.is_visible(name()):
        heading("When this model is a class")
        with box("line"):
            for side, label in [("inputs", "Input")] * may_enter + [("outputs", "Output")]:
                made = ui.checkbox(label, value=name() in getattr(model, side)).props("dense")
                made.on_value_change(partial(lambda key, event: mark(key, event.value), side))


def show_host(desk: Desk) -> None:
    """Above a class, say whose it is, and whether its instances have followed."""

    def look(document: ClassDocument) -> None:
        trouble.set_text(
            document.refusal and f"The instances have not followed: {document.refusal}"
        )

    if isinstance(document := desk.document, ClassDocument):
        with box("host line"):
            words = f"Each change here goes to every instance of {document.name} in"
            ui.label(words)
            ui.link(document.host.title, files.address_of(document.host))
            ui.label("and is saved with that model.")
        trouble = ui.label().classes("warning")
        desk.listeners.append(partial(look, document))
        look(document)
