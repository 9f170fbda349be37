"""A document whose links are being learned step by step."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeAlias, TypeVar

from pondera.base.errors import PonderaError
from pondera.editor.document import MOST_UNDONE, Document, Edit
from pondera.editor.folder import Folder
from pondera.editor.work import Work
from pondera.learning.learner import Learner
from pondera.model import Model
from pondera.views.circle import in_a_circle

Step: TypeAlias = Callable[[Learner], object]  # which makes exactly one step, or none if it fails

_Result = TypeVar("_Result")

MOST_UNDIRECTED = 2000  # that are drawn; more would be a blot, and a slow one


class Lesson(Document):
    """The learner owns the links, and the model what else may change, such as the positions.

    Once it has ended there is no `learner`, and it is a document like any other.
    """

    def __init__(self, folder: Folder, learner: Learner) -> None:
        graph = learner.graph()
        if all(node.position is None for node in graph):
            in_a_circle(graph)
        super().__init__(folder, graph)
        self.learner: Learner | None = learner
        self._turn = asyncio.Lock()
        self._is_busy = False
        # Beside each model of `past` and `future`: its step, or None if the links stayed.
        self._steps: deque[Step | None] = deque(maxlen=MOST_UNDONE)
        self._undone: list[Step | None] = []
        self._show(learner, graph)

    @property
    def is_busy(self) -> bool:
        """Whether another thread has the learner."""
        return self._is_busy

    @property
    def has_steps(self) -> bool:
        return any(self._steps)

    async def take(self, step: Step, work: Work) -> None:
        """Make a step off the event loop, after any that were asked for before."""
        async with self._turn:
            if (learner := self.learner) is None:
                return
            if await self._off_loop(work, lambda: [step(learner)]):  # a list, as None is Cancel
                self._record(step)
                self._show(learner, self.model)

    async def take_back(self) -> None:
        """Undo the last step, and leave the nodes where they have since been moved."""
        async with self._turn:
            if self.learner and self.has_steps:
                at = max(at for at, step in enumerate(self._steps) if step)
                self.future.append(self.model)
                self._undone.append(self._steps[at])
                del self._steps[at], self.past[at]
                self.learner.undo()
                self._show(self.learner, self.model)

    async def end(self, ending: Callable[[Learner], Model], work: Work) -> None:
        """Take the links and numbers of the model that `ending` gives."""
        async with self._turn:
            if (learner := self.learner) is None:
                return
            fitted = await self._off_loop(work, lambda: ending(learner))
            if fitted is not None:
                self.learner = self.undirected = None
                self.past.clear()
                self.future.clear()
                self._become(self.tried(lambda draft: take_numbers(draft, fitted)))

    def edit(self, edit: Edit) -> None:
        if (learner := self.learner) is None:
            return super().edit(edit)
        draft = self.tried(edit)
        if _variables(draft) != _variables(self.model):
            raise PonderaError(
                "while a network is being learned, its variables and numbers come from the cases. "
                "Change its links and positions now, and the rest after Finish."
            )
        links = _links(draft)
        if links != _links(self.model):
            if self._is_busy:
                raise PonderaError("the last step is still running. Wait for it, or cancel it.")
            learner.set_links(links)
            self._record(lambda again: again.set_links(links))
            self._show(learner, draft)
        elif draft != self.model:
            self._record(None)
            self._become(draft)
        return None

    def undo(self) -> None:
        if self.learner is None:
            super().undo()
        elif self.past and not self._is_busy:
            before, step = self.past.pop(), self._steps.pop()
            self.future.append(self.model)
            self._undone.append(step)
            if step:
                self.learner.undo()
            self._show(self.learner, self.model if step else before)

    def redo(self) -> None:
        if self.learner is None:
            super().redo()
        elif self.future and not self._is_busy:
            if step := self._undone[-1]:
                step(self.learner)
            after = self.future.pop()
            self.past.append(self.model)
            self._steps.append(self._undone.pop())
            self._show(self.learner, self.model if step else after)

    async def _off_loop(self, work: Work, job: Callable[[], _Result]) -> _Result | None:
        self._is_busy, result = True, None
        try:
            result = await work.do(job)
            return result
        finally:
            self._is_busy = False
            if result is None:
                self._become(self.model)  # a page that was opened meanwhile has no list yet

    def _record(self, step: Step | None) -> None:
        self.past.append(self.model)
        self._steps.append(step)
        self.future.clear()
        self._undone.clear()

    def _show(self, learner: Learner, model: Model) -> None:
        loose, draft = learner.undirected, model.copy()
        self.undirected = loose if len(loose) <= MOST_UNDIRECTED else []
        _relink(draft, learner.links)
        self._become(draft)


def take_numbers(model: Model, fitted: Model) -> None:
    """Give a model the links and numbers of another with the same nodes, and change no more."""
    with model.atomic():
        for name, parameter in fitted.parameters.items():
            if name not in model.parameters:
                details = {"distribution": parameter.distribution, "source": parameter.source}
                model.set_parameter(name, parameter.value, **details)
        _relink(model, [(parent, node.name) for node in fitted for parent in node.parents])
        for node in fitted:
            if node.relation != model[node.name].relation:
                model.set_relation(node.name, node.relation)


def _relink(model: Model, links: Iterable[tuple[str, str]]) -> None:
    parents = defaultdict(list)
    for source, target in links:
        parents[target].append(source)
    changed = [node.name for node in model if [*node.parents] != parents[node.name]]
    for name in changed:  # first, so that no half-made change closes a cycle
        model.set_parents(name, [])
    for name in changed:
        model.set_parents(name, parents[name])


def _links(model: Model) -> set[tuple[str, str]]:
    return {(link.source, link.target) for link in model.links}


def _variables(model: Model) -> object:
    plain = [replace(n, parents=(), position=None, comment="", precision=None) for n in model]
    return model.kind, plain
