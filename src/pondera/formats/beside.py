"""Reading the files that lie with a model's own, and no others."""

import os
from pathlib import Path

from pondera.base.errors import PonderaError
from pondera.base.files import read_bytes
from pondera.formats.base import LARGEST_FILE, Beside


def nothing_beside(name: str) -> None:
    """Stand in for the folder of a file that has none, such as an upload."""


def required(beside: Beside, name: str) -> bytes:
    """Return a file that a model cannot do without."""
    if (data := beside(name)) is None:
        raise PonderaError(
            f"its file {name!r} is missing. Put it in the model's folder, and open the model "
            "from there."
        )
    return data


def within(folder: Path, *, besides: Path | None = None) -> Beside:
    """Return a reader of the files in a folder or below it, to which `besides` is missing."""
    root = Path(os.path.realpath(folder))
    hidden = besides and Path(os.path.realpath(besides))

    def read(name: str) -> bytes | None:
        try:
            path = Path(os.path.realpath(root / name))
            is_there = path.is_file() and not (hidden and _is_same(path, hidden))
        except (OSError, ValueError):
            return None
        if not path.is_relative_to(root):
            raise PonderaError(f"{name!r} lies outside the model's folder. Move it there.")
        return read_bytes(path, LARGEST_FILE) if is_there else None

    return read


def _is_same(one: Path, other: Path) -> bool:
    return other.exists() and one.samefile(other)  # as some disks ignore case
