"""The syntax tree. Every term is an immutable value, and prints as text that reads back as it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeGuard

from pondera.base.errors import PonderaError
from pondera.base.text import exact
from pondera.model.expressions.operations import FUNCTIONS, OPERATIONS, Bespoke, Binding
from pondera.model.expressions.signatures import LISTS, SIGNATURES

_SHOWN = 30  # characters on each side of a fault


class Place(NamedTuple):
    """Where a term stood in the text that it came from."""

    text: str = ""
    offset: int = 0

    def error(self, cause: str) -> PonderaError:
        """Return an error that ends by pointing at the place, if it is known."""
        if not self.text:
            return PonderaError(cause)
        start = max(self.offset - _SHOWN, 0)
        shown = re.sub(r"\s", " ", self.text[start : self.offset + _SHOWN])
        pointer = f"{' ' * (self.offset - start)}^ character {self.offset + 1}"
        return PonderaError(f"{cause}\n    {shown}\n    {pointer}")


@dataclass(frozen=True, slots=True)
class Expression:
    """A term, with all those below it."""

    place: Place = field(default=Place(), compare=False, repr=False, kw_only=True)

    @property
    def binding(self) -> Binding:
        return Binding.ATOM

    @property
    def parameters(self) -> frozenset[str]:
        return frozenset(term.parameter for term in self.terms() if isinstance(term, Use))

    @property
    def parents(self) -> tuple[str, ...]:
        named = (term.parent for term in self.terms() if isinstance(term, Parent | InState))
        return tuple(dict.fromkeys(named))

    @property
    def is_random(self) -> bool:
        """Whether it holds a distribution."""
        return False

    def terms(self) -> Iterator[Expression]:
        yield self

    def rewritten(self, change: Callable[[Expression], Expression]) -> Expression:
        """Return the expression with `change` made to each term, from the inside out."""
        return change(self)


@dataclass(frozen=True, slots=True)
class Number(Expression):
    """A finite number without a sign."""

    value: float

    def __str__(self) -> str:
        return exact(self.value)


@dataclass(frozen=True, slots=True)
class Word(Number):
    """A number that is written as a word: one of `WORDS`, or "-inf"."""

    word: str

    def __str__(self) -> str:
        return self.word


WORDS = {"false": 0.0, "true": 1.0, "inf": float("inf")}


@dataclass(frozen=True, slots=True)
class Name(Expression):
    """A bare name, until it is known whether a parent or a parameter has it."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Quoted(Expression):
    """A state: of the parent with which it is compared, or else the node's own, as its value."""

    state: str

    def __str__(self) -> str:
        return enclosed('"', self.state, '"')


@dataclass(frozen=True, slots=True)
class Use(Expression):
    """The value of a parameter, or of one of its components."""

    parameter: str
    component: int | None = None

    def __str__(self) -> str:
        return self.parameter if self.component is None else f"{self.parameter}[{self.component}]"


@dataclass(frozen=True, slots=True)
class Parent(Expression):
    """A parent as a number. `states` are kept to notice an edit that would renumber them.

    `numbers` are what the states stand for, where their names do not say.
    """

    parent: str
    states: tuple[str, ...] = field(default=(), compare=False, repr=False)
    numbers: tuple[float, ...] = field(default=(), compare=False, repr=False)

    def __str__(self) -> str:
        return enclosed("{", self.parent, "}")


@dataclass(frozen=True, slots=True)
class InState(Expression):
    """A parent compared with one of its states, by "==" or "!="."""

    parent: str
    operator: str
    state: str

    @property
    def binding(self) -> Binding:
        return Binding.COMPARISON

    def __str__(self) -> str:
        return f"{Parent(self.parent)} {self.operator} {Quoted(self.state)}"


