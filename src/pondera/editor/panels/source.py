"""The whole model as the text of its native file, for what has no form of its own."""

from nicegui import ui

from pondera.base.errors import PonderaError
from pondera.editor.controls import box, button, sentence
from pondera.editor.desk import Desk
from pondera.editor.panels import Panel
from pondera.formats import native
from pondera.loading import read_native


def show(desk: Desk) -> None:
    basis, typed = desk.unapplied or (desk.model, None)
    shown = native.write(basis).text

    def remember() -> None:
        desk.unapplied = None if text.value == shown else (basis, text.value)
        text.classes(**{"add" if desk.unapplied else "remove": "unapplied"})

    def follow() -> None:
        """Keep up with the model, unless that would lose what has been typed."""
        if basis is not desk.model and text.value == shown:
            revert()

    def revert() -> None:
        nonlocal basis, shown
        basis, shown = desk.model, native.write(desk.model).text
        text.value = shown
        remember()
        fault.set_text("")

    def apply() -> None:
        try:
            if basis is not desk.model:
                raise PonderaError("the model has changed meanwhile. Copy your text, and revert.")
            beside = desk.workspace.folder.beside(desk.document.path)
            desk.document.edit(lambda _: read_native(text.value.encode(errors="replace"), beside))
        except PonderaError as error:
            line = getattr(error, "line", None)
            fault.set_text(f"Line {line}: {error}" if line else sentence(error))
        else:
            revert()

    with box("line"):
        button("Apply", apply, is_main=True)
        button("Revert", revert)
    fault = ui.label().classes("warning")
    text = ui.codemirror(
        typed or shown, language="TOML", theme="githubLight", on_change=remember
    ).classes("source")
    remember()
    desk.watchers.append(follow)


PANEL = Panel("Source", show, menu="Model")
