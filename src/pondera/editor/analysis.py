"""What every analysis panel has: a run that can be cancelled, and its result."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from nicegui import background_tasks, context, ui

from pondera.base.errors import PonderaError
from pondera.economics.doubts import doubts
from pondera.editor.calls import Call
from pondera.editor.controls import Field, box, button, sentence
from pondera.editor.desk import Desk
from pondera.editor.outputs import Output, Show
from pondera.editor.work import Work
from pondera.model import PRE_RESOLUTION, Model

# A call, and how to show its result. Equal plans must give the same page.
Plan = tuple[Call, Sequence[Output]]


def show_doubts(desk: Desk) -> None:
    """Add a line on what is unlikely to be meant, such as a value far from its distribution."""

    def look() -> None:
        try:
            note.set_text("\n".join(map(sentence, doubts(desk.model))))
        except PonderaError as error:
            note.set_text(sentence(error))

    note = ui.label().classes("warning")
    desk.watch(look)


def substance(model: Model) -> object:
    """Return what a result depends on. Other cases than the one stored reach it as options."""
    nodes = [replace(n, position=None, comment="", precision=None, properties=()) for n in model]
    parameters = [replace(p, source="") for p in model.parameters.values()]
    known = dict(model.cases.get(PRE_RESOLUTION, {})), dict(model.standing)
    return model.kind, model.timing, nodes, parameters, list(model.criteria.values()), known


class _Kept(NamedTuple):
    """The result of a chain's first call, from which the other views follow at once."""

    substance: object
    call: Call
    result: Any


def _run(
    model: Model, call: Call, outputs: Sequence[Output], kept: _Kept | None
) -> tuple[_Kept, list[Show]]:
    kept = kept or _Kept(model.derived(substance), call.first, call.start(model))
    result = call.finish(kept.result)
    return kept, [output(result) for output in outputs]


class Analysis:
    """A Run button. `plan` reads the options, and returns the call and how to show its result.

    A change that leaves the chain's first call as it is, such as another view of a simulation,
    takes effect by itself and repeats none of that call's work. The desk keeps that result for
    when the panel is opened again.
    """

    def __init__(self, desk: Desk, plan: Callable[[], Plan]) -> None:
        self._desk, self._plan = desk, plan
        self._kept: _Kept | None = None
        self._asked: Plan | None = None
        self._panel = context.slot.parent
        with box("run"):
            self._start = button("Run", self._go, is_main=True)
            self.views = box("unboxed")  # for the controls that choose what is shown of a run
        self._work = Work(waits=False)
        self._fault, self._age = ui.label().classes("warning"), ui.label().classes("warning")
        self._body = box("stack result")
        first = self._go if desk.wants_result else self._recall
        ui.timer(0, first, once=True)  # by when the panel has added its views
        ui.timer(0.2, self._keep_up)

    def _recall(self) -> None:
        if not self._work.is_running and self._asked is None:
            with suppress(PonderaError):
                call, _ = self._plan()
                self._kept = self._desk.results.get(call.first.name)
                self._kept = self._kept if self._is_kept(call) else None

    async def _go(self) -> None:
        if self._work.is_running:  # a second click can arrive before the button is disabled
            return
        self._asked = None
        self._start.disable()
        self._body.clear().classes(remove="stale")
        self._fault.set_text("")
        self._age.set_text("")
        done, fault = None, "Cancelled."
        try:
            self._asked = call, outputs = self._plan()
            self._kept = self._kept if self._is_kept(call) else None
            done = await self._work.do(partial(_run, self._desk.model, call, outputs, self._kept))
        except PonderaError as error:
            fault = sentence(error)
        finally:
            if not self._start.is_deleted:
                self._start.enable()
        if self._body.is_deleted:
            return
        if done is None:
            self._fault.set_text(fault)
            return
        self._kept, shows = done
        self._desk.results[call.first.name] = self._kept
        with self._body:
            for show in shows:
                show()
            ui.label(str(call)).classes("code")

    @property
    def is_current(self) -> bool:
        """Whether the result on the page is that of the model and the options as they are."""
        return not self._review()

    @property
    def _is_same_model(self) -> bool:
        return bool(self._kept and self._kept.substance == self._desk.model.derived(substance))

    def _is_kept(self, call: Call) -> bool:
        return bool(self._kept and self._kept.call == call.first and self._is_same_model)

    def _keep_up(self) -> None:
        if self._kept and not self._work.is_running:
            self._age.set_text(age := self._review())
            self._body.classes(**{"add" if age else "remove": "stale"})

    def _review(self) -> str:
        """Return why the result is out of date, if it is. Show another view of it, if asked."""
        if not self._is_same_model:
            return "The model has changed since this result. Run it again."
        try:
            plan = self._plan()
        except PonderaError as error:
            self._asked = None
            self._body.clear()  # or it would pass for the result of what was refused
            return "" if self._fault.text == sentence(error) else sentence(error)
        if not self._is_kept(plan[0]):
            return "The options have changed since this result. Run it again."
        if plan != self._asked:
            if any(isinstance(e, Field) and e.is_half_typed for e in self._panel.descendants()):
                return "Press Enter to use what you have typed."
            self._asked = plan
            background_tasks.create(self._go())
        return ""