@dataclass(frozen=True, slots=True)
class Apply(Expression):
    """An operator or a function, with its operands in the order in which they are written."""

    operation: str
    operands: tuple[Expression, ...]
    depth: int = field(init=False, compare=False, repr=False)
    is_random: bool = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "depth", _depth_above(self.operands))
        object.__setattr__(self, "is_random", any(o.is_random for o in self.operands))

    @property
    def binding(self) -> Binding:
        return OPERATIONS[self.operation].binding

    def terms(self) -> Iterator[Expression]:
        yield self
        for operand in self.operands:
            yield from operand.terms()

    def rewritten(self, change: Callable[[Expression], Expression]) -> Expression:
        return change(replace(self, operands=tuple([o.rewritten(change) for o in self.operands])))

    def __str__(self) -> str:
        if self.operation in FUNCTIONS:
            return f"{self.operation}({', '.join(map(str, self.operands))})"
        if isinstance(self.operation, Bespoke):
            raise PonderaError(f"{self.operation} has no written form. Use numbers in its place.")
        level = self.binding
        form, least = _FORMS.get(level, ("{} {sign} {}", (level, level + 1)))
        return form.format(*map(_bracketed, self.operands, least), sign=self.operation)


@dataclass(frozen=True, slots=True)
class Random(Expression):
    """A draw from a distribution, with its arguments as `signatures.arranged` gives them."""

    law: str
    arguments: tuple[tuple[str, Expression], ...]
    depth: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "depth", _depth_above([term for _, term in self.arguments]))

    @property
    def is_random(self) -> bool:
        return True

    def argument(self, name: str) -> Expression | None:
        return dict(self.arguments).get(name)

    def terms(self) -> Iterator[Expression]:
        yield self
        for _, argument in self.arguments:
            yield from argument.terms()

    def rewritten(self, change: Callable[[Expression], Expression]) -> Expression:
        arguments = tuple([(name, term.rewritten(change)) for name, term in self.arguments])
        return change(replace(self, arguments=arguments))

    def __str__(self) -> str:
        plain = ("",) if self.law in LISTS else SIGNATURES[self.law].plain
        listed = (f"{term}" if name in plain else f"{name}={term}" for name, term in self.arguments)
        return f"{self.law}({', '.join(listed)})"


def _depth_above(terms: Sequence[Expression]) -> int:
    return 1 + max((t.depth for t in terms if isinstance(t, Apply | Random)), default=0)


# Operators that do not group to the left, and the loosest binding that each operand may have.
_FORMS: dict[Binding, tuple[str, tuple[int, ...]]] = {
    Binding.CHOICE: ("{} if {} else {}", (Binding.OR, Binding.OR, Binding.CHOICE)),
    Binding.NOT: ("not {}", (Binding.NOT,)),
    Binding.COMPARISON: ("{} {sign} {}", (Binding.SUM, Binding.SUM)),
    Binding.SIGN: ("-{}", (Binding.SIGN,)),
    Binding.POWER: ("{} ** {}", (Binding.ATOM, Binding.SIGN)),
}


def _bracketed(operand: Expression, least: int) -> str:
    return str(operand) if operand.binding >= least else f"({operand})"


def enclosed(opening: str, name: str, closing: str) -> str:
    return opening + name.replace("\\", "\\\\").replace(closing, f"\\{closing}") + closing


def unenclosed(text: str) -> str:
    return re.sub(r"""\\([\\}"'])""", r"\1", text[1:-1])


def constant(value: float) -> Expression:
    """Return a number of either sign as a term."""
    size = Number(abs(float(value)))
    return Apply("negative", (size,)) if value < 0 else size


def number_in(term: Expression) -> float | None:
    """Return the value of a term that is just a number, of either sign."""
    match term:
        case Number(value):
            return value
        case Apply("negative", (Number(value),)):
            return -value
    return None


def joined(operator: str, operands: Sequence[Expression]) -> Expression:
    """Return one or more terms combined by halves, so that many do not make it deep."""
    if len(operands) == 1:
        return operands[0]
    half = (len(operands) + 1) // 2
    return Apply(operator, (joined(operator, operands[:half]), joined(operator, operands[half:])))


def as_term(cell: float | Expression) -> Expression:
    return cell if isinstance(cell, Expression) else constant(cell)


def is_call(term: Expression, *operations: str) -> TypeGuard[Apply]:
    return isinstance(term, Apply) and term.operation in operations
