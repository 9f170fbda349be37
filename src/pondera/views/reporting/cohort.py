"""The section on a Markov model's cohort: its moves, and where it is in each cycle."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np

from pondera.base import text
from pondera.economics.evolution import Evolution, evolution
from pondera.economics.transitions import (
    Transitions,
    chained_variables,
    moves_in,
    moving_variables,
    state_variables,
    written_chance,
)
from pondera.model.timing import in_slice
from pondera.views import html
from pondera.views.reporting.pieces import chart, subheading
from pondera.views.reporting.request import Request
from pondera.views.states import MOST_LEGIBLE, state_drawing

_MOST_VARIABLES, _MOST_STRATEGIES, _MOST_STEPS, _MOST_MOVES = 3, 6, 10, 200


def cohort(request: Request) -> Iterator[str]:
    model, moving = request.model, moving_variables(request.model)
    variables = chained_variables(model) or moving or state_variables(model)
    for name in variables[:_MOST_VARIABLES]:
        trace = evolution(request.given, in_slice(name, 0), **request.options)
        count = len(trace.basis.names)
        shown = range(min(count, _MOST_STRATEGIES))
        if moving and trace.cycles[1:]:
            yield from _moves([moves_in(trace, None, at) for at in shown])
        yield chart(trace)
        if len(trace.columns) <= MOST_LEGIBLE:
            yield html.panels(_occupancy(trace, at) for at in shown)
            yield html.aside("No share is weighted. The last row adds every cycle by its weight.")
        yield html.abridged(_MOST_STRATEGIES, count, "strategies in the tables")
    yield html.abridged(_MOST_VARIABLES, len(variables), "variables")


def _moves(found: Sequence[Transitions]) -> Iterator[str]:
    """Show a diagram for each set of arrows, and the probabilities side by side."""
    first = found[0]
    states, cycle = first.states, first.cycle
    yield subheading(f"{first.variable}: transitions from cycle {cycle - 1} to {cycle}")
    if len(states) <= MOST_LEGIBLE:
        arrows = [(one.flows > 0).tobytes() for one in found]
        distinct = (found[arrows.index(kind)] for kind in dict.fromkeys(arrows))
        yield from (state_drawing(one, "light")._repr_html_() for one in distinct)
    made, matrices = np.argwhere(sum(one.flows for one in found)), [one.matrix for one in found]
    rows = [
        [states[a], states[b], *(written_chance(matrix[a, b]) for matrix in matrices)]
        for a, b in made[:_MOST_MOVES]
    ]
    headings = ["from", "to", *(one.basis.names[0] for one in found)]
    yield html.aligned([headings, *rows], "<<" + ">" * len(found))
    yield html.abridged(_MOST_MOVES, len(made), "moves")
    empty = f" A state has no moves if no one is in it in cycle {cycle - 1}."
    is_full = all(one.is_full for one in found)
    yield html.aside(
        "Each is the average over those in the state. Other cycles may differ."
        + empty * (not is_full)
    )


def _occupancy(trace: Evolution, strategy: int) -> str:
    last = len(trace.cycles) - 1
    places = sorted({*range(0, last, ceil(last / _MOST_STEPS) or 1), min(1, last), last})
    shares = trace.values[strategy].round(12)
    rows = [
        [str(trace.cycles[at]), f"{trace.weights[at]:.4g}", *map(text.probability, shares[at])]
        for at in places
    ]
    total = ["all", "", *(f"{cycles:.4f}" for cycles in trace.totals[strategy])]
    table = html.aligned([["cycle", "weight", *trace.columns], *rows, total], ">" * len(total))
    return html.heading(trace.basis.names[strategy]) + table
