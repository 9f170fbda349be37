"""The numbers of a `probability` block: keyed rows, a `default` row, or one whole `table`."""

import re
from array import array
from collections.abc import Mapping
from itertools import count, islice, product
from math import prod

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import ModelError, listing, remedy
from pondera.formats.base import FormatError, shortened
from pondera.formats.bif.blocks import Blocks, Probability, States
from pondera.formats.bif.words import PROPERTY, key_and_value, listed, unquoted, up_to

# The last choice takes all that is left, so that `findall` can pass over nothing.
_ENTRY = re.compile(
    rf"(?:(\({up_to('();')}\)|table\b|default\b)([^;]*+);|{PROPERTY}|(\S(?s:.*)))\s*+"
)
_DOUBLE = 8  # bytes


class Numbers(dict[str, bytes]):
    """Rows as packed doubles, by their text, since real tables repeat a few rows many times.

    A text that holds anything but numbers gives no bytes.
    """

    def __missing__(self, text: str) -> bytes:
        try:
            packed = array("d", [*map(float, text.replace(",", " ").split())]).tobytes()
        except ValueError:
            packed = b""
        if "n" in text or "N" in text or "_" in text:  # float() reads "nan", "inf" and "1_0"
            packed = b""
        self[text] = packed
        return packed


class Entries:
    """The entries of one block. `family` holds the states of each parent, then the node's."""

    def __init__(
        self, file: Blocks, block: Probability, family: list[States], numbers: Numbers
    ) -> None:
        self._file, self._block, self._numbers = file, block, numbers
        *self._parents, self._own = family
        self._size = prod([len(parent.spellings) for parent in self._parents])
        self._width = len(self._own.spellings)
        self._entries = _ENTRY.findall(file.text, block.start, block.end)
        self.properties: list[tuple[str, str]] = []

    def values(self) -> Floats:
        """Return the table's cells, with the node's own states varying fastest."""
        packed = self._usual_rows() or self._any_rows()
        return np.frombuffer(packed)

    def offset(self, given: Mapping[str, str]) -> int:
        """Return where the row for these states of the parents is, or else the block."""
        wanted, default = tuple(given.values()), None
        for entry, (head, *_) in enumerate(self._entries):
            if head.startswith("(") and self._labels(head) == wanted:
                return self._offset(entry)
            if head == "default" or (head == "table" and len(wanted) == len(self._parents)):
                default = entry
        return self._block.at if default is None else self._offset(default)

    def _usual_rows(self) -> bytes | None:
        """Read a faultless block that spells each key once in the usual way, by look-ups alone."""
        if len(self._entries) != self._size:
            return None
        texts = {head: text for head, text, _, _ in self._entries}
        keys, numbers = product(*[parent.spellings for parent in self._parents]), self._numbers
        try:
            rows = [numbers[texts[f"({', '.join(key)})" if key else "table"]] for key in keys]
        except KeyError:
            return None
        return b"".join(rows) if set(map(len, rows)) == {self._width * _DOUBLE} else None

    def _any_rows(self) -> bytes:
        rows: dict[int | str, bytes] = {}  # by position, or under "table" or "default"
        indices = [dict(zip(parent.domain.states, count())) for parent in self._parents]
        for entry, (head, text, note, unread) in enumerate(self._entries):
            if unread:
                wanted = "'(states) numbers;', 'table numbers;' or 'default numbers;'"
                raise self._file.unexpected(self._offset(entry), wanted)
            if not head:
                self.properties.append(key_and_value(note))
                continue
            place = self._position(entry, indices) if head[0] == "(" else head
            if place in rows or "table" in rows or (rows and place == "table"):
                raise self._error(
                    f"{shortened(head)!r} repeats earlier numbers. Remove one.", entry
                )
            rows[place] = self._row(entry, text, self._size if head == "table" else 1)
        return self._joined(rows)

    def _joined(self, rows: dict[int | str, bytes]) -> bytes:
        if "table" in rows:  # the node's own states vary slowest there
            return np.frombuffer(rows["table"]).reshape(self._width, -1).T.tobytes()
        default = rows.pop("default", b"")
        if not default and len(rows) < self._size:
            raise self._missing(next(at for at in count() if at not in rows))
        whole = bytearray(default) * self._size or bytearray(self._size * self._width * _DOUBLE)
        for position, row in rows.items():
            start = int(position) * len(row)
            whole[start : start + len(row)] = row
        return bytes(whole)

    def _labels(self, head: str) -> tuple[str, ...]:
        return tuple(map(unquoted, listed(head[1:-1], len(self._parents))))

    def _position(self, entry: int, indices: list[dict[str, int]]) -> int:
        labels, parents = self._labels(self._entries[entry][0]), self._block.parents
        if len(labels) != len(parents):
            cause = f"the row names {len(labels)} states. Name one for each parent"
            raise self._error(f"{cause}: {listing(parents) or 'it has none'}.", entry)
        position = 0
        for parent, label, index in zip(parents, labels, indices, strict=True):
            if label not in index:
                cause = f"its parent {parent!r} has no state {label!r}. {remedy(label, index)}"
                raise self._error(cause, entry)
            position = position * len(index) + index[label]
        return position

    def _row(self, entry: int, text: str, columns: int) -> bytes:
        packed = self._numbers[text]
        if len(packed) == columns * self._width * _DOUBLE:
            return packed
        words = text.replace(",", " ").split()
        if word := next((word for word in words if not self._numbers[word]), None):
            cause = f"{shortened(word)!r} is not a number. Correct it, or put a ';' before it."
            raise self._error(cause, entry)
        each = f" in each of {columns} columns" if columns > 1 else ""
        raise self._error(
            f"there are {len(words)} numbers, and it needs {columns * self._width}: one for each "
            f"of {listing(self._own.domain.states)}{each}. Write decimals with a point.",
            entry,
        )

    def _missing(self, position: int) -> FormatError:
        configurations = product(*(parent.domain.states for parent in self._parents))
        states = next(islice(configurations, position, None))
        given = dict(zip(self._block.parents, states, strict=True))
        error = ModelError.at(self._block.name, "the row is missing. Add it, or a default.", given)
        return self._file.error(str(error), self._block.at)

    def _error(self, cause: str, entry: int) -> FormatError:
        return self._file.error(f"node {self._block.name!r}: {cause}", self._offset(entry))

    def _offset(self, entry: int) -> int:
        found = _ENTRY.finditer(self._file.text, self._block.start, self._block.end)
        return next(islice(found, entry, None)).start()
