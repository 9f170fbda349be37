"""Reading a text format piece by piece, with errors that know their line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.encodings import encoding_of
from pondera.base.errors import ModelError, PonderaError
from pondera.formats.base import FormatError, line_at, shortened
from pondera.formats.decimals import finite_numbers

NUMBER = r"(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+"

_SIGNED = re.compile(rf"[-+]?{NUMBER}")
_WORD = re.compile(r"\S+")
_SPACE = re.compile(r"\s*+")
_REST_OF_LINE = re.compile(r"\s*+([^\n]*)")


def as_text(data: bytes) -> str:
    """Return the text of a file, with every line ending in a line feed."""
    unknown = "it is not text in a known encoding, or is cut short. Save it as UTF-8."
    if (encoding := encoding_of(data)) is None:
        raise FormatError(unknown)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise FormatError(unknown, data.count(b"\n", 0, error.start) + 1) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


class Scanner:
    """A cursor, `at`, that moves over a file's text up to `end`, and skips white space."""

    def __init__(self, text: str, at: int = 0, end: int | None = None) -> None:
        self.text, self.end = text, len(text) if end is None else end
        self._move_to(at)

    @property
    def is_done(self) -> bool:
        return self.at == self.end

    def part(self, start: int, end: int) -> "Scanner":
        return Scanner(self.text, start, end)

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.at, self.end)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at, self.end):
            self._move_to(found.end())
        return found

    def sees(self, sign: str) -> bool:
        return self.text.startswith(sign, self.at, self.end)

    def skip(self, sign: str) -> bool:
        """Pass over this very text, if it comes next."""
        if is_next := self.sees(sign):
            self._move_to(self.at + len(sign))
        return is_next

    def expect(self, sign: str, wanted: str = "") -> None:
        if not self.skip(sign):
            raise self.unexpected(wanted or repr(sign))

    def numbers(self, separators: str = "") -> Floats:
        """Read all that is left as finite numbers, between white space or these characters."""
        text = self.text[self.at : self.end]
        for separator in separators:
            text = text.replace(separator, " ")
        if (numbers := finite_numbers(text)) is not None:
            return numbers
        word = next(w for w in _WORD.finditer(text) if not is_number(w[0]))
        cause = f"{shortened(word[0])!r} is not a finite number. Write one, with a decimal point."
        raise self.error(cause, self.at + word.start())

    def error(self, cause: str, at: int | None = None) -> FormatError:
        return FormatError(cause, line_at(self.text, self.at if at is None else at))

    def unexpected(self, wanted: str) -> FormatError:
        found = _REST_OF_LINE.match(self.text, self.at)
        assert found
        if not found[1]:
            cause = f"the file ends before {wanted}. It may be cut short: get a whole copy."
            return self.error(cause, len(self.text.rstrip()))
        return self.error(f"{shortened(found[1].rstrip())!r} cannot be read. Write {wanted} here.")

    @contextmanager
    def blaming(self, at: int, subject: str = "") -> Iterator[None]:
        """Give an error the line of `at` and open it with `subject`, where it has neither."""
        try:
            yield
        except PonderaError as error:
            line = error.line if isinstance(error, FormatError) else None
            is_named = not subject or isinstance(error, ModelError)
            cause = str(error) if is_named else f"{subject}: {error}"
            raise FormatError(cause, line or line_at(self.text, at)) from None

    def _move_to(self, at: int) -> None:
        space = _SPACE.match(self.text, at, self.end)
        self.at = space.end() if space else at


def is_number(word: str) -> bool:
    """Say whether a word is a finite decimal. `float` alone would read "nan" and "1_0"."""
    return bool(_SIGNED.fullmatch(word)) and abs(float(word)) < np.inf
