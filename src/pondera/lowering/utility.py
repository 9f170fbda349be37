"""A model's utility nodes as a weighted sum of factors."""

from collections import Counter

from pondera.base.errors import PonderaError, listing
from pondera.engine.network import Factor
from pondera.lowering.network import Lowered
from pondera.model import Criterion, Model, Role, rules
from pondera.model.names import finite_number
from pondera.model.relations import Sum

_PLAIN = Criterion("utility")


def utility_factors(model: Model, lowered: Lowered, wtp: float | None) -> list[Factor]:
    """Return factors whose sum is what a strategy maximises: with `wtp`, the net benefit."""
    counts = terms(model)
    criteria = {name: criterion_of(model, name) for name in counts}
    weights = _plain(set(criteria.values())) if wtp is None else _priced({*criteria.values()}, wtp)
    return [
        Factor(
            tuple(lowered.variables[parent] for parent in model[name].parents),
            model.table(name) * (count * weights[criteria[name]]),
            is_utility=True,
        )
        for name, count in counts.items()
    ]


def terms(model: Model) -> Counter[str]:
    """Return the utilities that the total adds up, and along how many paths each is reached."""
    counts = Counter[str]()
    for name in reversed(model.topological_order()):
        node = model[name]
        if node.role is Role.UTILITY:
            rules.require_finished(model.family(name))
            counts[name] += not model.children(name)
            if isinstance(node.relation, Sum):
                counts.update(dict.fromkeys(node.parents, counts.pop(name)))
    return counts


def criterion_of(model: Model, name: str) -> Criterion:
    chosen = model[name].criterion
    return model.criteria[chosen] if chosen else next(iter(model.criteria.values()), _PLAIN)


def _plain(criteria: set[Criterion]) -> dict[Criterion, float]:
    costs = [criterion for criterion in criteria if criterion.side == "cost"]
    unpriced = sorted(cost.name for cost in costs if cost.weight is None or cost.weight > 0)
    if unpriced and len(costs) < len(criteria):
        raise PonderaError(
            f"the cost {listing(unpriced)} cannot be added to an effect. Give a willingness to "
            "pay for a unit of effect (wtp), or give each cost criterion a negative weight."
        )
    return {c: (-1 if c in costs else 1) if c.weight is None else c.weight for c in criteria}


def _priced(criteria: set[Criterion], wtp: float) -> dict[Criterion, float]:
    if finite_number(wtp, "the willingness to pay") < 0:
        raise PonderaError(f"the willingness to pay cannot be negative, and is {wtp}.")
    if _PLAIN in criteria:
        raise PonderaError(
            "a willingness to pay needs criteria that say which utilities are costs and which are "
            "effects, and this model has none. Add them, or leave wtp out."
        )
    return {c: -c.scale if c.side == "cost" else wtp * c.scale for c in criteria}
