"""The grammar, and what to tell someone who strays from it."""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from math import isinf
from typing import TypeVar

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from pondera.base.errors import PonderaError, remedy
from pondera.model.expressions.operations import FUNCTIONS
from pondera.model.expressions.signatures import DISTRIBUTIONS, arranged
from pondera.model.expressions.terms import (
    WORDS,
    Apply,
    Expression,
    Name,
    Number,
    Parent,
    Place,
    Quoted,
    Random,
    Use,
    Word,
    unenclosed,
)

DEEPEST = 100  # so that no walk over the terms can exhaust the stack

_GRAMMAR = r"""
?choice: either | either IF either "else" choice -> choose
?either: both | either OR both -> binary
?both: denial | both AND denial -> binary
?denial: comparison | NOT denial -> deny
?comparison: sum | sum COMPARE sum -> binary
?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product TIMES signed -> binary
?signed: power | MINUS signed -> negate | BANG signed -> deny | PLUS signed -> keep
?power: atom | atom POWER signed -> binary
?atom: "(" choice ")"
    | NUMBER -> number
    | BRACED -> parent
    | QUOTED -> state
    | NAME -> name
    | "$" NAME -> parameter
    | "$"? NAME "[" NUMBER "]" -> component
    | NAME "(" (argument ("," argument)*)? ")" -> call
    | IF "(" choice "," choice "," choice ")" -> choose_first
?argument: choice | NAME "=" choice -> named

IF: "if"
NOT: "not"
OR.2: /\bor(?![\w\u00b7\u0300-\u1fff])/ | "||"
AND.2: /\band(?![\w\u00b7\u0300-\u1fff])/ | "&&"
COMPARE.2: "==" | "!=" | "<=" | ">=" | "<" | ">"
POWER.2: "**" | "^"
TIMES: "*" | "/" | "%"
PLUS: "+"
MINUS: "-"
BANG: "!"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
NAME: /[^\W\d][\w\u00b7\u0300-\u1fff]*/
BRACED: /\{(\\.|[^\\}])*\}/s
QUOTED: /"(\\.|[^\\"])*"/s | /'(\\.|[^\\'])*'/s
%ignore /\s+/
"""
_SYNONYMS = {"^": "**", "&&": "and", "||": "or"}
_BRACES = "Put an operator between values, and braces around a name with spaces: {Body mass}."
_ADVICE = {
    "=": "Compare with '=='.",
    "&": "Write 'and'.",
    "|": "Write 'or'.",
    "and": "It stands between two conditions, as in 'a > 0 and b > 0'.",
    "or": "It stands between two conditions, as in 'a > 0 or b > 0'.",
    "#": "For the position of a parent's state, write position(Parent).",
    "?": "Write a choice as 'a if condition else b'.",
    "{": "Close it with '}'.",
    '"': "Close the quotes.",
    "'": "Close the quotes.",
    ",": "Write decimals with a point, and large numbers without separators.",
    "COMPARE": "It needs a value on each side. Join two comparisons with 'and'.",
    **dict.fromkeys(("NAME", "NUMBER", "BRACED"), _BRACES),
}
_Compound = TypeVar("_Compound", Apply, Random)
_TEXT = ContextVar[str]("text")  # one parser serves every thread


def parsed(text: str) -> Expression:
    _TEXT.set(text)
    try:
        expression = _parser().parse(text)
    except UnexpectedCharacters as error:
        raise _unexpected(error.char, "", Place(text, error.pos_in_stream or 0)) from None
    except UnexpectedToken as error:
        if error.token.type != "$END":
            raise _unexpected(str(error.token), error.token.type, _at(error.token)) from None
        cause = "the expression ends too soon. Add the missing value, bracket or 'else'."
        raise Place(text, len(text)).error(cause) from None
    assert isinstance(expression, Expression)
    return expression


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="choice", parser="lalr", lexer="basic", transformer=_Terms())


