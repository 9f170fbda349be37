"""Which columns become variables, under which names, and which one weighs the cases."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, listing
from pondera.data.headings import matched, node_columns
from pondera.data.spelling import CellError
from pondera.data.table import Table
from pondera.data.values import Values
from pondera.model import Model, Node
from pondera.model.names import as_names


def nodes_with_states(model: Model | None) -> dict[str, Node]:
    if model is not None and not isinstance(model, Model):
        raise PonderaError(f"model must be a Model, not {model!r:.60}. pondera.load opens one.")
    return {} if model is None else {node.name: node for node in model if node.states}


class Selection:
    """`names` gives each chosen heading its variable's name, and `nodes` its node if it has one."""

    def __init__(
        self, table: Table, nodes: Mapping[str, Node], variables: Any, ignore: Any, weights: Any
    ) -> None:
        only_nodes = isinstance(variables, str) and variables == "model"
        if only_nodes and not nodes:
            raise PonderaError(
                "there is no model to take the variables from. Give one, or list the variables."
            )
        unwanted = [*(() if ignore is None else as_names(ignore))]
        unwanted += [weights] if isinstance(weights, str) else []
        left_out = {table.heading(name) for name in unwanted}
        wanted = table.columns
        if variables is not None and not only_nodes:
            wanted = tuple(dict.fromkeys(map(table.heading, as_names(variables))))
        headings = [heading for heading in wanted if heading not in left_out]
        if not headings:
            raise CellError("no column is left to be a variable. Select one at least.")
        if only_nodes:
            columns = node_columns(headings, nodes, warn=False)
        else:
            columns = matched(headings, nodes)[0] if nodes else {}
        self.nodes: dict[str, Node] = {heading: nodes[name] for name, heading in columns.items()}
        self.names: dict[str, str] = {
            heading: self.nodes[heading].name if heading in self.nodes else heading
            for heading in headings
            if heading in self.nodes or not only_nodes
        }
        unused = [heading for heading in headings if heading not in self.names]
        absent = [name for name in nodes if name not in columns]
        # One of those columns may be one of these nodes under another name.
        self.doubt = (
            f"No node is named {listing(unused)}, and there is no column for {listing(absent)}."
            if unused and absent
            else ""
        )


def case_weights(table: Table, weights: Any) -> Floats | None:
    """Return each row's weight: from a column, as given, or as the table has it."""
    name = table.heading(weights) if isinstance(weights, str) else None
    if name is not None:
        numbers = _from_column(table, name)
    elif weights is not None:
        numbers = _from_array(weights, len(table))
    elif table.weights is not None:
        numbers = table.weights
    else:
        return None
    if len(wrong := np.flatnonzero(~(np.isfinite(numbers) & (numbers >= 0)))):
        raise CellError("a weight must be a number, 0 or more.", int(wrong[0]), name)
    return numbers


def _from_column(table: Table, name: str) -> Floats:
    [column] = table.coded([name])
    values = Values(column.undeclared(), table.separator)
    if values.words:
        row, cell = values.first_of(values.words)
        raise CellError(f"a weight must be a number, not {cell!r}.", row, name)
    return np.append(values.numbers(), np.nan)[values.column.which]


def _from_array(weights: Any, rows: int) -> Floats:
    try:
        numbers = np.array(weights, dtype=float)
    except (TypeError, ValueError):
        numbers = None
    if numbers is None or numbers.shape != (rows,):
        raise PonderaError(
            f"weights must be a column's name, or a number for each of the {rows:,} rows."
        )
    return numbers
