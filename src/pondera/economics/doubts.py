"""Things in a model that can be analysed, but that its author is unlikely to have meant."""

from collections.abc import Iterator

import numpy as np

from pondera.inference.advice import remarks
from pondera.lowering.utility import terms
from pondera.model import Kind, Model, Role
from pondera.model.timing import split

_LEVEL = 0.999  # of the interval in which a base value is expected
_ROUNDED = 0.05  # of a mean, by which a base value may differ from it at the end of a short tail


def doubts(model: Model) -> list[str]:
    """Return a sentence for each."""
    found = [*_idle_criteria(model), *_one_offs(model), *stale_distributions(model)]
    return [*found, *remarks(model).values()]


def _idle_criteria(model: Model) -> Iterator[str]:
    used = {model.criterion_of(name) for name in terms(model)}
    for name, criterion in model.criteria.items():
        if criterion not in used:
            yield f"no utility counts as {name!r}. One that names no criterion has the first."
    if len(model.criteria) > 1 and all(c.side == "effect" for c in model.criteria.values()):
        yield "every criterion is an effect, so more of each is better. Say which side is a cost."


def _one_offs(model: Model) -> Iterator[str]:
    if model.kind is not Kind.MID:
        return
    for node in model:
        timed = [parent for parent in node.parents if split(parent)[1] is not None]
        if node.role is Role.UTILITY and timed and split(node.name)[1] is None:
            yield (
                f"{node.name!r} depends on {timed[0]!r} but is in no slice, so it counts once. "
                f"For an amount in each cycle, name it '{node.name} [0]'."
            )


def stale_distributions(model: Model) -> Iterator[str]:
    """A utility of 1 is beyond every interval of a beta distribution, however near its mean."""
    for name, parameter in model.parameters.items():
        if parameter.distribution and not parameter.is_complement:
            low, high = parameter.distribution.interval(_LEVEL)
            value = np.array(parameter.value)
            mean = np.array(parameter.distribution.mean)
            near = np.minimum(_ROUNDED * abs(mean), np.subtract(high, low) / 2)
            if (((value < low) | (value > high)) & (abs(value - mean) > near)).any():
                yield (
                    f"the base value of {name!r} lies outside {_LEVEL:.1%} of its distribution, "
                    "which is all that psa uses. If one of them changed, change the other."
                )
