"""What the readers and writers share."""

from typing import NamedTuple

from pondera.base.errors import PonderaError


class FormatError(PonderaError):
    """A fault in a file. `load` puts the file's name and the line in front of the cause."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class Written(NamedTuple):
    """A file's text, and a phrase for each thing that the format kept only as numbers, or not."""

    text: str
    dropped: tuple[str, ...] = ()
