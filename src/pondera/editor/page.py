"""The page of one document: bars above, the canvas, and the side."""

import json
from functools import partial

from nicegui import context, ui

from pondera.editor import cases, chains, commands, faults, files, forms, instances, panels
from pondera.editor.canvas import Canvas
from pondera.editor.controls import box, button, choice, dialog, icon_button, menu
from pondera.editor.desk import Desk
from pondera.editor.document import Document
from pondera.editor.panels import proposals
from pondera.editor.panels.problems import PANEL as PROBLEMS
from pondera.editor.side import Side
from pondera.editor.workspace import Workspace
from pondera.formats import FORMATS
from pondera.model import Kind, Node

_TOOLS = {
    "select": ("near_me", "Select (V)"),
    "chance": ("o_circle", "Chance node (C)"),
    "decision": ("o_square", "Decision node (D)"),
    "utility": ("o_hexagon", "Utility node (U)"),
    "numeric": ("tag", "Numeric node"),
    "link": ("trending_flat", "Link (L)"),
    "join": ("horizontal_rule", "Undirected link (N)"),
}
# Enter on an option that is highlighted chooses that one.
_TYPED = """(event) => {
  if (!document.querySelector(".q-menu .q-manual-focusable--focused")) emit(event.target.value);
}"""


def show(workspace: Workspace, document: Document) -> None:
    desk, client = Desk(workspace, document), context.client

    def changed() -> None:
        with client:
            desk.changed()

    _Page(desk)
    document.listeners.append(changed)
    client.on_delete(lambda: document.listeners.remove(changed))
    client.run_javascript("pondera.attach()")


def _status(desk: Desk) -> str:
    if unfinished := desk.model.derived(faults.unfinished):
        return f"⚠ {len(unfinished)} to finish"
    if broken := desk.model.derived(faults.broken):
        return f"⚠ {len(broken)} to put right"
    return "✓ Qualitative" if desk.is_qualitative else "✓ Complete"


