"""The canvas: pictures go to the page as the parts that changed, and gestures come back."""

import asyncio
import json
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from nicegui import background_tasks, context, ui

from pondera.base.errors import PonderaError
from pondera.editor import chains, commands, faults, forms, instances, methods, overlay
from pondera.editor.controls import box, explained, sentence
from pondera.editor.desk import Desk
from pondera.editor.query import Query, may_force, unasked
from pondera.model import Evidence, Finding, Model
from pondera.model.findings import without
from pondera.views.canvas import Painter, Stretch, owners_in, stretch_for, swatch
from pondera.views.scene import Scene, flagged


class _View(NamedTuple):
    """All that a picture depends on, besides the model."""

    query: Query | None
    opened: frozenset[str]
    shows_influences: bool


def _with(evidence: Evidence, name: str, finding: Finding | None) -> Evidence:
    return without(evidence, [name]) | ({} if finding is None else {name: finding})


class Canvas:
    def __init__(self, desk: Desk) -> None:
        self.desk, self._client = desk, context.client
        self._turn = asyncio.Lock()  # pictures and findings take effect in the order asked for
        self._shown: tuple[Model, _View] | None = None
        self._overlay = overlay.Overlay()
        self._scene = unasked(Model())
        self._painter = Painter()
        self._parts: dict[str, str] = {}
        self._stretch: Stretch = (1.0, 1.0)
        self._spread_for: object = None
        self._ready: tuple[Model, Query, Scene] | None = None
        self.element = box("canvas").props("id=canvas")
        self._caption = box("caption")
        self._key = box("floating key line wrap")
        ui.on("gesture", lambda event: self._gesture(**event.args))
        desk.listeners.append(self.refresh)
        desk.bring_into_view = lambda name: self.call("reveal", name)
        desk.fit = lambda: self.call("fitNext")

    def call(self, verb: str, *arguments: object) -> None:
        self._client.run_javascript(f"pondera.{verb}(...{json.dumps(arguments)})")

    def refresh(self) -> None:
        background_tasks.create(self._draw())

    def lay_out(self) -> None:
        commands.lay_out(self.desk)
        self.call("fitNext")

    async def observe(self, name: str, finding: Finding | None) -> None:
        """Set or clear a finding."""

        def edit(case: str, model: Model) -> None:
            model.set_case(case, _with(model.cases.get(case, {}), name, finding))

        await self._enter(edit, is_tried=finding is not None)

    async def force(self, name: str, state: str | None) -> None:
        """Set a node by intervention in place of any finding on it, or free it."""

        def edit(case: str, model: Model) -> None:
            model.set_interventions(case, _with(model.interventions.get(case, {}), name, state))

        await self._enter(edit, is_tried=state is not None)

    async def _enter(self, change: Callable[[str, Model], None], *, is_tried: bool) -> None:
        """Change the current case. What makes it impossible is refused, and not kept."""
        desk = self.desk
        async with self._turn:
            with self._client, explained():
                edit, query = partial(change, desk.case), desk.query
                if is_tried and desk.is_querying:
                    trial = desk.document.tried(edit)
                    scene = await asyncio.to_thread(query.scene, trial)
                    self._ready = trial, query, scene
                desk.document.edit(edit)
                return
        with self._client:
            desk.changed()  # the control that asked still shows what was refused

    async def _draw(self) -> None:
        async with self._turn:
            desk = self.desk
            model, query = desk.model, desk.query if desk.is_querying else None
            opened, shown = desk.opened, self._shown
            view = _View(query, opened, desk.shows_influences)
            if not shown or shown[0] is not model or shown[1] != view:
                self._caption.classes(add="busy")
                self._scene, parts = await asyncio.to_thread(self._picture, model, view)
                changed = {key: svg for key, svg in parts.items() if self._parts.get(key) != svg}
                gone = [key for key in self._parts if key not in parts]
                self.call("show", changed, gone, self._stretch, owners_in(self._scene, opened))
                self._parts, self._shown = parts, (model, view)
                self._fill_caption()
                with self._key.clear():
                    overlay.fill_key(self._scene, shows_influences=view.shows_influences)
            self.call("select", [*desk.nodes, *desk.instances], desk.link)

    def _fill_caption(self) -> None:
        is_legend = any(
            card.cases or any(one.case for one in card.profiles) for card in self._scene.cards
        )
        with self._caption.classes(remove="busy").clear():
            for number, words in enumerate(self._scene.captions, 1):
                with box("line end"):
                    ui.label(words)
                    if is_legend:
                        ui.html(swatch(number), sanitize=False)
            methods.offer(self.desk, self._scene.captions)

    def _scene_of(self, model: Model, view: _View) -> Scene:
        try:
            scene = unasked(model) if view.query is None else self._answered(model, view.query)
        except PonderaError as error:
            scene = unasked(model)._replace(captions=[sentence(error)])
        try:
            return self._overlay.over(scene, model) if view.shows_influences else scene
        except PonderaError as error:
            return scene._replace(captions=[*scene.captions, sentence(error)])

    def _picture(self, model: Model, view: _View) -> tuple[Scene, dict[str, str]]:
        scene, query, opened = self._scene_of(model, view), view.query, view.opened
        # Not after every finding, or the nodes would jump about under the pointer.
        most_bars = max((len(card.bars) + len(card.profiles) for card in scene.cards), default=0)
        expanded = query and (query.threshold, query.purposes, query.shows_signs)
        basis = (
            query and (most_bars, query.digits, query.is_paused, query.method, expanded),
            view[1:],
        )
        if basis != self._spread_for:
            self._stretch = stretch_for(scene, opened) if most_bars or opened else (1, 1)
            self._spread_for = basis
        if (undirected := self.desk.document.undirected) is not None:  # no numbers are due yet
            return scene, self._painter.parts_of(scene, self._stretch, undirected)
        scene = flagged(scene, faults.by_node(model))
        return scene, self._painter.parts_of(scene, self._stretch, opened=opened)

    def _answered(self, model: Model, query: Query) -> Scene:
        ready, self._ready = self._ready, None
        return ready[2] if ready and ready[:2] == (model, query) else query.scene(model)

    async def _gesture(self, verb: str, values: list[Any]) -> None:
        desk = self.desk
        match verb, values:
            case "ready", []:
                self._parts, self._shown = {}, None
                self.refresh()
            case "select", [nodes, link]:
                desk.select(nodes, tuple(link) if link else None)
            case "add", [role, x, y]:
                commands.add(desk, role, (x, y))
            case "move", [moves]:
                # The page has moved these parts itself, so it needs them again even if they stay.
                positions = dict(moves)
                self._shown = None
                owners = owners_in(self._scene, desk.opened)
                moved = {*positions, *(name for name in owners if owners[name] in positions)}
                self._parts |= {k: "" for k in self._parts if not moved.isdisjoint(json.loads(k))}
                commands.move(desk, positions)
                self.refresh()
            case "link", [source, target]:
                commands.link(desk, source, target)
            case "join", [one, other]:
                desk.edit(lambda model: chains.join(model, one, other))
            case "open", [name]:
                self._open(name)
            case "rename", []:
                desk.start_naming()
            case "observe", [name, row]:
                await self._toggle(name, row)
            case "undo", []:
                desk.document.undo()
            case "redo", []:
                desk.document.redo()
            case "delete" | "copy" | "cut" | "paste" | "select_all", []:
                getattr(commands, verb)(desk)

    def _open(self, name: str) -> None:
        desk = self.desk
        if name in desk.model.instances:
            desk.fold_or_open(name)
        elif name in desk.model and (found := desk.model.definition(name)):
            instances.open_class(desk, found.of)
        elif name in desk.model:
            forms.show(desk, name)

    async def _toggle(self, name: str, row: int) -> None:
        for card in self._scene.cards:
            states = [bar.label for bar in card.bars[row : row + 1]]
            if card.node.name == name and states and states[0] in card.node.states:
                await self._click(name, states[0])

    async def _click(self, name: str, state: str) -> None:
        """A click on an option takes it, and one on any other state observes it."""
        desk = self.desk
        if desk.findings.get(name) == state:
            await self.observe(name, None)
        elif not desk.model.is_network and may_force(desk.model, desk.case, name):
            await self.force(name, None if desk.forced.get(name) == state else state)
        else:
            await self.observe(name, state)
