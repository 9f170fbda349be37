"""Probabilistic sensitivity analysis: the same strategies, under many draws of the parameters."""

from __future__ import annotations

from random import SystemRandom
from typing import TYPE_CHECKING, Unpack

from pondera.base.errors import PonderaError
from pondera.decisions.options import Options, configured
from pondera.economics.basis import MOST_STRATEGIES
from pondera.economics.comparison import Comparison
from pondera.economics.sampling import draw_parameters
from pondera.economics.simulation import Simulation
from pondera.model import Model
from pondera.model.names import whole_number

if TYPE_CHECKING:
    from concurrent.futures import Executor


def psa(
    model: Model,
    n: int = 10_000,
    *,
    seed: int | None = None,
    executor: Executor | None = None,
    chunk: int | None = None,
    most_strategies: int = MOST_STRATEGIES,
    **options: Unpack[Options],
) -> Simulation:
    """Return the cost and effect of each strategy in `n` draws of the uncertain parameters.

    One seed gives the same draws on any `executor`, with any number of them in a `chunk`.
    Without a seed, one is chosen and reported. If there are more than `most_strategies`, only
    those that are optimal in some pilot draw are compared. The other options are those of `cea`,
    and a parameter that they set is not drawn.
    """
    n = whole_number(n, "the number of draws", 2)
    seed = SystemRandom().getrandbits(32) if seed is None else whole_number(seed, "the seed", 0)
    ready = configured(model, options)
    held = {name: ready.parameters[name].value for name in options.get("parameters") or ()}
    draws = draw_parameters(ready, n, seed, _uncertain(ready, set(held)))
    comparison = Comparison(model, draws, options, most_strategies)
    cost, effect = comparison.evaluate(draws, executor=executor, chunk=chunk)
    return Simulation(comparison.basis, n, seed, cost, effect, draws, held)


def _uncertain(model: Model, held: set[str]) -> list[str]:
    names = [name for name, parameter in model.parameters.items() if parameter.distribution]
    if not names:
        raise PonderaError(
            "this model has no uncertain parameter, so there is nothing to draw. Give one of its "
            "parameters a distribution."
        )
    if all(name in held or model.parameters[name].is_complement for name in names):
        raise PonderaError(
            "every uncertain parameter is held fixed, so there is nothing to draw. "
            "Leave one out of `parameters`."
        )
    return [name for name in names if name not in held]
