"""Writing a model in the format that a file's name asks for, if that can hold it."""

import warnings
from collections.abc import Collection
from contextlib import suppress
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import cast

from pondera.base.errors import PonderaError, PonderaWarning, listing
from pondera.base.files import read_bytes, replacing
from pondera.formats import format_name, format_of, is_native
from pondera.formats.base import LARGEST_FILE, Beside, Written
from pondera.formats.beside import nothing_beside, within
from pondera.formats.losses import STATEMENTS
from pondera.formats.packing import packed, unpacked
from pondera.model import Kind, Model
from pondera.model.blanks import left_to_draw

_WITH_UNDIRECTED = ("native", "uai", "dot")
_WITH_STANDING = ("native", "genie", "dot")  # GeNIe's writer knows which it can hold
_WITH_BLANKS = ("native", "dot")
_WITH_CLASSES = ("native", "hugin", "hugin.oobn")


def save(model: Model, path: str | PathLike[str]) -> None:
    """Write a model. If anything fails, an older file of that name stays whole.

    A format that would change the model's meaning is refused. One that keeps the numbers but
    not their form says so in a `PonderaWarning`. No other file is ever written: a class whose
    own file is not beside this one, or holds something else, is written within the model.
    A file that has a `[cohort]` or a `[tree]` is never replaced.
    """
    if not isinstance(model, Model):
        raise PonderaError(f"give the model first and the path second, not {model!r} first.")
    data, remark = encoded(model, Path(path), within(Path(path).parent, besides=Path(path)))
    require_replaceable(Path(path))
    with replacing(Path(path)) as file:
        file.write(data)
    if remark:
        warnings.warn(remark, PonderaWarning, stacklevel=2)


def short_form(path: Path) -> str | None:
    """Return "cohort" or "tree" if a file tells its model so, which no saving could write again."""
    with suppress(PonderaError, OSError):
        if is_native(path) and path.is_file():
            from pondera.formats.native.source import short_key

            return short_key(unpacked(read_bytes(path, LARGEST_FILE)))
    return None


def require_replaceable(path: Path) -> None:
    if form := short_form(path):
        raise PonderaError(
            f"{path} was not saved: its [{form}] would be lost, as a model is saved as nodes. "
            "Choose another name."
        )


def encoded(model: Model, path: Path, beside: Beside = nothing_beside) -> tuple[bytes, str]:
    """Return the bytes of a file of this name, and a remark if they lose some form."""
    writer = format_of(path)
    stale = _stale(model, beside) if is_native(path) else []
    try:
        if format_name(path) not in _WITH_UNDIRECTED:
            require_directed(model)
        if format_name(path) not in _WITH_BLANKS and (blank := left_to_draw(model)):
            raise PonderaError(
                f"the format cannot hold the statements that stand for the numbers of "
                f"{listing(blank)}. Save it as .toml, or save one draw of qualitative."
            )
        if model.standing and format_name(path) not in _WITH_STANDING:
            from pondera.formats.simplifying import require_unconditioned

            require_unconditioned(model)
        written = _written(without_files(model, stale), writer, format_name(path) in _WITH_CLASSES)
        if model.statements and not is_native(path):
            lost = STATEMENTS.format(listing(node.name for node in model if node.statements))
            written = Written(written.text, (*written.dropped, lost))
        if model.interventions and not is_native(path):
            lost = f"the interventions of the cases {listing(model.interventions)}"
            written = Written(written.text, (*written.dropped, lost))
        data = written.text.encode("utf-8")
    except (PonderaError, UnicodeEncodeError) as error:
        raise PonderaError(f"{path} was not saved: {error}") from None
    if len(data) > LARGEST_FILE:  # `load` would refuse it
        limit = f"the limit of {LARGEST_FILE >> 20} MiB"
        raise PonderaError(f"{path} was not saved: it would pass {limit}. Use smaller tables.")
    if path.suffix.lower() == ".gz":
        data = packed(data)
    remarks = [
        f"{path} holds the class {name!r} itself, as {model.files[name]!r} beside it is missing "
        "or holds something else."
        for name in stale
    ]
    if written.dropped:
        remarks.append(
            f"{path} does not keep {'; '.join(written.dropped)}. A .toml file keeps it all."
        )
    return data, " ".join(remarks)


def require_directed(model: Model) -> None:
    if model.kind is Kind.CHAIN_GRAPH:
        joined = listing(node.name for node in model if node.neighbours) or "its nodes"
        raise PonderaError(
            f"the format cannot hold a chain graph, with undirected links between {joined}. "
            "Save it as .toml or .uai."
        )


def without_files(model: Model, names: Collection[str]) -> Model:
    """Return the model so that a native file would hold these classes itself."""
    model = model.copy() if names else model
    for name in names:
        model.set_file(name, None)
    return model


def _stale(model: Model, beside: Beside) -> list[str]:
    """Return the classes that would not come back the same from their files."""

    def is_kept(name: str, file: str) -> bool:
        from pondera.formats.native import read_class

        with suppress(PonderaError):
            return read_class(name, file, beside) == model.classes[name]
        return False

    return [name for name, file in model.files.items() if not is_kept(name, file)]


def _written(model: Model, writer: ModuleType, has_classes: bool) -> Written:
    if has_classes or not (model.classes or model.inputs or model.outputs):
        return cast("Written", writer.write(model))
    text, dropped = writer.write(model.flattened())
    lost = "classes (each instance's nodes are its own)" if model.classes else "inputs and outputs"
    return Written(text, (lost, *dropped))
