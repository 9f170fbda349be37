"""The side of the page: the details of the selection, or a panel that stays alive behind them."""

from nicegui import ui

from pondera.editor import commands, findings, inspector, instances, overlay, properties
from pondera.editor.canvas import Canvas
from pondera.editor.controls import box, button, icon_button
from pondera.editor.desk import Desk
from pondera.editor.highlight import Highlight
from pondera.editor.panels import Panel, qualitative


class Side:
    def __init__(self, desk: Desk, canvas: Canvas) -> None:
        self._desk, self._canvas = desk, canvas
        self._panel: Panel | None = None
        self._is_on_panel = False
        with canvas.element.parent_slot or canvas.element:  # over the canvas
            Highlight(desk)
            overlay.show_switches(desk)
        with box("side stack") as self._whole:
            self._tabs = box("line side-tabs")
            self._caveat = ui.label("This panel leaves out the interventions on the canvas.")
            self._caveat.classes("caveat")
            self._details, self._body = box("stack"), box("stack side-body")
        desk.listeners.append(self._refresh)
        self._turn(to_panel=False)

    def open(self, panel: Panel | None) -> None:
        self._panel = panel
        self._desk.watchers.clear()
        self._whole.classes(**{"add" if panel and panel.is_broad else "remove": "broad"})
        with self._body.clear():
            if panel:
                panel.show(self._desk)
        self._turn(to_panel=panel is not None)

    def run(self, panel: Panel) -> None:
        """Open an analysis, and start it with the options that it has."""
        self._desk.wants_result = True
        try:
            self.open(panel)
        finally:
            self._desk.wants_result = False

    def _turn(self, *, to_panel: bool) -> None:
        self._is_on_panel = to_panel
        self._tabs.set_visibility(self._panel is not None)
        self._body.set_visibility(to_panel)
        self._warn()
        self._details.clear().set_visibility(not to_panel)
        with self._tabs.clear():
            if self._panel:
                own = button(self._panel.title, lambda: self._turn(to_panel=True))
                details = button("Details", lambda: self._turn(to_panel=False))
                (own if to_panel else details).classes("current")
                ui.space()
                icon_button("close", "Close the panel", lambda: self.open(None))
        if not to_panel:
            self._fill_details()

    def _warn(self) -> None:
        panel = self._panel if self._is_on_panel else None
        is_blind = panel is not None and panel.menu == "Analyse" and not panel.intervenes
        self._caveat.set_visibility(is_blind and bool(self._desk.forced))

    def _refresh(self) -> None:
        self._warn()
        if self._is_on_panel and self._desk.wanted_box:
            self._turn(to_panel=False)
        elif not self._is_on_panel and not self._desk.is_typing:
            self._fill_details()

    def _fill_details(self) -> None:
        desk = self._desk
        with self._details.clear():
            if desk.link:
                properties.show_link(desk, *desk.link)
            elif len(desk.instances) == 1 and not desk.nodes:
                instances.show(desk, desk.instances[0])
            elif len(desk.nodes) == 1 and not desk.instances:
                inspector.show(desk, self._canvas, desk.nodes[0])
            elif count := len(desk.nodes) + len(desk.instances):
                ui.label(f"{count} nodes{' and instances' * bool(desk.instances)}").classes("title")
                for label, action in commands.for_selection(desk).items():
                    button(label, action)
            elif desk.is_querying:
                findings.show_case(desk, self._canvas)
                self._offer_draws()
            else:
                properties.show_model(desk)
                self._offer_draws()

    def _offer_draws(self) -> None:
        if self._desk.is_qualitative:
            ui.label("Some numbers are known only by signs and constraints.").classes("muted")
            button("Draw the numbers…", lambda: self.open(qualitative.PANEL), is_main=True)