def _unexpected(word: str, kind: str, place: Place) -> Exception:
    advice = _ADVICE.get(kind) or _ADVICE.get(word, "Remove it, or add what it lacks.")
    return place.error(f"{word!r} cannot stand here in an expression. {advice}")


def _at(token: Token) -> Place:
    return Place(_TEXT.get(), token.start_pos or 0)


def _applied(operation: str, token: Token, *operands: Expression) -> Apply:
    return _shallow(Apply(operation, operands, place=_at(token)))


def _shallow(term: _Compound) -> _Compound:
    if term.depth > DEEPEST:
        raise term.place.error(f"more than {DEEPEST} operations build on each other. Split it up.")
    return term


@dataclass(frozen=True)
class _Named(Expression):
    name: str
    value: Expression


def _random(law: Token, arguments: Sequence[Expression]) -> Random:
    given = [(a.name, a.value) if isinstance(a, _Named) else ("", a) for a in arguments]
    try:
        named = arranged(law, given)
    except PonderaError as error:
        raise _at(law).error(str(error)) from None
    return _shallow(Random(str(law), named, place=_at(law)))


@v_args(inline=True)
class _Terms(Transformer[Token, Expression]):
    def choose(self, then: Expression, word: Token, *others: Expression) -> Expression:
        return _applied("if", word, then, *others)

    def choose_first(
        self, word: Token, condition: Expression, then: Expression, otherwise: Expression
    ) -> Expression:
        return _applied("if", word, then, condition, otherwise)

    def binary(self, left: Expression, sign: Token, right: Expression) -> Expression:
        return _applied(_SYNONYMS.get(sign, str(sign)), sign, left, right)

    def deny(self, sign: Token, operand: Expression) -> Expression:
        return _applied("not", sign, operand)

    def negate(self, sign: Token, operand: Expression) -> Expression:
        if operand == Word(WORDS["inf"], "inf"):
            return Word(-WORDS["inf"], "-inf")
        return _applied("negative", sign, operand)

    def keep(self, sign: Token, operand: Expression) -> Expression:
        return operand

    def number(self, digits: Token) -> Expression:
        if isinf(float(digits)):
            raise _at(digits).error("the number is too large. Keep it below 1e308.")
        return Number(float(digits))

    def parent(self, name: Token) -> Expression:
        return Parent(unenclosed(name), place=_at(name))

    def state(self, name: Token) -> Expression:
        return Quoted(unenclosed(name), place=_at(name))

    def name(self, name: Token) -> Expression:
        if name in WORDS:
            return Word(WORDS[name], str(name), place=_at(name))
        return Name(str(name), place=_at(name))

    def parameter(self, name: Token) -> Expression:
        return Use(str(name), place=_at(name))

    def component(self, name: Token, at: Token) -> Expression:
        if not at.isdigit() or len(at) > 9:
            raise _at(at).error("a parameter's components are numbered 0, 1, 2 and so on.")
        return Use(str(name), int(at), place=_at(name))

    def named(self, name: Token, value: Expression) -> Expression:
        return _Named(str(name), value, place=_at(name))

    def call(self, token: Token, *arguments: Expression) -> Expression:
        if (name := str(token)) in DISTRIBUTIONS:
            return _random(token, arguments)
        if name not in FUNCTIONS:
            advice = remedy(name, [*FUNCTIONS, *DISTRIBUTIONS])
            raise _at(token).error(f"there is no function {name!r}. {advice}")
        for argument in arguments:
            if isinstance(argument, _Named):
                raise argument.place.error(f"{name!r} takes no names. {_ADVICE['=']}")
        function, count = FUNCTIONS[name], len(arguments)
        if count < function.arity or (count > function.arity and not function.takes_more):
            wanted = f"{function.arity}{' or more' * function.takes_more}"
            raise _at(token).error(f"the arguments of {name!r} must number {wanted}, not {count}.")
        return _applied(name, token, *arguments)
