"""Values on a tape, as a spreadsheet's formulas."""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum, auto
from math import floor, isinf, isnan, log10
from typing import NamedTuple, Protocol

from pondera.markov.tape import Slot, Value, base_of
from pondera.model.expressions import Use
from pondera.views.workbook.bands import bands, threshold
from pondera.views.workbook.grid import Cell, Formula, joined, refusal

_MOST_PARTS = 80  # of one formula, which also keeps it within Excel's 64 levels of nesting
_MOST_REPEATED = 10  # parts of what is spelt out twice
_FEWEST_BANDS = 3  # of a look-up table


class Hold(IntEnum):
    """How tightly a formula holds together."""

    SUM = auto()
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


class Piece(NamedTuple):
    formula: Formula
    hold: Hold = Hold.ATOM

    def within(self, hold: Hold) -> Formula:
        return self.formula if self.hold >= hold else ["(", *self.formula, ")"]


# The sign, its hold, and the hold that it needs on its left and on its right.
_INFIX = {
    "+": ("+", Hold.SUM, Hold.SUM, Hold.PRODUCT),
    "-": ("-", Hold.SUM, Hold.SUM, Hold.PRODUCT),
    "*": ("*", Hold.PRODUCT, Hold.PRODUCT, Hold.POWER),
    "/": ("/", Hold.PRODUCT, Hold.PRODUCT, Hold.POWER),
    "**": ("^", Hold.POWER, Hold.ATOM, Hold.ATOM),
    "pow": ("^", Hold.POWER, Hold.ATOM, Hold.ATOM),
}
COMPARISONS = {"==": "=", "!=": "<>", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_SAME = "abs min max sqrt exp log10 mod sin cos tan asin acos atan sinh cosh tanh"
_CALLS = {name: name.upper() for name in _SAME.split()} | {
    "log": "LN",
    "normal_cdf": "NORMSDIST",
    "floor": "INT",
    "signum": "SIGN",
    "toDegrees": "DEGREES",
    "toRadians": "RADIANS",
}
# A lower-case letter stands for an operand, and is bracketed where it must be. Each is an atom.
_PATTERNS = {
    "not": "IF(a=0,1,0)",
    "and": "IF(a=0,0,IF(b=0,0,1))",
    "or": "IF(a=0,IF(b=0,0,1),1)",
    "%": "(SIGN(a)*MOD(ABS(a),ABS(b)))",
    "log2": "LOG(a,2)",
    "ceil": "(-INT(-a))",
    "round": "INT(a+0.5)",
    "rint": "IF(MOD(a,2)=0.5,INT(a),INT(a+0.5))",
    "atan2": "ATAN2(b,a)",
    "cbrt": "(SIGN(a)*ABS(a)^(1/3))",
    "expm1": "(EXP(a)-1)",
    "log1p": "LN(1+a)",
    "gamma_cdf": "GAMMADIST(b,a,1,TRUE)",
    # Far out, 1 - cdf is all rounding. Legendre's continued fraction takes over there.
    "gamma_tail": "IF(GAMMADIST(b,a,1,TRUE)<0.999999,1-GAMMADIST(b,a,1,TRUE),"
    "b*GAMMADIST(b,a,1,FALSE)/(b+1-a"
    + "".join(f"-{n}*({n}-a)/(b+{2 * n + 1}-a" for n in range(1, 7))
    + ")" * 8,
    "IEEEremainder": "(a-b*IF(MOD(a/b,2)=0.5,INT(a/b),INT(a/b+0.5)))",
    "hypot": "SQRT(SUMSQ(a,b))",
}
AS_IT_IS = "position"  # an operation that changes nothing


class Places(Protocol):
    """Where the things go that do not fit in a formula."""

    def aside(self, cell: Cell) -> Cell: ...

    def table(self, rows: Sequence[tuple[float, Cell]]) -> Formula: ...


class Formulas:
    """Writes values in terms of the parameters' cells, and of the cells in `homes`."""

    def __init__(self, parameters: Mapping[tuple[str, int | None], Cell], places: Places) -> None:
        self._parameters, self._places = parameters, places
        self._inputs: set[object] = {*parameters.values()}
        self.homes: dict[Value, Cell] = {}
        self._steady: dict[Slot, Piece] = {}  # which name only inputs, so fit any cycle
        self._clocks: dict[Slot, Cell] = {}  # the latest reading of each, by its origin

    def housed(self, value: Slot) -> Cell:
        """Return a new cell for a value, which later formulas will name."""
        if origin := origin_of(value):
            cell = self._clocks[origin] = Cell(value.base, (), "plain")
        else:
            home = self.homes.get(value) if value.source == AS_IT_IS else None
            cell = Cell(value.base, [home] if home else self.spelt_out(value).formula)
        if value.source != AS_IT_IS or value not in self.homes:
            self.homes[value] = cell
        return cell

    def share(self, values: Sequence[Value], near: Mapping[Value, Cell]) -> None:
        """Give a cell to each sizeable part that these values have more than once."""
        uses: dict[Slot, int] = {}  # each after its operands

        def count(value: Value) -> None:
            if isinstance(value, Slot) and value.operands and value not in self.homes:
                if not (value in uses or value in self._steady or threshold(value)):
                    for operand in value.operands:
                        count(operand)
                uses[value] = uses.get(value, 0) + 1

        for value in values:
            count(value)
        for part in (part for part, times in uses.items() if times > 1 and part not in near):
            if len((piece := self.piece(part, near)).formula) > _MOST_REPEATED:
                self._set_aside(part, piece)

    def piece(self, value: Value, near: Mapping[Value, Cell] = {}) -> Piece:
        """Return a value as an operand. Cells that are `near` stand for their values too."""
        if not isinstance(value, Slot):
            return literal(value)
        if isinstance(value.source, Use):
            return Piece([self._parameters[value.source.parameter, value.source.component]])
        if home := self.homes.get(value) or near.get(value):
            return Piece([home])
        if piece := self._steady.get(value):
            return piece
        if len((piece := self.spelt_out(value, near)).formula) > _MOST_PARTS:
            return self._set_aside(value, piece)
        if all(type(part) is str or part in self._inputs for part in piece.formula):
            self._steady[value] = piece
        return piece

    def _set_aside(self, value: Value, piece: Piece) -> Piece:
        if len(piece.formula) == 1:
            return piece
        self.homes[value] = self._places.aside(Cell(base_of(value), piece.formula))
        return Piece([self.homes[value]])

    def spelt_out(self, value: Slot, near: Mapping[Value, Cell] = {}) -> Piece:
        """Return the operation that gives a value, even if a cell already holds it."""
        name, operands = value.source, value.operands
        if isinstance(name, Use):
            return self.piece(value)
        if clock := self._clocks.get(origin_of(value) or value):
            step = value.base - clock.number
            return _applied("-" if step < 0 else "+", [Piece([clock]), literal(abs(step))])
        if name in ("**", "pow") and operands[1] == 0:
            return literal(1.0)  # Excel has no 0^0
        if name == "+" and not isinstance(operands[1], Slot) and operands[1] < 0:
            name, operands = "-", (operands[0], -operands[1])
        if name == "negative" and isinstance(x := operands[0], Slot) and x.source == "expm1":
            power = _call("EXP", [self.piece(x.operands[0], near).formula])
            return Piece(["1-", *power.formula], Hold.SUM)  # a rate as a probability
        if name == "if" and (found := self._looked_up(value, near)):
            return found
        if name == "if":
            then, otherwise = (self.piece(o, near).formula for o in operands[::2])
            return _call("IF", [self._test(operands[1], near), then, otherwise])
        if name in COMPARISONS:
            return _call("IF", [self._test(value, near), ["1"], ["0"]])
        pieces = [self.piece(operand, near) for operand in operands]
        if name == "gamma_tail":  # which names each of them many times
            pieces = [*map(self._set_aside, operands, pieces)]
        return _applied(name, pieces)

    def _looked_up(self, choice: Slot, near: Mapping[Value, Cell]) -> Piece | None:
        if not (found := threshold(choice)):
            return None
        listed = list(bands(choice, found[0]))
        if len(listed) < _FEWEST_BANDS or not all(self._is_timeless(value) for _, value in listed):
            return None
        rows = [(low, self._entry(value)) for low, value in listed]
        rows = rows[isnan(rows[0][1].number) :]  # below its first key, LOOKUP has no value anyway
        return _call("LOOKUP", [self.piece(found[0], near).formula, self._places.table(rows)])

    def _is_timeless(self, value: Value) -> bool:
        """Say whether a value is spelt in parameters alone."""
        if not isinstance(value, Slot) or not value.operands:
            return True
        is_own = value.source == AS_IT_IS or value in self.homes
        return not is_own and all(map(self._is_timeless, value.operands))

    def _entry(self, value: Value) -> Cell:
        if isinstance(value, Slot) or isnan(value):
            alone = Formulas(self._parameters, self._places)  # of any one strategy's cells
            return Cell(base_of(value), alone.piece(value).formula, "plain")
        return Cell(value, (), "input")

    def _test(self, value: Value, near: Mapping[Value, Cell]) -> Formula:
        if not (isinstance(value, Slot) and value.source in COMPARISONS):
            return self.piece(value, near).formula
        sides = [self.piece(operand, near).formula for operand in value.operands]
        for at, (edge, other) in enumerate([value.operands, value.operands[::-1]]):
            if not isinstance(edge, Slot) and (short := _without_leeway(edge)) != edge:
                sides[at] = literal(short).formula
                digits = 12 - floor(log10(abs(short)))  # rounding does the leeway's work
                if digits <= 15 and not base_of(other).is_integer():
                    sides[1 - at] = ["ROUND(", *sides[1 - at], f",{digits})"]
        return joined(COMPARISONS[str(value.source)], sides)


def origin_of(value: Slot) -> Slot | None:
    """If a value is a reading of a clock that starts at 0, return that start."""
    if value.source == "+" and not isinstance(value.operands[1], Slot):
        start = value.operands[0]
        return origin_of(start) if isinstance(start, Slot) else None
    return value if value.source == AS_IT_IS and value.operands == (0,) else None


def _without_leeway(edge: float) -> float:
    short = float(f"{edge:.10g}")
    return short if abs(short - edge) <= 2e-13 * abs(edge) else edge


def literal(number: float) -> Piece:
    if isnan(number):
        return Piece(["NA()"])
    text = "1E+307" if isinf(number) else repr(abs(number)).removesuffix(".0").upper()
    return Piece([f"(-{text})" if number < 0 else text])


def _applied(name: str, operands: list[Piece]) -> Piece:
    if name == "*" and (factors := [o for o in operands if o.formula != ["1"]]) != operands:
        return (factors or operands)[0]
    if name in _INFIX:
        sign, hold, left, right = _INFIX[name]
        return Piece([*operands[0].within(left), sign, *operands[1].within(right)], hold)
    if name == "negative":  # in a spreadsheet, -a^2 is the square of -a
        return Piece(["-", *operands[0].within(Hold.ATOM)], Hold.SUM)
    if name in _CALLS:
        return _call(_CALLS[name], [operand.formula for operand in operands])
    if name in _PATTERNS:
        given = dict(zip("abc", (o.within(Hold.ATOM) for o in operands), strict=False))
        words = re.split("([abc])", _PATTERNS[name])
        return Piece([part for word in words for part in given.get(word, [word])])
    if name in (AS_IT_IS, "state"):
        return operands[0]
    raise refusal(
        f"a spreadsheet has no function for {name!r}, which is applied to a parameter. "
        "Write it with other functions, or put a number in the parameter's place."
    )


def _call(function: str, arguments: list[Formula]) -> Piece:
    return Piece([f"{function}(", *joined(",", arguments), ")"])
