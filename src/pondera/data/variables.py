"""From the cells of one column to a variable's domain and each case's state."""

import re
from collections import defaultdict
from math import inf
from typing import NamedTuple, TypeAlias
from unicodedata import normalize

import numpy as np

from pondera.base.arrays import Floats, Ints
from pondera.base.errors import PonderaError, listing
from pondera.data import discretising
from pondera.data.columns import Column, Positions
from pondera.data.rules import Equal
from pondera.data.spelling import CellError, folded
from pondera.data.values import MOST_LABELS, MOST_NUMBERS, Excess, Values
from pondera.model import Intervals, Labelled

Discrete: TypeAlias = Labelled | Intervals

MISSING_STATE = "missing"
MOST_STATES = 2**15 - 2  # that a `Dataset` can number, with room for the missing state
_NEEDLESS_END = re.compile(r"(?:\.0*|(\.\d*[1-9])0+)$")
_FORCE = "or discretise with 'none' to make a state of each value"
_EXCESSES: dict[Excess, str] = {
    "identifier": "Nearly every row has a value of its own in {}, as with an identifier. "
    f"Ignore such a column, {_FORCE}.",
    "measurement": f"There are measurements in {{}}: over {MOST_NUMBERS} different numbers, "
    "or a different one in each row. Discretise them (such as with 'width:3' or 'frequency:4'), "
    f"ignore them, {_FORCE}.",
    "labels": f"There are over {MOST_LABELS} different values in {{}}. "
    f"Group them, ignore such a column, {_FORCE}.",
}


class Variable(NamedTuple):
    """A domain, and the position of each case's state in it, or -1."""

    domain: Discrete
    codes: Positions


def labelled(values: Values, cases: Column) -> Variable:
    """Make a state of each value that occurs in `cases`, which are some rows of the column."""
    if values.count > MOST_STATES:
        limit = f"{values.count:,} values are more than the limit of {MOST_STATES:,} states."
        raise CellError(f"{limit} Discretise the column, or ignore it.", column=cases.name)
    is_whole = cases is values.column
    used = list(range(len(cases.cells))) if is_whole else np.flatnonzero(cases.counts()).tolist()
    states, codes = values.states(used)
    return Variable(Labelled(tuple(states)), cases.recoded(codes))


def in_intervals(values: Values, cases: Column, domain: Intervals) -> Variable:
    numbers = values.numbers()
    codes = domain.find_all(numbers.clip(min=np.finfo(float).min))
    outside = (codes < 0) & ~np.isnan(numbers)
    if outside.any() and (outside := outside & (cases.counts() > 0)).any():
        row, cell = values.first_of(np.flatnonzero(outside).tolist())
        raise CellError(f"{cell} is in no interval. {domain.remedy(0)}", row, cases.name)
    return Variable(domain, cases.recoded(codes))


def intervals_for(
    values: Values, cases: Column, rule: Equal | Variable, weights: Floats | None
) -> Intervals:
    """Find intervals in the cases: equal ones, or those that tell of another variable."""
    numbers = values.numbers()
    counted = np.isfinite(numbers) & (cases.counts() > 0)
    if not counted.any():
        raise CellError("no number in it is finite. Ignore the column.", column=cases.name)
    distinct, place = np.unique(numbers[counted], return_inverse=True)
    places = np.full(len(numbers), -1)
    places[counted] = place
    rows = cases.recoded(places).astype(np.intp)
    if isinstance(rule, Variable):
        size = len(rule.domain.states)
        cells = np.where(rule.codes < 0, -1, rows * size + rule.codes)
        counts = _totals(cells, weights, len(distinct) * size).reshape(-1, size)
        cuts = discretising.least_description(distinct, counts)
    elif rule.what == "width":
        cuts = discretising.equal_width(distinct, rule.count)
    else:
        totals = _totals(rows, weights, len(distinct))
        cuts = discretising.equal_frequency(distinct, totals, rule.count)
    return discretising.spanning(distinct, cuts)


def with_missing_state(variable: Variable) -> Variable:
    """Give the cases with no value a state. A new one comes first, as the last is the high one."""
    domain, codes = variable
    if MISSING_STATE in domain.states:
        return Variable(domain, np.where(codes < 0, domain.states.index(MISSING_STATE), codes))
    states, shifted = (MISSING_STATE, *domain.states), codes.astype(np.int32) + 1
    if isinstance(domain, Intervals) and domain.edges[0] == -inf:
        # An interval that holds no number, so that the others can still place raw ones.
        sides = ("right", "left", *domain.belongs[1:])
        return Variable(Intervals((-inf, *domain.edges), states, sides), shifted)
    return Variable(Labelled(states), shifted)


def lookalikes(domain: Discrete) -> list[str]:
    """Return states that may be one state typed in two ways, such as `Yes` and `yes`."""
    alike = defaultdict(list)
    for state in domain.states:
        alike[_NEEDLESS_END.sub(r"\1", folded(normalize("NFKC", state)))].append(state)
    return [state for group in alike.values() if len(group) > 1 for state in group]


def too_many_states(columns: dict[str, Excess]) -> PonderaError:
    """Return one error for all the columns whose values should not each become a state."""
    named = {kind: [name for name in columns if columns[name] == kind] for kind in _EXCESSES}
    causes = (_EXCESSES[kind].format(listing(names)) for kind, names in named.items() if names)
    return CellError(f"some columns would make huge tables. {' '.join(causes)}")


def _totals(cells: Ints, weights: Floats | None, size: int) -> Floats:
    return np.bincount(np.maximum(cells, -1) + 1, weights, size + 1)[1:].astype(float)
