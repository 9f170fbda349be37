"""The expected utility of the best strategy, which is held fixed as a number moves.

Wherever one strategy alone is best, that has the derivatives of the maximum itself. The exception
is a 0 that rules out something that a decision could see. What to do then depends on which 0 gave
way, so the strategy is completed for each such number apart.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import cast

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.decisions.conditions import conditions
from pondera.decisions.objective import TIE, Objective
from pondera.decisions.options import Options
from pondera.decisions.plans import Plan, Rule, TablePlan
from pondera.decisions.problem import Problem
from pondera.decisions.solve import problem_for, solver_for
from pondera.decisions.strategy import Solved
from pondera.decisions.table_strategy import TableStrategy
from pondera.explaining.derivatives.blocks import PROBABILITY, UTILITY
from pondera.explaining.derivatives.catalogue import Catalogue
from pondera.explaining.derivatives.passes import Pass
from pondera.explaining.derivatives.questions import Question
from pondera.lowering.observations import Observations
from pondera.model import Model, Role

_MOST_RIVALS, _MOST_COMPLETIONS = 500, 500
_NUDGE = 1e-15
_TRACE = 1e-30  # a probability that is not zero, and changes no total


class OfUtility(Question):
    proviso = " (with the strategy held fixed)"

    def __init__(self, model: Model, objective: Objective, options: Options) -> None:
        self._objective = objective
        self._problem = problem = problem_for(model, options, objective.wtp is not None)
        self._provident = cast("TableStrategy", solver_for(_opened_up(problem)).best(objective))
        weights = {name: float(objective.net(w)) for name, w in problem.weights.items()}
        self.catalogue = Catalogue(problem.model, weights)
        self._best = self._in(problem, self._provident)
        self.base = self._pass(self._best.plan)

    @property
    def title(self) -> str:
        return f"the expected {self._objective.measure}"

    @property
    def conclusion(self) -> str:
        return "the present strategy is best"

    def conditions(self) -> list[str]:
        price = self._objective.wtp
        lines = [] if price is None else [f"Willingness to pay: {price:.10g}"]
        local = ["That strategy is not proved optimal."] * (not self._provident.is_optimal)
        doubt = "Where a probability is 0 or 1, a change may do better than its derivative says."
        local += [doubt] * (len(self._at_edges) > _MOST_COMPLETIONS)
        return [*lines, *conditions(self._problem), *local]

    @cached_property
    def slopes(self) -> Floats:
        slopes = self.catalogue.slopes(self.base)
        for number in self._at_edges if len(self._at_edges) <= _MOST_COMPLETIONS else ():
            (block, at), model = self.catalogue.place(number), self.catalogue.model.flattened()
            with suppress(PonderaError):  # from a parameter that cannot go that way
                block.put(model, block.changed(at, abs(block.values[at] - _NUDGE)))
                completed = solver_for(self._posed(model)).best(self._objective)
                slopes[:, number] = [side[at] for side in block.slopes(self._pass(completed.plan))]
        return slopes

    def value_in(self, model: Model) -> float:
        return self._worth(self._in(self._posed(model), self._best))

    def rivals(self) -> Iterator[tuple[Pass, Pass]]:
        return ((self.base, self._pass(plan)) for plan in self._others)

    @property
    def is_complete(self) -> bool:  # type: ignore[override]
        return self._alternatives is not None

    def altered_in(self, model: Model) -> str:
        problem = self._posed(model)
        now = cast("TableStrategy", solver_for(problem).best(self._objective))
        worth, kept = self._worth(now), self._worth(self._in(problem, self._best))
        if worth - kept <= TIE * abs(worth):
            return ""
        for name, (given, choices) in now.plan.rules.items():
            differs = self._best.reached(given) & (choices != self._best.plan.rules[name].choices)
            for at in np.argwhere(differs)[:1].tolist():
                known = {n: model[n].states[k] for n, k in zip(given, at, strict=True)}
                seen = self.titles.assignments(known)
                choice = self.titles.assignments({name: model[name].states[choices[tuple(at)]]})
                return f"{choice} is best" + f" when {seen}" * bool(seen)
        return ""

    @cached_property
    def _at_edges(self) -> list[int]:
        """The numbers whose least change could bring a decision to a new scenario."""
        if self._provident.key == self._best.key:
            return []
        catalogue = self.catalogue
        counts = [
            block.adjoints(self.base)[1].ravel() != 0
            if block.kind == PROBABILITY
            else np.full(block.values.size, block.kind != UTILITY)
            for block in catalogue.blocks
        ]
        is_edge = np.isin(catalogue.values, (0, 1)) & np.concatenate(counts)
        return [int(number) for number in np.flatnonzero(is_edge)]

    @cached_property
    def _alternatives(self) -> list[TableStrategy] | None:
        return cast("list[TableStrategy] | None", self._provident.alternatives(_MOST_RIVALS))

    @cached_property
    def _others(self) -> list[Plan]:
        if self._alternatives is None:
            return list(islice(self._single_changes(), _MOST_RIVALS))
        others = (self._in(self._problem, other) for other in self._alternatives)
        return [other.plan for other in others if other.key != self._best.key]

    def _single_changes(self) -> Iterator[Plan]:
        rules = self._best.plan.rules
        for name, (given, choices) in rules.items():
            options = len(self._problem.model[name].states)
            for at in map(tuple, np.argwhere(self._best.reached(given))):
                for shift in range(1, options):
                    changed = np.array(choices)
                    changed[at] = (choices[at] + shift) % options
                    yield TablePlan({**rules, name: Rule(given, changed)})

    def _posed(self, model: Model) -> Problem:
        options: Options = {**self._problem.options, "policies": None, "parameters": None}
        return Problem(model, options, self._problem.is_priced)

    def _in(self, problem: Problem, strategy: TableStrategy) -> TableStrategy:
        return TableStrategy(Solved(problem, self._objective, None, False), strategy.policies)

    def _worth(self, strategy: TableStrategy) -> float:
        return float(self._objective.net(strategy.totals))

    def _pass(self, plan: Plan) -> Pass:
        problem, factors = self._problem, plan.applied(self.catalogue.factors)
        known = Observations(problem.model, problem.evidence, None, factors)
        return Pass(known, self.catalogue.terms.factors)


def _opened_up(problem: Problem) -> Problem:
    """Let the strategy provide for what a probability of 0 rules out, in case that one rises."""
    lowered = problem.lowered
    chance = (v for v, node in enumerate(lowered.nodes) if node.role is Role.CHANCE)
    tables = ((variable, lowered.own[variable].values) for variable in chance)
    opened = {v: np.where(values, values, _TRACE) for v, values in tables if not values.all()}
    return problem.with_tables(opened) if opened else problem
