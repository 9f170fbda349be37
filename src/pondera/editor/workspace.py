"""The open documents, and the drafts that let unsaved work outlive the server."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
import psutil

from pondera.base.errors import PonderaError
from pondera.base.files import replacing
from pondera.editor.class_document import ClassDocument
from pondera.editor.document import Document
from pondera.editor.folder import Folder
from pondera.formats import native
from pondera.formats.saving import without_files
from pondera.model import Model

_HOME, _RECENT, _MOST_RECENT = ".pondera", "recent.json", 10
_MOST_STEPS, _ROOM_FOR_STEPS = 50, 500_000  # in characters, as all are read when the editor starts


class _Version(msgspec.Struct):
    model: str  # in the native format
    files: dict[str, str]  # of its classes, which `model` holds in case those files go


class _Draft(msgspec.Struct):
    path: str | None
    digest: str
    versions: Annotated[list[_Version], msgspec.Meta(min_length=1)]  # the latest first
    owner: tuple[int, float]  # the process that keeps it, and when that started


class Workspace:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.documents: dict[str, Document] = {}
        self.clipboard: Model | None = None
        self.uploaded_cases: dict[str, bytes] = {}  # only the last file, by its name
        self.troubles: dict[str, str] = {}  # by document: why its draft was not kept, or read
        self.recent: list[str] = []
        self._writer = ThreadPoolExecutor(1)  # one, so that the newest draft is written last
        self._kept: dict[str, tuple[Model, bool]] = {}
        self._written: dict[str, list[tuple[Model, _Version]]] = {}  # what each draft holds
        with suppress(OSError, PonderaError, msgspec.DecodeError):
            self.recent = msgspec.json.decode(self._own(_RECENT).read_bytes(), type=list[str])
        for path in sorted((folder.root / _HOME).glob("*.draft")):
            try:
                self._recover(self._own(path.name))
            except (OSError, PonderaError, msgspec.DecodeError) as error:
                self.troubles[path.stem] = f"The draft {folder.label(path)} was not read: {error}"

    def add(self, model: Model, *, is_unsaved: bool = False) -> Document:
        document = Document(self.folder, model)
        if is_unsaved:
            document.saved = None
        return self.watch(document)

    def open(self, name: str | Path) -> Document:
        path = self.folder.allowed(name)
        for document in self.documents.values():
            if document.path == path:
                return document
        document = Document(self.folder, Model())
        document.read(path)
        document.past.clear()
        return self.watch(document)

    def close(self, document: Document) -> None:
        """Forget a document, with any unsaved work."""
        self.documents.pop(document.key, None)
        self._writer.submit(self._keep, document)
        if isinstance(document, ClassDocument):
            document.detach()
        for other in list(self.documents.values()):
            if isinstance(other, ClassDocument) and other.host is document:
                self.close(other)

    def flush(self) -> None:
        self._writer.submit(int).result()

    def watch(self, document: Document) -> Document:
        document.listeners.append(partial(self._note, document))
        self._note(document)
        return document

    def _note(self, document: Document) -> None:
        self.documents[document.key] = document  # again, if another tab has closed it
        self._writer.submit(self._keep, document)
        if document.path and self.recent[:1] != [label := self.folder.label(document.path)]:
            self.recent = list(dict.fromkeys([label, *self.recent]))[:_MOST_RECENT]
            self._writer.submit(self._write, _RECENT, self.recent)

    def _keep(self, document: Document) -> None:
        key, model = document.key, document.model
        is_needed = document.is_unsaved and key in self.documents
        if (last := self._kept.get(key)) and last[0] is model and last[1] == is_needed:
            return  # an earlier job has already caught up with this edit
        try:
            if is_needed:
                path = self.folder.label(document.path) if document.path else None
                versions = self._versions(key, [model, *reversed(document.past.copy())])
                self._write(f"{key}.draft", _Draft(path, document.digest, versions, _identity()))
            else:
                self._written.pop(key, None)
                self._own(f"{key}.draft").unlink(missing_ok=True)
        except (OSError, PonderaError, UnicodeError) as error:
            self.troubles[key] = f"Unsaved work is not being kept: {error}"
        else:
            self.troubles.pop(key, None)
            self._kept[key] = model, is_needed

    def _versions(self, key: str, models: list[Model]) -> list[_Version]:
        """Return the first, and those of the others that fit. Each is put into text once."""
        known = {id(model): version for model, version in self._written.get(key, [])}
        versions = [known.get(id(models[0])) or _version_of(models[0])]
        room = _ROOM_FOR_STEPS
        with suppress(PonderaError, UnicodeError):  # a step that has no text ends the history
            for model in models[1 : _MOST_STEPS + 1]:
                if (room := room - len(versions[-1].model)) < 0:  # steps are much of a size
                    break
                versions.append(known.get(id(model)) or _version_of(model))
        self._written[key] = [*zip(models, versions, strict=False)]
        return versions

    def _recover(self, file: Path) -> None:
        draft = msgspec.json.decode(file.read_bytes(), type=_Draft)
        with suppress(psutil.Error):
            if draft.owner == _identity(draft.owner[0]):
                return  # another editor in this folder is still at work on it
        latest, *earlier = draft.versions
        document = Document(self.folder, _model_of(latest), file.stem)
        with suppress(PonderaError):  # the work itself matters more than its history
            for version in earlier:
                document.past.appendleft(_model_of(version))
        document.saved, document.digest = None, draft.digest
        with suppress(PonderaError):  # a file given to another launch is now out of reach
            document.path = self.folder.allowed(draft.path) if draft.path else None
        self.watch(document)

    def _own(self, name: str) -> Path:
        path = self.folder.root / _HOME / name
        if self.folder.allowed(path) != path:
            raise PonderaError(f"{path} is a link. Remove it.")
        return path

    def _write(self, name: str, content: object) -> None:
        if not self._own("").exists():
            self._own("").mkdir(mode=0o700)
            self._own(".gitignore").write_text("*\n", "utf-8")
        with replacing(self._own(name)) as file:
            file.write(msgspec.json.encode(content))


def _version_of(model: Model) -> _Version:
    text = native.write(without_files(model, model.files)).text
    text.encode()  # so that text which no file can hold fails here, and not the whole draft
    return _Version(text, dict(model.files))


def _model_of(version: _Version) -> Model:
    model = native.read(version.model.encode())
    for name, place in version.files.items():
        model.set_file(name, place)
    return model


def _identity(pid: int | None = None) -> tuple[int, float]:
    process = psutil.Process(pid)
    return process.pid, 0.0 if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
