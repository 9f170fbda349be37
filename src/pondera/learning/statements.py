"""What fitted numbers make of the signs and constraints that a model states."""

from collections.abc import Iterable, Iterator

import numpy as np

from pondera.base.errors import listing
from pondera.model import Model
from pondera.model.dominance import TOLERANCE, rising, tails
from pondera.model.relations import Table
from pondera.model.statements import SIGNS, Signed, Statement


def cautions_on_statements(fitted: Model, names: Iterable[str]) -> Iterator[str]:
    """Name the links of these nodes that break their signs, and the nodes that are not tested."""
    stated = [(one, _holds(fitted, one)) for name in names for one in fitted[name].statements]
    if broken := [" -> ".join(one.nodes) for one, holds in stated if holds is False]:
        yield (
            f"the fitted numbers break the stated signs of {listing(broken)}. See where with "
            "check_signs, or name the nodes as 'fixed'."
        )
    if untested := dict.fromkeys(one.target for one, holds in stated if holds is None):
        yield (
            f"the signs and constraints on {listing(untested)} were not imposed, so the fitted "
            "numbers may break them. Test that with check_signs."
        )


def _holds(model: Model, statement: Statement) -> bool | None:
    """Test the sign of a link into a plain table, and return None for any other statement."""
    node = model[statement.target]
    is_plain = isinstance(node.relation, Table) and all(model[p].states for p in node.parents)
    if not (is_plain and node.states and isinstance(statement, Signed)) or statement.is_synergy:
        return None
    source = model[statement.parents[0]]
    axis, sign = node.parents.index(source.name), SIGNS[statement.sign]
    table = model.table(node.name).take(rising(source), axis).take(rising(node), -1)
    steps = np.diff(tails(table), axis=axis)
    return bool(((sign * steps if sign else -np.abs(steps)) >= -TOLERANCE).all())
