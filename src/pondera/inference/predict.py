"""The posterior of one node for each case in a table."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

import numpy as np

from pondera.base import memory
from pondera.base.arrays import Codes, Floats
from pondera.data.frames import BLANK, Frame, row_named
from pondera.data.headings import node_columns
from pondera.engine.batch import joint_by_row
from pondera.engine.codes import OBSERVED, SET
from pondera.inference.continuous.question import variable_node
from pondera.lowering.hybrid import is_hybrid
from pondera.lowering.observations import Observations
from pondera.lowering.standing import unconditioned
from pondera.model import Model, Role

_Frame = TypeVar("_Frame")


def predict(model: Model, frame: _Frame, target: str) -> _Frame:
    """Return the probability of each state of `target`: a row per case, a column per state.

    `frame` is a Polars, pandas or Arrow table with a column for each observed node, and the
    result is of the same kind. A cell is a state, or a number for a node with intervals; a blank
    one is unknown. The target's own column is left out, so labelled cases can be scored.
    In a conditional linear Gaussian network, a continuous target gets a `mean` and an `sd`.

    >>> import pondera, polars
    >>> cases = polars.DataFrame({"Test": ["positive", None]})
    >>> predict(pondera.example("disease-test"), cases, "Disease")["present"].round(4).to_list()
    [0.6198, 0.08]
    """
    return cast("_Frame", predict_rows(model, frame, target, row_named))


def predict_rows(model: Model, frame: Any, target: str, name_row: Callable[[int], str]) -> Any:
    """Do as `predict`, with `name_row` to say where an impossible case came from."""
    if is_hybrid(model):
        return _with_numbers(model, frame, target, name_row)
    standing, model = _standing_states(model, target), unconditioned(model)
    known = Observations(model, None)
    lowered, wanted, cases = known.lowered, known.variable(target), Frame(frame, model)
    columns = node_columns(cases.columns, lowered.variables, unused=[target])
    columns.pop(target, None)
    memory.require(8 * len(known.roles) * cases.rows, "the table", "Predict fewer rows at a time.")
    values = np.zeros((len(known.roles), cases.rows), dtype=np.int32)
    given = {name: lowered.variables[name] for name in columns}
    cases.read(model, columns, {name: values[variable] for name, variable in given.items()})
    for name, state in standing.items():
        cells = values[lowered.variables[name]]
        cells[(cells == BLANK) | (name not in given)] = state
        given[name] = lowered.variables[name]

    def findings(row: int) -> Observations:
        states = {name: values[variable, row] for name, variable in given.items()}
        return Observations(model, {n: model[n].states[s] for n, s in states.items() if s != BLANK})

    out: Floats = np.empty((lowered.sizes[wanted], 0))
    if cases.rows:
        if lowered.open_decisions or lowered.constrained:
            _require_decided(known, values, given, target)
        varying = [*given.values(), *_settle_auxiliaries(known, values, set(given.values()))]
        out, possible = joint_by_row(
            lowered.network, values, varying, [wanted], bytes(known.roles), {}
        )
        if not possible[row := int(possible.argmin())]:
            raise findings(row).impossible(f"{name_row(row)}: ")
    return cases.like_this(dict(zip(known.node(target).states, out, strict=True)))


def _with_numbers(model: Model, frame: Any, target: str, name_row: Callable[[int], str]) -> Any:
    from pondera.data.measurements import measured
    from pondera.data.table import table_of
    from pondera.inference.continuous.scoring import predictions

    cases, names = Frame(frame, model), [n.name for n in model if n.role is not Role.UTILITY]
    columns = node_columns(cases.columns, names, unused=[variable_node(model, target).name])
    columns.pop(target, None)
    given = measured(model, table_of(frame, names, None), columns)
    standing = {
        name: np.where(given.blanks(name), state, given.values.get(name, state))
        for name, state in _standing_states(model, target).items()
    }
    given = replace(given, values={**given.values, **standing})
    return cases.like_this(predictions(unconditioned(model), given, target, name_row))


def _standing_states(model: Model, target: str) -> dict[str, int]:
    """Return the findings that fill a case's blanks, as positions."""
    return {n: model[n].index(state) for n, state in model.standing.items() if n != target}


def _require_decided(
    known: Observations, values: Codes, given: dict[str, int], target: str
) -> None:
    """Refuse a decision that matters and is not given in every row."""
    for name in known.lowered.open_decisions:
        if name in given and values[given[name]].min() != BLANK:
            known.roles[given[name]] = OBSERVED | SET
    seen = [name for name, variable in given.items() if values[variable].max() != BLANK]
    known.require_decided([target, *seen])


def _settle_auxiliaries(known: Observations, values: Codes, given: set[int]) -> list[int]:
    """Observe a gate's auxiliaries in the rows where its node's state leaves them no choice."""
    settled_ones = []
    for (variable, state), (auxiliaries, settled) in known.lowered.settled.items():
        if variable in given:
            values[auxiliaries] = np.where(values[variable] == state, settled, BLANK)
            settled_ones += auxiliaries
    return settled_ones
