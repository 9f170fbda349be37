"""An open model: its history, and its tie to a file."""

import os
import warnings
from collections import deque
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from typing import TypeAlias

from pondera.base.errors import PonderaError, PonderaWarning
from pondera.base.files import read_bytes, replacing
from pondera.editor.folder import Folder
from pondera.formats import format_of
from pondera.formats.base import LARGEST_FILE, Beside
from pondera.formats.beside import nothing_beside
from pondera.formats.saving import encoded, require_replaceable
from pondera.loading import decoded
from pondera.model import Model
from pondera.views.canvas import place_all, uncover

Edit: TypeAlias = Callable[[Model], Model | None]  # changes its argument, or returns another

MOST_UNDONE = 500


class WouldOverwrite(PonderaError):
    """A save would replace bytes that this document has not seen."""


def opened(data: bytes, name: Path, beside: Beside = nothing_beside) -> tuple[Model, str]:
    """Return the model in a file, ready for the canvas, and what its reader warned of."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PonderaWarning)
        model = decoded(data, name, beside)
    uncover(model)
    return model, " ".join(str(one.message) for one in caught if one.category is PonderaWarning)


class Document:
    """`model` is never edited in place, so that an analysis can run on it meanwhile."""

    def __init__(self, folder: Folder, model: Model, key: str = "") -> None:
        place_all(model)
        self.folder, self.model, self.key = folder, model, key or token_hex(6)
        self.path: Path | None = None
        self.digest = ""  # of the file, as it was last read or written
        self.remark = ""  # on the file as it was read, until the user has seen it
        self.saved: Model | None = model
        self.past: deque[Model] = deque(maxlen=MOST_UNDONE)
        self.future: list[Model] = []
        self.undirected: list[tuple[str, str]] | None = None  # a list while it is being learned
        self.listeners: list[Callable[[], None]] = []

    @property
    def title(self) -> str:
        return self.path.name if self.path else self.model.name or "Untitled"

    @property
    def stem(self) -> str:
        """The start of a download's name."""
        return Path(self.title.removesuffix(".gz")).stem or "model"

    @property
    def is_unsaved(self) -> bool:
        return self.model is not self.saved

    @property
    def keeper(self) -> "Document":
        """The document in whose file this one is saved."""
        return self

    def reference_to(self, path: Path) -> str | None:
        """Return the name by which this model can refer to a class's file, if it can."""
        home = self.path.parent if self.path else self.folder.root
        is_reached = path.suffix.lower() == ".toml" and path.is_relative_to(home)
        return path.relative_to(home).as_posix() if is_reached else None

    def tried(self, edit: Edit) -> Model:
        """Return the model that an edit would make."""
        draft = self.model.copy()
        # A deletion would otherwise leave plausible numbers that no one gave.
        with draft.without_guessing():
            other = edit(draft)
        draft = draft if other is None else other
        place_all(draft)
        return draft

    def edit(self, edit: Edit) -> None:
        """Make an edit as one step of the history, or if it fails change nothing."""
        draft = self.tried(edit)
        if draft != self.model or draft.files != self.model.files:
            self.past.append(self.model)
            self.future.clear()
            self._become(draft)

    def undo(self) -> None:
        if self.past:
            self.future.append(self.model)
            self._become(self.past.pop())

    def redo(self) -> None:
        if self.future:
            self.past.append(self.model)
            self._become(self.future.pop())

    def read(self, name: str | Path) -> None:
        """Take the model in a file. What was here before stays in the history."""
        path = self.folder.allowed(name)
        format_of(path)
        data = read_bytes(path, LARGEST_FILE)
        model, self.remark = opened(data, path, self.folder.beside(path))
        self.edit(lambda _: model)
        self._match(path, data)

    def save(self, name: str | Path, *, overwrite: bool = False) -> str:
        """Write the model. Returns a remark if the format loses some of its form."""
        path = self.folder.allowed(name)
        data, remark = encoded(self.model, path, self.folder.beside(path, is_replaced=True))
        require_replaceable(path)
        if (
            not overwrite
            and os.path.lexists(path)
            and (path != self.path or self.is_changed_on_disk())
        ):
            cause = "has changed on disk" if path == self.path else "already exists"
            raise WouldOverwrite(f"{self.folder.label(path)} {cause}.")
        with replacing(path) as file:
            file.write(data)
        self._match(path, data)
        return remark

    def is_changed_on_disk(self) -> bool:
        if self.path is None:
            return False
        try:
            data = read_bytes(self.folder.allowed(self.path), LARGEST_FILE)
        except PonderaError:
            return True
        return sha256(data).hexdigest() != self.digest

    def _match(self, path: Path, data: bytes) -> None:
        self.path, self.digest, self.saved = path, sha256(data).hexdigest(), self.model
        self._become(self.model)

    def _become(self, model: Model) -> None:
        self.model = model
        for listener in list(self.listeners):
            listener()
