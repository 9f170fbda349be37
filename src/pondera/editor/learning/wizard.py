"""The page that leads from a file of cases to a new document."""

import asyncio
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from nicegui import ui

from pondera.base.errors import PonderaError
from pondera.data.dataset import Dataset
from pondera.editor import files, outputs
from pondera.editor.controls import box, button, dialog, explained, field, sentence
from pondera.editor.document import Document
from pondera.editor.learning import preview
from pondera.editor.learning.calls import NamedCall
from pondera.editor.learning.knowledge import Links, ModelNetwork
from pondera.editor.learning.lesson import Lesson
from pondera.editor.learning.method import Method
from pondera.editor.learning.source import Source
from pondera.editor.learning.variables import Variables
from pondera.editor.typed import number
from pondera.editor.work import Work
from pondera.editor.workspace import Workspace
from pondera.learning.bootstrap import Strengths
from pondera.learning.learner import Learner
from pondera.model import Model
from pondera.model.rearranging import free_name
from pondera.views.canvas import place_all

_STEPS = ("1 Data", "2 Variables", "3 Method", "4 What you know")


class Wizard:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._variables: Variables | None = None
        self._prepared: NamedCall | None = None  # the call whose notes are shown
        self._accounted: tuple[NamedCall, str] | None = None  # the last that ended, with its notes
        self._offered: list[str] = []
        ui.page_title("Learn from data - Pondera")
        with box("bar line"):
            ui.link("Pondera", "/").classes("brand")
            ui.label("Learn from data").classes("title")
        with box("wizard stack"):
            with ui.tabs().props("dense no-caps align=left").classes("views") as self._tabs:
                for step in _STEPS:
                    ui.tab(step)
            self._tabs.value = _STEPS[0]
            self._steps()
            self._foot()
        ui.timer(0.25, self._keep_up)

    def _steps(self) -> None:
        def step(title: str) -> ui.element:
            made = box("step stack")
            return made.bind_visibility_from(self._tabs, "value", value=title)

        data, self._columns, method, knowledge = map(step, _STEPS)
        with data:
            self._source = Source(self._workspace, self._take_table)
            self._preview = box("stack")
        with method:
            self._method = Method()
        with knowledge:
            self._network = ModelNetwork(self._workspace)
            with box("stack") as self._link_box:
                self._links = Links()
        self._take_table()

    def _foot(self) -> None:
        with box("foot stack"):
            self._notes = ui.label().classes("notes")
            self._fault, self._refusal = (ui.label().classes("warning") for _ in range(2))
            self._work = Work(waits=False)
            with box("line"):
                self._code = ui.label().classes("code grow")
                following = dict(pairwise(_STEPS))
                onward = button("Next", lambda: self._tabs.set_value(following[self._tabs.value]))
                onward.bind_enabled_from(self._tabs, "value", following.__contains__)
                button("Learn", self._learn, is_main=True)

    def _take_table(self) -> None:
        table = self._source.table
        with self._preview.clear():
            if table is not None:
                preview.show(table.preview(preview.ROWS))
            else:
                kinds = "CSV, TSV, Excel, OpenDocument, Parquet, Elvira .dbc or Hugin .dat"
                ui.label(f"It has a row for each case, and is {kinds}.").classes("muted")
        with self._columns.clear():
            self._variables = None if table is None else Variables(table)
            if table is None:
                ui.label("Choose a data file first.").classes("muted")

    def _call(self, name: str, **options: Any) -> NamedCall:
        cases = self._source.cases()
        reading = self._source.options() | (self._variables.options() if self._variables else {})
        given = options | reading | self._network.reading()
        return NamedCall(name, (cases,), given, takes_model=False)

    def _learning(self) -> NamedCall:
        known = self._links.options() | self._network.options()
        taken = {key: value for key, value in known.items() if self._method.takes(key)}
        return self._call(self._method.function, **self._method.options(), **taken)

    async def _keep_up(self) -> None:
        """Show the Python for the present choices, and what they do to the cases."""
        self._link_box.set_visibility(self._method.takes("required"))
        self._network.starting.set_visibility(self._method.takes("start"))
        try:
            call = self._call("prepare")
        except PonderaError as error:
            self._prepared = None
            self._code.set_text("")
            self._show_data(None, "" if self._source.table is None else sentence(error))
            return
        self._show_code()
        if call != self._prepared:
            self._prepared = call
            try:
                data = await asyncio.to_thread(call.start)
                self._accounted = call, _account(data)
                self._show_data(data, "")
            except PonderaError as error:
                self._show_data(None, sentence(error))

    def _show_code(self) -> None:
        try:
            code = str(self._learning())
        except PonderaError as error:
            code = f"# {sentence(error)}"
        if code != self._code.text:
            self._code.set_text(code)
            self._refusal.set_text("")

    def _show_data(self, data: Dataset | None, fault: str) -> None:
        self._fault.set_text(fault)
        self._notes.set_text("" if data is None else _account(data))
        if self._variables:
            self._variables.show_states(data)
        if data is not None and self._offered != [*data.domains]:
            self._offered = [*data.domains]
            self._method.offer(self._offered)
            self._links.offer(self._offered)

    async def _learn(self) -> None:
        def work() -> tuple[Any, str]:
            result = call.start()
            if isinstance(result, Learner):
                result.proposals()  # the first scores are the slow ones
                return result, f"{call}\n{_account(result.data)}"
            if isinstance(result, Model):
                place_all(result)
            return result, f"{call}\n{self._account_of(preparing)}"

        if self._work.is_running:
            return
        self._show_code()
        self._refusal.set_text("")
        name = Path(self._source.name).stem
        try:
            call, preparing = self._learning(), self._call("prepare")
            done = await self._work.do(work)
        except PonderaError as error:
            self._refusal.set_text("" if sentence(error) == self._fault.text else sentence(error))
            return
        if done is None:
            self._refusal.set_text("Cancelled.")
        elif isinstance(done[0], Strengths):
            _show_strengths(done[0], partial(self._open, name=name, origin=done[1]))
        else:
            self._open(done[0], name, done[1])

    def _account_of(self, preparing: NamedCall) -> str:
        """The cases are prepared again only if Learn was pressed before their notes came."""
        last = self._accounted
        return last[1] if last and last[0] == preparing else _account(preparing.start())

    def _open(self, result: Model | Learner, name: str, origin: str) -> None:
        folder = self._workspace.folder
        if isinstance(result, Learner):
            document: Document = Lesson(folder, result)
        else:
            document = Document(folder, result)
        start = "Learned step by step, from" if isinstance(result, Learner) else "Learned by"
        titles = {other.title for other in self._workspace.documents.values()}
        document.model.name = free_name(name, titles)
        document.model.comment = f"{start} {origin}\n{document.model.comment}".strip()
        document.saved = None
        ui.navigate.to(files.address_of(self._workspace.watch(document)))


def _account(data: Dataset) -> str:
    size = f"Cases: {len(data):,}. Variables: {len(data.domains):,}."
    return " ".join([size, *(data.notes or ["No cell was taken as missing."])])


def _show_strengths(strengths: Strengths, open_it: Callable[[Model], None]) -> None:
    def agree() -> None:
        with explained():
            open_it(strengths.model(number(least.value, "the least strength")))

    with dialog("Link strengths", "strengths") as window:
        with box("stack relation"):
            outputs.table(strengths)()
        with box("line end"):
            least = field("Least strength", 0.5)
            button("Close", window.close)
            button("Open the network", agree, is_main=True)
