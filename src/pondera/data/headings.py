"""Which column of a table is which node."""

import warnings
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import Any

from pondera.base.errors import PonderaError, PonderaWarning, listing
from pondera.data.spelling import Names

_LIKELY_A_SLIP = 0.8  # similarity of a heading to a node's name


def node_columns(
    headings: Sequence[Any],
    nodes: Collection[str],
    unused: Collection[str] = (),
    *,
    warn: bool = True,
) -> dict[str, Any]:
    """Return each node's heading. A heading that nearly names a node with none is an error.

    The nodes in `unused` are not read, so nothing is lost by a heading that resembles one.
    """
    columns, others = matched(headings, nodes)
    if others:
        absent = [node for node in nodes if node not in columns and node not in unused]
        _refuse_slips(others, absent, any_found=bool(columns))
    if others and warn:
        message = f"ignored {listing(others)}, because no node has that name."
        warnings.warn(message, PonderaWarning, stacklevel=4)
    return columns


def matched(headings: Sequence[Any], nodes: Collection[str]) -> tuple[dict[str, Any], list[str]]:
    """Return the heading of each node that has one, and the other headings."""
    if all(heading in nodes for heading in headings):
        return {heading: heading for heading in headings}, []
    names = Names(list(nodes))
    columns: dict[str, Any] = {}
    others = []
    for heading in headings:
        if (node := names.find(str(heading))) is None:
            others.append(str(heading))
        elif columns.setdefault(node, heading) is not heading:
            raise PonderaError(
                f"the columns {columns[node]!r} and {heading!r} are both node {node!r}. Remove one."
            )
    return columns, others


def _refuse_slips(others: Sequence[str], absent: Sequence[str], *, any_found: bool) -> None:
    """Make sure that no findings are dropped unseen."""
    folded = {node.casefold(): node for node in absent}
    for heading in others:
        if close := get_close_matches(heading.casefold(), folded, n=1, cutoff=_LIKELY_A_SLIP):
            raise PonderaError(
                f"there is no node {heading!r}. Did you mean {folded[close[0]]!r}? "
                "Rename the column, or drop it."
            )
    if not any_found:
        raise PonderaError(
            f"no column is named after a node. The table has {listing(others)}, "
            f"and the model has {listing(absent)}."
        )
