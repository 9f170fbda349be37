"""Fixed strategies, compared at many values of the parameters."""

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial

import numpy as np

from pondera.base import memory
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, TooLarge
from pondera.decisions.conditions import written_values
from pondera.decisions.objective import Objective
from pondera.decisions.options import Options
from pondera.decisions.problem import Problem, Values
from pondera.decisions.solve import problem_for, solver_for
from pondera.decisions.strategy import Strategy
from pondera.economics.basis import MOST_STRATEGIES, Basis
from pondera.economics.evaluators import Evaluator, evaluator_for
from pondera.economics.frontier import frontier_of
from pondera.engine import chunks
from pondera.lowering.network import Lowered, lowered
from pondera.lowering.observations import require_model
from pondera.model import Model, Role
from pondera.model.names import whole_number
from pondera.model.parameter import Draws

PILOT_DRAWS = 50
_TRACE = 1e-18  # a probability that is not zero, and changes no total
_MOST_VALUES_SHOWN = 12


class Comparison:
    """`draws` names the parameters that will vary, with values from which to choose strategies.

    All the distinct strategies are compared. If there are over `most_strategies`, only those that
    are best at some price, at the base values or in one of `PILOT_DRAWS` draws.
    """

    def __init__(
        self, model: Model, draws: Draws, options: Options, most_strategies: int = MOST_STRATEGIES
    ) -> None:
        is_priced, most = (
            bool(require_model(model).criteria),
            whole_number(most_strategies, "most_strategies", 1),
        )
        problem = _opened_up(problem_for(model, options, is_priced, draws), draws)
        first = solver_for(problem).best(Objective(0.0 if is_priced else None))
        strategies = first.alternatives(most)
        self.basis = Basis.of(strategies or _piloted(problem, draws), bool(strategies))
        self._evaluator = evaluator_for(problem, self.basis.strategies)

    def evaluate(
        self,
        draws: Draws,
        label: Callable[[int], str] | None = None,
        *,
        executor: Executor | None = None,
        chunk: int | None = None,
    ) -> tuple[Floats, Floats]:
        """Return cost and effect as (draw, strategy). `label` names a draw in an error."""
        count, evaluator = _count(draws), self._evaluator
        shape = (2, len(self.basis.strategies), count)
        memory.require(8.0 * np.prod(shape), f"the result of {count:,} draws", "Draw fewer.")
        totals = np.zeros(shape)
        spans = chunks.spans(count, chunk, evaluator.size, evaluator.work, executor)
        jobs = (partial(_attempt, evaluator, _cut(draws, span)) for span in spans)
        with chunks.results(jobs, len(spans), executor, "Evaluating draws") as results:
            for span, found in zip(spans, results, strict=True):
                if found is None:
                    raise self._failure(draws, span, label)
                totals[-len(found) :, :, span] = found
        return totals[0].T, totals[1].T

    def _failure(self, draws: Draws, span: slice, label: Callable[[int], str] | None) -> Exception:
        """Find the first draw that fails, by halves, and let it fail here to say why."""
        start, stop = span.start, span.stop
        while stop - start > 1:
            middle = (start + stop) // 2
            is_sound = _attempt(self._evaluator, _cut(draws, slice(start, middle))) is not None
            start, stop = (middle, stop) if is_sound else (start, middle)
        try:
            self._evaluator(_cut(draws, slice(start, stop)), 1)
        except PonderaError as error:
            values = _values_at(draws, start)
            where = f"in draw {start}" if label is None else label(start)
            error.args = (f"{where}, {error}{self._culprits(error, values)}",)
            error.parameters = values
            return error
        return PonderaError(
            f"the draws from {span.start} to {span.stop - 1} fail on the executor, but not here. "
            "Check that its workers have the same version of Pondera."
        )

    def _culprits(self, error: PonderaError, values: Values) -> str:
        """Write the values of the parameters on which the failing node's numbers rest."""
        model, names = self.basis.model, list(values)
        if (name := getattr(error, "node", "")) in model:
            above = [model[n] for n in model.ancestors(name) if not model[n].states]
            used = [node.relation.parameters for node in (model[name], *above) if node.relation]
            names = [n for n in names if any(n in parameters for parameters in used)] or names
        more = f" and {len(names) - _MOST_VALUES_SHOWN} more" * (len(names) > _MOST_VALUES_SHOWN)
        shown = {name: values[name] for name in names[:_MOST_VALUES_SHOWN]}
        return f" The parameters were: {written_values(shown)}{more}."


def _attempt(evaluator: Evaluator, draws: Draws) -> Floats | None:
    try:
        return evaluator(draws, _count(draws))
    except TooLarge:
        raise
    except PonderaError:
        return None


def _count(draws: Draws) -> int:
    return max(map(len, draws.values()), default=1)


def _cut(draws: Draws, span: slice) -> Draws:
    return {name: values[span] for name, values in draws.items()}


def _values_at(draws: Draws, at: int) -> dict[str, float | list[float]]:
    return {name: values[at].tolist() for name, values in draws.items()}


def _opened_up(problem: Problem, draws: Draws) -> Problem:
    """Give a trace of probability to what only a draw allows, so that strategies provide for it."""
    nodes = [node for node in problem.model if node.role is not Role.UTILITY]
    if not any(node.relation and node.relation.parameters.intersection(draws) for node in nodes):
        return problem
    factors = list(lowered(problem.model).own.values())
    unseen = [np.asarray(factor.values == 0) for factor in factors]
    size = 6 * sum(cells.size for cells in unseen)
    for span in (
        chunks.spans(_count(draws), None, size, size, None) if any(map(np.any, unseen)) else ()
    ):
        with suppress(PonderaError):  # a draw at fault is named once it is evaluated
            drawn = Lowered(problem.model, _cut(draws, span)).own.values()
            for cells, (_, values, _) in zip(unseen, drawn, strict=True):
                if values.shape[values.ndim - cells.ndim :] == cells.shape:
                    cells &= ~values.reshape(-1, *cells.shape).any(axis=0)
    opened = {
        factor.scope[-1]: factor.values + _TRACE * is_new
        for factor, cells in zip(factors, unseen, strict=True)
        if (is_new := (factor.values == 0) & ~cells).any()
    }
    return problem.with_tables(opened) if opened else problem


def _piloted(problem: Problem, draws: Draws) -> list[Strategy]:
    frontier, count = frontier_of(problem), _count(draws)
    found = {strategy.key: strategy for strategy in frontier}
    # The first ones, so that a longer run compares the same strategies; of a short grid, all.
    for at in range(min(count, PILOT_DRAWS)):
        with suppress(PonderaError):  # a draw at fault is named once it is evaluated
            for best in frontier_of(problem.at(_values_at(draws, at))):
                adopted = frontier[0].adopting(best)
                found.setdefault(adopted.key, adopted)
    return list(found.values())
