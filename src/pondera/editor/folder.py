"""The part of the disk that the editor may read and write."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pondera.base.errors import PonderaError
from pondera.base.files import read_bytes
from pondera.formats import FORMATS, WRITE_ONLY
from pondera.formats.base import LARGEST_FILE, Beside
from pondera.formats.beside import nothing_beside, within
from pondera.loading import decoded
from pondera.model import Model

OPENABLE = [ending for ending in FORMATS if ending not in WRITE_ONLY]
ENDINGS = tuple(f"{ending}{packed}" for ending in OPENABLE for packed in ("", ".gz"))


class Folder:
    """A folder with all that is under it, and perhaps one file elsewhere."""

    def __init__(self, root: Path, given: Path | None = None) -> None:
        self.root = root.resolve()
        self._given = given.resolve() if given else None

    def allowed(self, name: str | Path) -> Path:
        """Return where a name leads once links are followed, or refuse it."""
        try:
            path = Path(os.path.realpath(self.root / name))
        except (OSError, ValueError):
            raise PonderaError(f"{str(name)!r} cannot name a file. Choose another name.") from None
        if path != self._given and not path.is_relative_to(self.root):
            raise PonderaError(
                f"{name} is outside the editor's folder, {self.root}. Upload or download the "
                "model, or start the editor in a folder that holds it."
            )
        return path

    def beside(self, path: Path | None, *, is_replaced: bool = False) -> Beside:
        """Return the reader of the class files of a model that lies at `path`, or else here."""
        home = path.parent if path else self.root
        if not home.is_relative_to(self.root):
            return nothing_beside if is_replaced else partial(_out_of_reach, home)
        return within(home, besides=path if is_replaced else None)

    def load(self, name: str | Path) -> Model:
        path = self.allowed(name)
        return decoded(read_bytes(path, LARGEST_FILE), path, self.beside(path))

    def label(self, path: Path) -> str:
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

    def models(self, depth: int = 2, endings: tuple[str, ...] = ENDINGS) -> Iterator[Path]:
        """Yield the files that may be models, or with other `endings`, to `depth` folders down."""
        for place, folders, files in os.walk(self.root):
            is_deepest = len(Path(place).relative_to(self.root).parts) >= depth
            folders[:] = [] if is_deepest else sorted(f for f in folders if f[0] != ".")
            names = (name for name in sorted(files) if name.lower().endswith(endings))
            yield from (Path(place, name) for name in names if name != "pyproject.toml")


def _out_of_reach(home: Path, name: str) -> bytes:
    raise PonderaError(
        f"its file {name!r} is outside the editor's folder. Give the editor the folder that "
        f"holds both: pondera edit {home}"
    )
