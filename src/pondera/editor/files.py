"""Saving, downloading and closing a document, and noticing that its file has changed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from nicegui import events, ui

from pondera.base.errors import PonderaError
from pondera.editor.controls import box, button, cancel_or, confirm, dialog, explained, field, tell
from pondera.editor.desk import Desk
from pondera.editor.document import Document, WouldOverwrite, opened
from pondera.editor.folder import ENDINGS, OPENABLE
from pondera.editor.query import unasked
from pondera.editor.workspace import Workspace
from pondera.formats import WRITE_ONLY
from pondera.formats.base import LARGEST_FILE
from pondera.formats.saving import encoded, short_form, without_files
from pondera.views.network import network_drawing


def address_of(document: Document) -> str:
    return f"/model/{document.key}"


def save(document: Document, then: Callable[[], None] | None = None) -> None:
    """`then` follows once the file is written, which may be after some questions, or never."""
    document = document.keeper
    if document.path is None or short_form(document.path):
        save_as(document, then)
    else:
        _write(document, document.path, then)


def save_as(document: Document, then: Callable[[], None] | None = None) -> None:
    def agree() -> None:
        typed = name.value.strip()
        whole = typed if typed.lower().endswith(ENDINGS) else f"{typed}.toml"
        if typed.lower().endswith(WRITE_ONLY):
            tell("That format holds only the graph. Use Download in the File menu.")
        elif typed and _write(document, whole, then):
            window.close()

    start = (
        document.folder.label(document.path)
        if document.path
        else f"{document.model.name or document.title}.toml"
    )
    if form := document.path and short_form(document.path):
        start = str(Path(start).with_name(f"{document.stem}-nodes.toml"))
    with dialog("Save as") as window:
        if form:
            ui.label(f"A model is saved as nodes, so {document.title} keeps its [{form}].")
        name = field("File", start).on("keydown.enter", agree)
        name.take_cursor(max((e for e in ENDINGS if start.endswith(e)), key=len, default=""))
        ui.label(f"In {document.folder.root}, as {', '.join(OPENABLE)}").classes("muted")
        cancel_or(window, agree, "Save")


def _write(
    document: Document,
    name: str | Path,
    then: Callable[[], None] | None,
    *,
    overwrite: bool = False,
) -> bool:
    with explained():
        try:
            _remark(document.save(name, overwrite=overwrite))
        except WouldOverwrite as error:
            again = partial(_write, document, name, then, overwrite=True)
            confirm(f"{error} Overwrite it?", {"Overwrite": again})
        else:
            if then:
                then()
        return True
    return False


def download(desk: Desk, ending: str) -> None:
    name = Path(f"{desk.document.stem}{ending}")
    with explained():
        data, remark = encoded(without_files(desk.model, desk.model.files), name)
        ui.download.content(data, name.name)
        _remark(remark)


def export_picture(desk: Desk) -> None:
    with explained():
        scene = desk.query.scene(desk.model) if desk.is_querying else unasked(desk.model)
        drawing = network_drawing(scene, "stored", "auto", desk.opened)
        ui.download.content(drawing.svg.encode(), f"{desk.document.stem}.svg")


def _remark(text: str) -> None:
    if text:
        tell(text)


def close(workspace: Workspace, document: Document, then: str) -> None:
    def agree() -> None:
        workspace.close(document)
        ui.navigate.to(then)

    if document.is_unsaved:
        answers: dict[str, Callable[[], None]]
        answers = {"Discard": agree, "Save": partial(save, document, agree)}
        confirm(f"Save the changes to {document.title}?", answers)
    else:
        agree()


def open_upload(workspace: Workspace, data: bytes, name: Path) -> None:
    model, remark = opened(data, name)
    model.name = model.name or name.name.partition(".")[0]
    document = workspace.add(model, is_unsaved=True)
    document.remark = remark
    ui.navigate.to(address_of(document))


def picker(use: Callable[[bytes, Path], None]) -> str:
    """Add a hidden control, and return the handler with which a click asks for a file."""

    async def take(event: events.UploadEventArguments) -> None:
        data = await event.file.read()
        with explained():
            use(data, Path(event.file.name))

    def refuse() -> None:
        with explained():
            raise PonderaError(f"the file is larger than the limit of {LARGEST_FILE >> 20} MiB.")

    made = ui.upload(
        on_upload=take, on_rejected=refuse, auto_upload=True, max_file_size=LARGEST_FILE
    )
    made.on("finish", made.reset).classes("hidden")
    return f"() => runMethod({made.id}, 'pickFiles', [])"


def watch(desk: Desk) -> None:
    """Show a line while the file differs from what was read, or drafts cannot be kept."""
    document, seen = desk.document, None

    def look() -> None:
        nonlocal seen
        trouble.set_text(desk.workspace.troubles.get(document.key, ""))
        if seen != (now := (document.digest, _stamp(document.path))):
            seen = now
            banner.set_visibility(document.is_changed_on_disk())

    def reload() -> None:
        with explained():
            document.read(document.path or "")

    _show_remark(document)
    trouble = ui.label().classes("warning")
    with box("warning line") as banner:
        ui.label("The file has changed on disk, or is gone.").classes("grow")
        button("Load it", reload)
        button("Save mine as…", lambda: save_as(document))
    look()
    ui.timer(1, look)
    desk.listeners.append(look)


def _show_remark(document: Document) -> None:
    with box("warning line").bind_visibility_from(document, "remark", bool):
        ui.label().bind_text_from(document, "remark", "In this file, {}".format).classes("grow")
        button("Dismiss", lambda: setattr(document, "remark", ""))


def _stamp(path: Path | None) -> object:
    try:
        return path and ((status := path.stat()).st_mtime_ns, status.st_size)
    except OSError:
        return None
