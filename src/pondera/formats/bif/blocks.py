"""A BIF file cut into its blocks. Every character belongs to one, or is an error."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from pondera.base.errors import PonderaError
from pondera.formats.base import FormatError, line_at
from pondera.formats.bif.words import PROPERTY, QUOTED, key_and_value, listed, unquoted, up_to
from pondera.formats.scanning import Scanner, as_text
from pondera.model import Labelled

# After a colon, // is part of an address in a property.
_COMMENT = re.compile(rf"{QUOTED}?|//(?<!://)[^\n]*|/\*(?s:.*?)(?:\*/|(?P<unclosed>\Z))")
_OPENING = re.compile(
    r"\s*+(?P<start>)(?:"
    rf'variable\b\s*+(?P<variable>{QUOTED}|[^\s{{}}"]++)\s*+'
    rf"|probability\s*+\((?P<probability>{up_to('(){}')})\)\s*+"
    rf"|network\b(?P<network>{up_to('{};')})"
    r")\{"
)
_STATEMENT = re.compile(
    r"\s*+(?:type\s++discrete\s*+\[\s*+(?P<count>\d{1,18})\s*+\]\s*+"
    rf"\{{(?P<states>{up_to('{};')})\}}\s*+;?|{PROPERTY}|(?P<end>\}};?))"
)
_BODY = re.compile(rf"({up_to('{}')})(?P<end>\}};?)?")
_MEMBER = re.compile(rf'{QUOTED}|\||[^\s,"|]+')


class States(NamedTuple):
    domain: Labelled
    spellings: list[str]  # with their quotes, as rows are likely to repeat them


@dataclass(slots=True)
class Declaration:
    """A `network` or `variable` block."""

    name: str
    at: int
    states: States | None = None
    properties: list[tuple[str, str]] = field(default_factory=list)


class Probability(NamedTuple):
    """A `probability` block, whose entries lie between `start` and `end`."""

    name: str
    parents: tuple[str, ...]
    at: int
    start: int
    end: int


class Blocks:
    """The blocks of one file, each with its offset in `text`."""

    def __init__(self, data: bytes) -> None:
        self.text = _without_comments(as_text(data))
        self.network: Declaration | None = None
        self.variables: dict[str, Declaration] = {}
        self.probabilities: dict[str, Probability] = {}
        self._known_states: dict[tuple[str, str], States] = {}
        at = 0
        while opening := _OPENING.match(self.text, at):
            at = self._read_block(opening)
        if at == 0 or self.text[at:].strip():
            raise self.unexpected(at, "'variable Name {' or 'probability ( Name | Parents ) {'")

    def error(self, cause: str, at: int) -> FormatError:
        return FormatError(cause, line_at(self.text, at))

    def unexpected(self, at: int, wanted: str) -> FormatError:
        return Scanner(self.text, at).unexpected(wanted)

    def _read_block(self, opening: re.Match[str]) -> int:
        """Store the block that opens here, and return the offset of its end."""
        at = opening.start("start")
        if opening["probability"] is not None:
            return self._read_probability(opening["probability"], at, opening.end())
        if opening["variable"]:
            block = Declaration(unquoted(opening["variable"]), at)
            self._refuse_second(self.variables.get(block.name), "variable", block.name, at)
            self.variables[block.name] = block
        else:
            name = opening["network"].strip()
            block = Declaration("" if name == "unknown" else unquoted(name), at)  # bnlearn's blank
            self._refuse_second(self.network, "network", "", at)
            self.network = block
        return self._read_statements(block, opening.end())

    def _read_statements(self, block: Declaration, at: int) -> int:
        needs_states = block is not self.network
        while statement := _STATEMENT.match(self.text, at):
            if statement["property"] is not None:
                block.properties.append(key_and_value(statement["property"]))
            elif statement["end"] and not needs_states:
                return statement.end()
            elif statement["count"] and needs_states:
                block.states, needs_states = self._states(block.name, statement), False
            else:
                break
            at = statement.end()
        example = "'type discrete [ 2 ] { yes, no };'"
        raise self.unexpected(at, example if needs_states else "'property ... ;' or '}'")

    def _states(self, name: str, statement: re.Match[str]) -> States:
        count, text = key = statement["count"], statement["states"]
        if key not in self._known_states:
            try:
                self._known_states[key] = _states(text, int(count))
            except PonderaError as error:
                raise self.error(f"node {name!r}: {error}", statement.start("count")) from None
        return self._known_states[key]

    def _read_probability(self, header: str, at: int, start: int) -> int:
        members = _MEMBER.findall(header)
        if members[1:2] == ["|"]:  # JavaBayes writes no bar
            del members[1]
        if not members or "|" in members:
            raise self.unexpected(at, "'probability ( Name | Parents ) {', with one node's name,")
        name, *parents = map(unquoted, members) if '"' in header else members
        self._refuse_second(self.probabilities.get(name), "probability", name, at)
        body = _BODY.match(self.text, start)
        assert body
        if not body["end"]:
            raise self.unexpected(body.end(), f"the '}}' that ends the table of {name!r}")
        self.probabilities[name] = Probability(name, tuple(parents), at, start, body.end(1))
        return body.end()

    def _refuse_second(
        self, first: Declaration | Probability | None, kind: str, name: str, at: int
    ) -> None:
        if first is not None:
            owner, line = f"node {name!r}" if name else "the file", line_at(self.text, first.at)
            raise self.error(f"{owner} already has a {kind} block, on line {line}. Remove one.", at)


def _states(text: str, count: int) -> States:
    spellings = listed(text, count)
    if len(spellings) != count:
        raise PonderaError(
            f"it declares {count} states and lists {len(spellings)}. Make the two agree."
        )
    return States(Labelled(tuple(map(unquoted, spellings))), spellings)


def _without_comments(text: str) -> str:
    """Blank out comments, and keep every line in its place."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text[:1000].lstrip().startswith("<"):
        raise FormatError(
            "it holds XML, probably XMLBIF, in a wide encoding. Rename it to end in .xml.", 1
        )
    return _COMMENT.sub(_blanked, text) if "/" in text else text


def _blanked(found: re.Match[str]) -> str:
    if found["unclosed"] is not None:
        line = line_at(found.string, found.start())
        raise FormatError("this comment never ends. Close it with */.", line)
    return found[0] if found[0][0] == '"' else " " + "\n" * found[0].count("\n")
