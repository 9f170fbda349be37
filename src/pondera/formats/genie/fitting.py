"""A model with the same answers that GeNIe can hold, or a refusal."""

from collections.abc import Mapping
from contextlib import suppress

from pondera.base.errors import PonderaError, listing
from pondera.formats import recall
from pondera.formats.genie import outliers
from pondera.formats.genie.formulas import formula
from pondera.formats.genie.plates import first_of, is_combination
from pondera.formats.genie.relations import highest_first
from pondera.formats.infix import Untranslatable
from pondera.formats.losses import Losses
from pondera.formats.simplifying import (
    INSTEAD,
    require_symmetric,
    require_unconditioned,
    simplified,
)
from pondera.model import STANDING, Evidence, Kind, Labelled, Model, Node, Role
from pondera.model.criterion import PLAIN
from pondera.model.relations import Gate, SameAsPrevious


def without_guard(model: Model) -> Model | None:
    """Return the model without the node that stands for `rejectoutliers`, if that is in force."""
    if model.standing != {outliers.WITHIN: "true"} or not outliers.is_guarded(model):
        return None
    cases: Mapping[str, Evidence] = {
        name: {node: finding for node, finding in case.items() if node != outliers.WITHIN}
        for name, case in model.cases.items()
        if name != STANDING
    }
    return model.remade([node for node in model if node.name != outliers.WITHIN], cases=cases)


def fitted(model: Model, losses: Losses) -> Model:
    require_unconditioned(model)
    _require_holdable(model)
    losses.add("the parameters {}, whose values stand in their place", model.parameters)
    measured = (node.name for node in model if node.states and type(node.domain) is not Labelled)
    losses.add("the numbers that the states of {} stand for", measured)
    if model.kind is Kind.MID:
        return _dynamic(model, losses)
    has_policy = any(node.is_imposed for node in model)
    links = recall.remembered(model) if has_policy else {}  # a chance node hands on no memory
    plain = simplified(model, links, losses, keeps_utilities=not _unfit_utilities(model))
    _require_recall(plain)
    return _with_gates_in_order(plain)


def _require_holdable(model: Model) -> None:
    if lone := [node.name for node in model if len(node.states) == 1]:
        cause = f"a node in GeNIe needs two states, and {listing(lone)} cannot have only one."
        raise PonderaError(f"{cause} Add a state, or save it as .toml.")
    continuous = [node.name for node in model if node.is_number]
    if continuous and model.kind not in (Kind.BAYESIAN_NETWORK, Kind.MID):
        raise PonderaError(
            f"the continuous {listing(continuous)} cannot stand beside decisions and utilities in "
            "GeNIe. Discretise the model, or save it as .toml."
        )


def _dynamic(model: Model, losses: Losses) -> Model:
    require_symmetric(model)
    if unfit := _unfit_utilities(model):
        cause = f"a dynamic network in GeNIe cannot weigh or combine {listing(unfit)} as here."
        raise PonderaError(f"{cause} {INSTEAD}")
    imposed = (n.name for n in model if n.is_imposed and not isinstance(n.relation, SameAsPrevious))
    losses.add("the decisions {}, whose policies made them chance nodes", imposed)
    losses.add("the criteria {}", model.criteria)
    losses.add("the length of a cycle, {}", {model.timing.cycle} - {"1 year"})
    apart = (n.name for n in model if _has_own_words(n, model))
    losses.add("the titles or comments of {}, as all slices have those of the first", apart)
    return model


def _has_own_words(node: Node, model: Model) -> bool:
    first = model[name] if (name := first_of(node.name)) in model else node
    return node.title not in ("", first.title) or node.comment not in ("", first.comment)


def _unfit_utilities(model: Model) -> list[str]:
    return [n.name for n in model if n.role is Role.UTILITY and not _is_held(n, model)]


def _is_held(utility: Node, model: Model) -> bool:
    criterion, family = model.criterion_of(utility.name) or PLAIN, model.family(utility.name)
    if criterion.plain_weight != 1 or criterion.side == "cost":
        return False
    if not is_combination(family) or utility.relation is None:
        return True
    with suppress(Untranslatable):
        is_pure = all(parent.role is Role.UTILITY for parent in family.parents)
        return is_pure and bool(formula(family, str, lambda _: {}))
    return False


def _require_recall(model: Model) -> None:
    """A LIMID will do only if its links leave nothing to forget."""
    if model.kind is not Kind.LIMID:
        return
    twin = model.remade(model, kind=Kind.INFLUENCE_DIAGRAM)
    decisions = [node.name for node in model if node.role is Role.DECISION]
    is_ordered = recall.usual_kind(model) is not Kind.LIMID
    if forgetful := list(recall.remembered(twin)) if is_ordered else decisions:
        raise PonderaError(
            f"GeNIe forgets nothing, so it would change what is known at {listing(forgetful)}. "
            f"{INSTEAD}"
        )


def _with_gates_in_order(model: Model) -> Model:
    """List the states of gates from the highest, or they could only be written as tables."""
    gates = [n for n in model if isinstance(n.relation, Gate) and type(n.domain) is Labelled]
    ordered = model.copy() if gates else model
    for node in gates:
        if (states := highest_first(model.family(node.name))) and states != node.states:
            with suppress(PonderaError):  # a formula relies on their places
                ordered.set_states(node.name, states)
    return ordered
