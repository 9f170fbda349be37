"""What is known at each decision of an influence diagram, which never forgets."""

from collections.abc import Collection
from itertools import permutations

from pondera.base.errors import PonderaError, listing
from pondera.model import Model, Role


def known_at_decisions(
    model: Model, free: Collection[str], certain: Collection[str]
) -> dict[str, set[str]]:
    """Return the `free` decisions in the order in which they are made, and what each knows.

    `certain` nodes have the same state in every scenario, so it does not matter who sees them.
    """
    decisions = [name for name in model.topological_order() if model[name].role is Role.DECISION]
    earlier = {name: model.ancestors(name).intersection(decisions) for name in decisions}
    known = {
        name: before.union(model.parents(name), *map(model.parents, before))
        for name, before in earlier.items()
    }
    for one, other in permutations(decisions, 2):
        if one in free and one not in earlier[other] and other not in earlier[one]:
            unseen = {other, *known[other]}.difference(known[one], free, certain)
            if unseen:
                raise PonderaError(
                    f"no path orders the decisions {one!r} and {other!r}, and if {other!r} comes "
                    f"first then {one!r} also knows {listing(sorted(unseen))}. "
                    "Add a link from the earlier decision to the later one."
                )
    order = [name for name in decisions if name in free]
    return {name: known[name].union(order[:at]) for at, name in enumerate(order)}
