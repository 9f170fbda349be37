"""What the wizard is told before any case is seen: a model network, links and tiers."""

import asyncio
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from nicegui import ui

from pondera.base.errors import PonderaError
from pondera.base.files import read_bytes
from pondera.editor import files
from pondera.editor.controls import box, button, choice, explained, heading, icon_button, sentence
from pondera.editor.learning.calls import Named
from pondera.editor.workspace import Workspace
from pondera.formats.base import LARGEST_FILE
from pondera.loading import decoded

_MOST_FILES = 500
_EDITS = {"add": "adding", "remove": "removing", "reverse": "reversing"}


class ModelNetwork:
    """An open document, a file of the folder or an upload."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._models: dict[str, Named | PonderaError] = {}
        folder, upload = workspace.folder, files.picker(self._take)
        titles = {f"open:{key}": f"{d.title} (open)" for key, d in workspace.documents.items()}
        names = map(folder.label, islice(folder.models(), _MOST_FILES))
        self._titles = titles | {f"file:{name}": name for name in names}
        heading("A model network gives the positions and the states of its nodes")
        with box("options"):
            self._chosen = choice("Model network", self._titles, None, self._load, clearable=True)
            self._chosen.classes("file")
            button("Upload a network…", None).on("click", js_handler=upload)
        self._fault = ui.label().classes("warning")
        with box("stack").bind_visibility_from(self._chosen, "value", bool):
            self._only = _flag("Use only its variables", value=False)
            with box("line wrap checks") as self.starting:
                self._start = _flag("Start from its links", value=False)
                with box("unboxed").bind_visibility_from(self._start, "value"):
                    self._allowed = {v: _flag(f"Allow {w}", value=True) for v, w in _EDITS.items()}

    def reading(self) -> dict[str, Any]:
        """Return its options for `prepare`."""
        if not self._chosen.value:
            return {}
        model = self._models.get(self._chosen.value)
        if not isinstance(model, Named):
            raise PonderaError(str(model or "the model network is still being read."))
        return {"model": model, "variables": "model" if self._only.value else None}

    def options(self) -> dict[str, Any]:
        if not (self._chosen.value and self._start.value):
            return {}
        allow = [verb for verb, flag in self._allowed.items() if flag.value]
        return {"start": True, "allow": None if len(allow) == len(_EDITS) else allow}

    def _take(self, data: bytes, name: Path) -> None:
        self._models[key := f"upload:{name}"] = _loaded(data, name)
        self._titles[key] = f"{name} (uploaded)"
        self._chosen.set_options(dict(self._titles), value=key)

    async def _load(self, key: str | None) -> None:
        def read() -> Named:
            data = read_bytes(self._workspace.folder.allowed(name), LARGEST_FILE)
            return _loaded(data, Path(name))

        self._fault.set_text("")
        kind, _, name = (key := key or "").partition(":")
        try:
            if kind == "file":
                self._models[key] = await asyncio.to_thread(read)
            elif kind == "open":
                if name not in self._workspace.documents:
                    raise PonderaError("that network has been closed. Choose another.")
                self._models[key] = Named("model", self._workspace.documents[name].model)
        except PonderaError as error:
            self._models[key] = error
            self._fault.set_text(sentence(error))


class Links:
    """Links that are required or forbidden, and tiers."""

    def __init__(self) -> None:
        self._links: dict[tuple[str, str], str] = {}
        self._names: list[str] = []
        self._tiers: list[ui.select] = []
        heading("Required and forbidden links")
        with box("options"):
            self._ends = [choice(label, [], None, with_input=True) for label in ("From", "To")]
            button("Require", partial(self._add, "required"))
            button("Forbid", partial(self._add, "forbidden"))
        self._listed = box("line wrap")
        heading("Tiers: no link may point from a later tier to an earlier one")
        self._tier_boxes = box("stack")
        button("Add a tier", self._add_tier)

    def offer(self, names: Sequence[str]) -> None:
        """Offer these variables. One that is gone stays in its tier, for the library to name."""
        self._names = [*names]
        for end in self._ends:
            end.set_options([*names], value=end.value if end.value in names else None)
        for tier in self._tiers:
            tier.set_options([*dict.fromkeys([*names, *tier.value])])

    def options(self) -> dict[str, Any]:
        links = {
            kind: [link for link, own in self._links.items() if own == kind] or None
            for kind in ("required", "forbidden")
        }
        return {**links, "tiers": [[*tier.value] for tier in self._tiers if tier.value] or None}

    def _add(self, kind: str) -> None:
        source, target = (end.value for end in self._ends)
        with explained():
            if not source or not target or source == target:
                raise PonderaError("choose two different variables, under From and To.")
            self._links[source, target] = kind
            self._fill()

    def _drop(self, link: tuple[str, str]) -> None:
        self._links.pop(link, None)
        self._fill()

    def _fill(self) -> None:
        with self._listed.clear():
            for link, kind in self._links.items():
                with box("line known-link"):
                    ui.label(text := f"{kind}: {' → '.join(link)}")
                    icon_button("close", f"Drop {text}", partial(self._drop, link)).props("size=sm")

    def _add_tier(self) -> None:
        with self._tier_boxes:
            label = f"Tier {len(self._tiers) + 1}"
            self._tiers.append(choice(label, self._names, [], multiple=True).props("use-chips"))


def _loaded(data: bytes, name: Path) -> Named:
    return Named(f"pondera.load({str(name)!r})", decoded(data, name))


def _flag(label: str, *, value: bool) -> ui.checkbox:
    return ui.checkbox(label, value=value).props("dense size=sm")
