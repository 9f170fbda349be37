"""Interactive learning: the ranked list of edits beside the graph."""

from collections.abc import Callable
from functools import partial

from nicegui import ui

from pondera.base.errors import PonderaError
from pondera.editor.controls import box, button, explained, icon_button
from pondera.editor.desk import Desk
from pondera.editor.learning.lesson import MOST_UNDIRECTED, Lesson, Step
from pondera.editor.options import flag_box
from pondera.editor.panels import Panel
from pondera.editor.work import Work
from pondera.learning.learner import Learner, Proposal
from pondera.model import Kind, Model

_AT_FIRST = 30
_PHASES = {
    "search": "Hill climbing",
    "independence": "Phase 1 of 3: remove links between independent variables",
    "colliders": "Phase 2 of 3: orient links head to head",
    "orientation": "Phase 3 of 3: orient the other links",
    "done": "All three phases are complete",
}


def is_learning(desk: Desk) -> bool:
    return isinstance(desk.document, Lesson) and desk.document.learner is not None


def show(desk: Desk) -> None:
    if isinstance(desk.document, Lesson) and is_learning(desk):
        _List(desk, desk.document)
    else:
        ui.label("This network is not being learned step by step.").classes("muted")
        button("Learn from data…", lambda: ui.navigate.to("/learn"))


class _List:
    def __init__(self, desk: Desk, lesson: Lesson) -> None:
        self._lesson, self._count = lesson, _AT_FIRST
        self._shown: object = None
        with box("stack lesson") as self._whole:
            self._phase, self._size = ui.label().classes("title"), ui.label().classes("muted")
            with box("line wrap"):
                self._first = button("Apply the first", self._apply_first, is_main=True)
                self._undo = button("Undo step", lesson.take_back)
                button("Complete phase", partial(self._take, Learner.complete_phase))
                button("Finish", partial(self._end, Learner.finish))
                stop = button("Stop here", partial(self._end, Learner.model))
                stop.props["title"] = "Keep the links as they are, and give them their numbers"
            with box("line wrap checks"):
                self._allowed = flag_box("Only allowed", usual=True)
                self._positive = flag_box("Only positive", usual=True)
                self._blocked = flag_box("Show blocked")
            self._rows = box("proposals")
        self._work = Work(waits=True)
        for flag in self._allowed, self._positive, self._blocked:
            flag.on_value_change(self._refresh)
        desk.watch(self._refresh)

    async def _take(self, step: Step) -> None:
        with explained():
            await self._lesson.take(step, self._work)

    async def _end(self, ending: Callable[[Learner], Model]) -> None:
        with explained():
            await self._lesson.end(ending, self._work)

    async def _apply_first(self) -> None:
        only_positive = bool(self._positive.value)

        def step(learner: Learner) -> None:  # which looks only then, as clicks may be queued
            if not (best := learner.proposals(1, only_positive=only_positive)):
                raise PonderaError("there is nothing more to propose.")
            learner.apply(best[0])

        await self._take(step)

    def _more(self) -> None:
        self._count *= 3
        self._refresh()

    def _refresh(self) -> None:
        learner = self._lesson.learner
        if learner is None:
            with self._whole.clear():
                ui.label("Learning has finished").classes("title")
                ui.label("The network has its numbers, and is yours to edit, query and save.")
            self._whole.classes(remove="lesson")
        elif self._lesson.is_busy:
            self._phase.set_text(self._phase.text or "A step is running…")
        else:
            with explained():
                self._fill(learner)

    def _fill(self, learner: Learner) -> None:
        self._phase.set_text(_PHASES[learner.phase])
        size, loose = f"Links: {len(learner.links):,}.", len(learner.undirected)
        size += f" Undirected: {loose:,}." * bool(loose)
        self._size.set_text(size + " Those are too many to draw." * (loose > MOST_UNDIRECTED))
        self._undo.set_enabled(self._lesson.has_steps)
        flags = {"only_allowed": self._allowed.value, "only_positive": self._positive.value}
        proposals = [*learner.proposals(self._count, **{k: bool(v) for k, v in flags.items()})]
        blocked = learner.blocked if self._blocked.value else []
        self._first.set_enabled(any(not proposal.obstacle for proposal in proposals))
        if self._shown == (shown := (proposals, blocked, self._count)):
            return  # rows that are built again would lose a click in progress
        self._shown = shown
        with self._rows.clear():
            for edit in blocked:
                with box("blocked line"):
                    ui.label(f"blocked: {_with_arrows(learner.describe(edit))}").classes("grow")
                    button("Unblock", partial(self._take, partial(Learner.unblock, edit=edit)))
            for proposal in proposals:
                self._row(proposal)
            if len(proposals) == self._count:
                button("Show more", self._more)
            if not proposals:
                ui.label("Nothing to propose. Finish gives the numbers.").classes("muted")

    def _row(self, proposal: Proposal) -> None:
        apply = partial(self._take, partial(Learner.apply, edit=proposal))
        with box("proposal line"):
            with box("words grow").on("dblclick", lambda: apply()):
                ui.label(_with_arrows(proposal.text)).classes("edit")
                ui.label(proposal.motivation).classes("motivation muted")
                if proposal.obstacle:
                    ui.label(f"Not allowed: {proposal.obstacle}").classes("odd")
            icon_button("check", "Apply", apply).set_enabled(not proposal.obstacle)
            block = partial(Learner.block, edit=proposal)
            icon_button("block", "Block", partial(self._take, block))


def _with_arrows(text: str) -> str:
    return text.replace(" -> ", " → ").replace(" <- ", " ← ")


PANEL = Panel("Interactive learning", show, {Kind.BAYESIAN_NETWORK}, "Model", is_broad=False)
