"""Reading and writing files, with errors that a user can act on."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pondera.base.errors import PonderaError


def read_bytes(path: Path, largest: int) -> bytes:
    try:
        if path.stat().st_size > largest:
            raise PonderaError(f"{path}: the file is larger than the limit of {largest >> 20} MiB.")
        return path.read_bytes()
    except OSError as error:
        raise PonderaError(f"{path}: {error.strerror or error}. Check the path.") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only once every byte is on disk."""
    target = Path(os.path.realpath(path))  # a link stays a link
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(0, "it is read-only, or not an ordinary file")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = error.strerror or error
        raise PonderaError(f"{path} was not saved: {cause}. Try another place.") from None
