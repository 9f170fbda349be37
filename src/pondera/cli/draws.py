"""Running one draw of a probabilistic analysis again, alone."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pondera
from pondera.base.errors import PonderaError
from pondera.economics.sampling import draw_parameters
from pondera.model import Model
from pondera.model.names import chosen_seed, whole_number

if TYPE_CHECKING:
    from pondera.economics.simulation import Simulation

_DRAW = re.compile(r"in draw (\d+)")


def values_in_draw(
    model: Model, draw: int | None, seed: int | None, held: Container[str]
) -> dict[str, Any]:
    """Return what `psa` draws there. How many more it draws makes no difference."""
    if draw is None or seed is None:
        raise PonderaError("--draw and --seed name a draw of psa together. Give both.")
    names = [name for name, p in model.parameters.items() if p.distribution and name not in held]
    if not names:
        raise PonderaError("no parameter is left with a distribution to draw. Leave out --draw.")
    draws = draw_parameters(model, whole_number(draw, "a draw's number", 0) + 1, seed, names)
    return {name: values[draw].tolist() for name, values in draws.items()}


def simulated(
    model: Model, count: int | None, seed: int | None, tables: Sequence[Path], **terms: Any
) -> "Simulation":
    """Run `psa`, under a seed that is known even if a draw fails."""
    seed = chosen_seed(seed)
    # A seed alone does not give the draws of a table again.
    with nullcontext() if tables else rerunnable(seed):
        return pondera.psa(model, count, seed=seed, draws_from=tables or None, **terms)


@contextmanager
def rerunnable(seed: int) -> Iterator[None]:
    """Have an error that names a draw say how to run it alone."""
    try:
        yield
    except PonderaError as error:
        if found := _DRAW.match(str(error)):
            words = f"--draw {found[1]} --seed {seed}"
            error.args = (f"{error} To run it alone, give cea or solve {words}.",)
        raise
