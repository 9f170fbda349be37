"""Drawing one component's unknowns, or naming the statements that make this impossible."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import ModelError, TooLarge
from pondera.model import Model
from pondera.model.constraints import Constraint
from pondera.model.statements import Signed, Statement
from pondera.signs.blocks import Block, blocks_of
from pondera.signs.diagnostics import Diagnosis, worst
from pondera.signs.mixing import Sampled
from pondera.signs.region import Region, Unsolvable
from pondera.signs.rejection import rejection
from pondera.signs.rows import rows_of
from pondera.signs.unknowns import ROUNDING, Conflict, Sheet, Unknowns
from pondera.signs.walking import Walk

_MOST_TRIALS = 200  # of smaller sets of statements


class Drawn(NamedTuple):
    sheets: Sequence[Sheet]
    bounds: tuple[float, float] | None  # of blank utilities
    values: Floats  # as (draw, variable)
    report: Sampled


def drawn(model: Model, members: Sequence[str], count: int, random: np.random.Generator) -> Drawn:
    statements = [one for name in members for one in model[name].statements]
    for one in statements:
        _require_resolved(one)
    try:
        return _drawn(Unknowns(model, members, statements), statements, count, random)
    except (Conflict, Unsolvable) as error:
        culprits, fault = _narrowed(model, members, statements, error, random)
        cause = _explained(culprits, fault, Unknowns(model, members, ()))
        raise ModelError.at(culprits[0].target, cause) from None


def _require_resolved(statement: Statement) -> None:
    """Refuse a bound that would be taken for 0, and so for a tie or a conflict."""
    sides = statement.sides if isinstance(statement, Constraint) else ()
    if any(0 < abs(term.weight) < ROUNDING for side in sides for term in side):
        cause = f"'{statement}' has a number below {ROUNDING:g}, which cannot be told from 0."
        raise ModelError.at(statement.target, f"{cause} Write 0, or give the cell its number.")


def _drawn(
    unknowns: Unknowns, statements: Sequence[Statement], count: int, random: np.random.Generator
) -> Drawn:
    blocks = _blocks(unknowns, statements)
    bound = [variable for block in blocks for variable in block.variables]
    is_free = len(bound) < unknowns.count
    values = unknowns.unconstrained(count, random) if is_free else np.empty((count, len(bound)))
    walks = []
    for block in blocks:
        if (found := rejection(block, count, random)) is None:
            found, mixed = _walk(block, unknowns, random).draws(count)
            walks.append(mixed)
        values[:, block.variables] = found
    method = "walk" if walks else "rejection" if blocks else "direct"
    figures = worst([Diagnosis(float(count), 1.0), *walks])
    report = Sampled(tuple(unknowns.members), unknowns.count, method, *figures)
    return Drawn(unknowns.sheets, unknowns.bounds, values, report)


def _blocks(unknowns: Unknowns, statements: Sequence[Statement]) -> list[Block]:
    rows = rows_of(unknowns, statements)
    return blocks_of(unknowns, rows) if rows else []


def _walk(block: Block, unknowns: Unknowns, random: np.random.Generator) -> Walk:
    try:
        return Walk(Region(block), random)
    except TooLarge as error:
        raise TooLarge(f"node {unknowns.members[0]!r}: {error}") from None


def _narrowed(
    model: Model,
    members: Sequence[str],
    statements: list[Statement],
    fault: Conflict | Unsolvable,
    random: np.random.Generator,
) -> tuple[list[Statement], Conflict | Unsolvable]:
    """Leave out each statement without which the others fail in the same way."""
    for one in statements[:_MOST_TRIALS]:
        others = [other for other in statements if other is not one]
        try:
            unknowns = Unknowns(model, members, others)
            for block in _blocks(unknowns, others):
                if rejection(block, 1, random) is None:
                    _walk(block, unknowns, random)
        except type(fault) as error:
            statements, fault = others, error
        except (Conflict, Unsolvable, TooLarge):
            continue
    return statements, fault


def _explained(
    culprits: Sequence[Statement], fault: Conflict | Unsolvable, unknowns: Unknowns
) -> str:
    named = "; ".join(str(one) if isinstance(one, Signed) else f"'{one}'" for one in culprits)
    if isinstance(fault, Unsolvable):
        return (
            f"Pondera cannot solve these for one unknown at a time, and so cannot meet them "
            f"exactly: {named}. Use narrow intervals in place of the equalities."
        )
    given = " and the numbers given" * any(sheet.offset.any() for sheet in unknowns.sheets)
    if bounds := unknowns.bounds:
        given += f", with blank utilities between {bounds[0]:g} and {bounds[1]:g}"
    subject = f"these statements{given}" if culprits[1:] else f"this statement{given}"
    if fault.is_proved:
        return f"no numbers can meet {subject}: {named}. Remove or loosen one."
    return (
        f"no numbers were found that meet {subject}: {named}. Remove or loosen one. If they "
        "leave room only for a tie or a zero, state that as an equality or a number."
    )
