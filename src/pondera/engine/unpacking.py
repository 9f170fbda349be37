"""A contraction tree's leaves as NumPy arrays, for work whose cells are more than numbers."""

from collections.abc import Mapping, Sequence

from pondera.base.arrays import Floats, Ints
from pondera.engine.codes import KIND, LIKELIHOOD, SLICE, SOURCE, TABLE
from pondera.engine.network import Factor, Structure


def leaves(
    structure: Structure,
    nodes: Ints,
    factors: Sequence[Factor],
    observed: Mapping[int, int],
    likelihoods: Mapping[int, Floats],
) -> dict[int, Factor]:
    """Return each leaf's factor, by its node."""
    found = {}
    for node, (kind, source) in enumerate(nodes[:, [KIND, SOURCE]].tolist()):
        if kind in (TABLE, SLICE):
            found[node] = sliced(structure, factors[source], observed)
        elif kind == LIKELIHOOD:
            found[node] = sliced(structure, Factor((source,), likelihoods[source]), observed)
    return found


def sliced(structure: Structure, factor: Factor, observed: Mapping[int, int]) -> Factor:
    """Drop the variables that are observed or have one state. Leading axes stay."""
    scope, values, is_utility = factor
    if not is_utility and structure.sizes[scope[-1]] == 1:  # unlinked, as in `Network`
        return Factor((), values.ravel()[0, ...])
    at = [observed.get(v, 0 if structure.sizes[v] == 1 else slice(None)) for v in scope]
    left = tuple(v for v, index in zip(scope, at, strict=True) if isinstance(index, slice))
    return Factor(left, values[(..., *at)], is_utility)
