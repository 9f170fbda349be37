"""Probabilistic sensitivity analysis: the same strategies, under many draws of the parameters."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

from pondera.base.errors import PonderaError, listing
from pondera.decisions.options import Options, configured
from pondera.economics.basis import MOST_STRATEGIES, Basis
from pondera.economics.comparison import Comparison
from pondera.economics.sampling import draw_parameters
from pondera.economics.simulation import Simulation
from pondera.lowering.observations import require_model
from pondera.model import Model
from pondera.model.names import chosen_seed, whole_number

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from pondera.base.arrays import Floats

_DRAWS = 10_000


def psa(
    model: Model,
    n: int | None = None,
    *,
    seed: int | None = None,
    draws_from: Any = None,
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

    `draws_from` is a frame or file of joint draws, with a column for each parameter that it
    replaces. By default `n` is its number of rows, and without it 10,000.
    """
    n = None if n is None else whole_number(n, "the number of draws", 2)
    seed = chosen_seed(seed)
    model = require_model(model).snapshot()
    ready = configured(model, options)
    held = {name: ready.parameters[name].value for name in options.get("parameters") or ()}
    given = {} if draws_from is None else _given(ready, draws_from, n, set(held))
    n = next(map(len, given.values()), n or _DRAWS)
    names = _others(ready, {*held, *given}) if given else _uncertain(ready, set(held))
    draws = given | draw_parameters(ready, n, seed, names, given)
    comparison = Comparison(model, draws, options, most_strategies)
    cost, effect = comparison.evaluate(draws, executor=executor, chunk=chunk)
    basis = _noted(comparison.basis, list(given)).with_crossings(draws)
    return Simulation(basis, n, seed, cost, effect, draws, held)


def _given(model: Model, source: Any, n: int | None, held: set[str]) -> dict[str, Floats]:
    from pondera.economics.joint_draws import joint_draws  # which loads Polars

    return joint_draws(model, source, n, held)


def _noted(basis: Basis, given: list[str]) -> Basis:
    if not given:
        return basis
    return basis.noting([f"Drawn together from a table: {listing(given)}"], from_table=given)


def _others(model: Model, settled: set[str]) -> list[str]:
    return [name for name, p in model.parameters.items() if p.distribution and name not in settled]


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
    return _others(model, held)