class _Page:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        with box("bar line"):
            ui.link("Pondera", "/").classes("brand")
            self._tabs = box("line tabs")
        bar = box("bar line")
        files.watch(desk)
        instances.show_host(desk)
        with box("main"):
            with box("stage"):
                self._canvas = Canvas(desk)
                self._tools()
                self._cases = box("floating cases line")
                self._case_picker = cases.picker(desk)
            self._side = Side(desk, self._canvas)
        with self._canvas.element:
            self._context = ui.context_menu().props("auto-close transition-duration=0")
        with bar:
            self._bar()
        self._shown: dict[str, object] = {}
        desk.listeners.append(self._refresh)
        if proposals.is_learning(desk):
            self._side.open(proposals.PANEL)
        self._refresh()

    def _bar(self) -> None:
        desk = self._desk
        with button("File", None), menu():
            ui.menu_item("New or open…", lambda: ui.navigate.to("/"))
            ui.menu_item("Learn from data…", lambda: ui.navigate.to("/learn"))
            ui.menu_item("Save as…", partial(files.save_as, desk.document))
            for ending in FORMATS:
                ui.menu_item(f"Download as {ending}", partial(files.download, desk, ending))
            ui.menu_item("Export the picture as .svg", partial(files.export_picture, desk))
        self._menus = {}
        for title in panels.MENUS:
            with button(title, None):
                self._menus[title] = menu()
        icon_button("o_save", "Save", partial(files.save, desk.document))
        self._undo = icon_button("undo", "Undo", desk.document.undo)
        self._redo = icon_button("redo", "Redo", desk.document.redo)
        icon_button("search", "Find a node", self._find)
        icon_button("o_account_tree", "Lay out automatically", self._canvas.lay_out)
        ui.space()
        self._problems = button("", partial(self._side.open, PROBLEMS))
        modes = ui.toggle({False: "Edit", True: "Query"}, value=False).props("no-caps unelevated")
        modes.on_value_change(lambda event: self._set_mode(event.value))

    def _tools(self) -> None:
        def in_page(icon: str, label: str, call: str) -> ui.button:
            return icon_button(icon, label, None).on("click", js_handler=f"() => pondera.{call}")

        with box("floating tools stack"):
            tools = {
                name: in_page(*look, f"use({json.dumps(name)})").classes(f"tool-{name}")
                for name, look in _TOOLS.items()
            }
            icon_button("o_library_add", "Add an instance", partial(instances.add, self._desk))
        self._numeric, self._join = tools["numeric"], tools["join"]
        with box("floating zoom line"):
            in_page("remove", "Zoom out", "zoom(0.8)")
            in_page("fit_screen", "Fit (F)", "fit()")
            in_page("add", "Zoom in", "zoom(1.25)")

    def _set_mode(self, is_querying: bool) -> None:
        self._desk.is_querying = is_querying
        self._desk.changed()

    def _find(self) -> None:
        def go(name: str) -> None:
            window.close()
            self._desk.reveal(name)

        def go_to_typed(typed: str) -> None:
            text = typed.strip().casefold()
            same = [name for name in names if name.casefold() == text]
            holding = [name for name in names if text in name.casefold()]
            if found := [typed] if typed in names else same or (holding * (len(holding) == 1)):
                go(found[0])

        with dialog("Find a node") as window:
            names = [node.name for node in self._desk.model]
            chooser = choice("Name", names, None, go, with_input=True).props("autofocus")
            chooser.on("keydown.enter", lambda event: go_to_typed(event.args), js_handler=_TYPED)

    def _refresh(self) -> None:
        desk, model = self._desk, self._desk.model
        self._undo.set_enabled(bool(desk.document.past))
        self._redo.set_enabled(bool(desk.document.future))
        self._numeric.set_visibility(model.kind is Kind.MID)
        self._join.set_visibility(model.kind in chains.MAY_JOIN)
        self._problems.set_text(_status(desk))
        self._problems.set_visibility(not proposals.is_learning(desk))
        self._cases.set_visibility(desk.is_querying)
        documents = [(d.title, d.is_unsaved) for d in desk.workspace.documents.values()]
        selection = desk.nodes, desk.link, desk.is_undirected, desk.instances, desk.opened
        for part, basis in (
            (self._fill_tabs, documents),
            (self._fill_menus, model.kind),
            (self._fill_cases, (desk.query.cases(model), desk.query.case, bool(model.criteria))),
            (self._fill_context, (*selection, model.kind, desk.is_querying, [*desk.findings])),
        ):
            if self._shown.get(part.__name__) != basis:
                self._shown[part.__name__] = basis
                part()
        self._follow_price()

    def _fill_tabs(self) -> None:
        workspace, current = self._desk.workspace, self._desk.document
        ui.page_title(f"{current.title} - Pondera")
        with self._tabs.clear():
            for document in workspace.documents.values():
                then = "/" if document is current else files.address_of(current)
                with box("tab line current" if document is current else "tab line") as tab:
                    tab.props["title"] = document.title  # which a crowded bar cuts short
                    ui.link(document.title + " •" * document.is_unsaved, files.address_of(document))
                    closing = partial(files.close, workspace, document, then)
                    icon_button("close", f"Close {document.title}", closing).props("size=sm")

    def _fill_menus(self) -> None:
        for title, items in self._menus.items():
            with items.clear():
                for panel in panels.every():
                    if panel.menu == title:
                        item = ui.menu_item(panel.title, partial(self._side.open, panel))
                        item.set_enabled(self._desk.model.kind in panel.kinds)

    def _fill_cases(self) -> None:
        with self._cases.clear():
            self._follow_price = cases.show(self._desk, self._case_picker)

    def _fill_context(self) -> None:
        desk = self._desk
        with self._context.clear():
            if len(desk.nodes) == 1 and not desk.instances:
                self._node_items(desk.model[desk.nodes[0]])
            elif len(desk.instances) == 1:
                for label, action in instances.actions(desk, desk.instances[0]).items():
                    ui.menu_item(label, action)
            for label, action in commands.for_selection(desk).items():
                ui.menu_item(label, action)

    def _node_items(self, node: Node) -> None:
        desk = self._desk  # whose selection follows the node through a rename
        if found := desk.model.definition(node.name):
            ui.menu_item("Edit the class", partial(instances.open_class, desk, found.of))
        else:
            ui.menu_item(forms.title_for(node), lambda: forms.show(desk, desk.nodes[0]))
            ui.menu_item("Rename", desk.start_naming)
        for panel in panels.every():
            if desk.model.kind in panel.kinds and (label := panel.for_node(node)):
                ui.menu_item(label, partial(self._side.run, panel))
        if node.name in desk.findings:
            ui.menu_item("Clear the finding", lambda: self._canvas.observe(desk.nodes[0], None))
