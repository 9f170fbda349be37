"""Classes and instances in a native file. A class is written out, or is the name of a file."""

from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from typing import Any

from pondera.base.errors import PonderaError
from pondera.formats.base import Beside, FormatError
from pondera.formats.beside import required
from pondera.formats.native import schema
from pondera.formats.native.schema import FileEntry, as_table, entry_of
from pondera.formats.native.source import PlacedError, under
from pondera.model import Instance, Model, classes

Build = Callable[[FileEntry, list[Model]], Model]  # given the classes that it may use
Read = Callable[[bytes, "Library"], Model]


class Library:
    """The files that one file refers to, at any depth. Each is read once."""

    def __init__(self, beside: Beside, read: Read) -> None:
        self._beside, self._read = beside, read
        self._known: dict[str, Model] = {}
        self._open: list[str] = []  # the files that are being read
        self._nodes = 0

    def load(self, name: str, file: str) -> Model:
        """Return the class in a file, which is named from the folder of the one being read."""
        path = self._path(classes.checked_file(file))
        if path in self._open:
            raise classes.contains_itself(name, [*self._open, path])
        if path not in self._known:
            classes.require_shallow(len(self._open) + 1, name)
            self._known[path] = self.counted(self._fresh(path))
        cls = self._known[path].copy()
        cls.name = name
        return cls

    def _path(self, file: str) -> str:
        return str(PurePosixPath(self._open[-1] if self._open else "").parent / file)

    def counted(self, cls: Model) -> Model:
        """Stop at the class that passes the limit, and not only once all are made."""
        self._nodes += len(cls)
        classes.require_room(self._nodes)
        return cls

    def _fresh(self, path: str) -> Model:
        data = required(self._beside, path)
        self._open.append(path)
        try:
            return self._read(data, self)
        except PonderaError as error:
            line = f", line {error.line}" if isinstance(error, FormatError) and error.line else ""
            raise PonderaError(f"{path}{line}: {error}") from None
        finally:
            self._open.pop()


def read(file: FileEntry, library: Library, build: Build) -> Model:
    """Return the model in a file, once its classes are made, each after those that it uses."""
    known: dict[str, Model] = {}
    files: dict[str, str] = {}
    inline: dict[str, FileEntry] = {}
    for name, given in file.classes.items():
        with under("classes", name, subject=f"class {name!r}"):
            if "file" in as_table(given):
                path = entry_of(given, schema.ClassFileEntry).file
                known = classes.joined(known, [cls := library.load(name, path)])
                files |= classes.files_of(cls, path)
            else:
                inline[name] = _written_out(name, given)
    for name in _inner_first(inline):
        with under("classes", name, subject=f"class {name!r}"):
            used = [known[of] for of in _used(inline[name]) if of in known]
            known = classes.joined(known, [library.counted(build(inline[name], used))])
    model = build(file, list(known.values()))
    for name, path in files.items():
        model.set_file(name, path)
    return model


def _written_out(name: str, given: dict[str, Any]) -> FileEntry:
    for key in "format", "name", "classes":
        if key in given:
            raise PlacedError(f"{key!r} belongs at the top of the file. Remove it here.", key)
    return entry_of({**given, "format": schema.FORMAT, "name": name}, FileEntry)


def _used(file: FileEntry) -> list[str]:
    named = (given.get("class") for given in file.instances.values() if isinstance(given, dict))
    return list(dict.fromkeys(name for name in named if isinstance(name, str)))


def _inner_first(inline: Mapping[str, FileEntry]) -> list[str]:
    order: dict[str, None] = {}

    def visit(name: str, path: list[str]) -> None:
        with under("classes", name):
            if name in path:
                raise classes.contains_itself(name, [*path[path.index(name) :], name])
            classes.require_shallow(len(path) + 1, name)
        for inner in _used(inline[name]):
            if inner in inline and inner not in order:
                visit(inner, [*path, name])
        order[name] = None

    for name in inline:
        visit(name, [])
    return list(order)


def instance(name: str, given: Any) -> Instance:
    if "class" not in as_table(given):
        raise PlacedError("the key 'class' is missing. Add it.")
    others = {key: value for key, value in given.items() if key != "class"}
    entry = entry_of(others, schema.InstanceEntry, also=["class"])
    of = schema.value_of(given, "class", schema.Text)
    return Instance(name, of, entry.bind, entry.position, entry.comment)


def listed(model: Model) -> list[str]:
    """Return the classes that a file must name: not those that only come with another's file."""
    brought = {name for outer in model.files for name in classes.within(model.classes[outer])}
    written = [model, *(c for n, c in model.classes.items() if n not in {*brought, *model.files})]
    named = {name for one in written for name in classes.used_by(one)}.intersection(model.files)
    return [name for name in model.classes if name not in brought or name in named]


def own_parameters(model: Model) -> list[str]:
    """Return the parameters that are not just as the classes have them."""
    offered = _as_offered(model, "parameters")
    return [name for name in model.parameters if name not in offered]


def own_criteria(model: Model) -> list[str]:
    """As `own_parameters`, and as many more as keep their order, since the first is the default."""
    names, offered = list(model.criteria), _as_offered(model, "criteria")
    for count in range(len(names)):
        if offered.issuperset(names[count:]):
            every = [item.name for _, item in classes.offers(model, "criteria")]
            if list(dict.fromkeys([*names[:count], *every])) == names:
                return names[:count]
    return names


def _as_offered(model: Model, part: str) -> set[str]:
    items = [item for _, item in classes.offers(model, part)]
    changed = {item.name for item in items if item != getattr(model, part)[item.name]}
    return {item.name for item in items} - changed
