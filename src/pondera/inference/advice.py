"""States without an end that hold real probability, where a number is lost or made up."""

from collections.abc import Iterator
from math import isinf

from pondera.base.errors import PonderaError
from pondera.inference.posterior import infer
from pondera.model import Intervals, Kind, Model, Node, Role
from pondera.model.expressions import Expression
from pondera.model.relations import Function, Uniform
from pondera.model.relations.points import measured
from pondera.model.relations.tree import leaves_of
from pondera.model.relations.usage import is_unbounded, outcomes_of, values_of

REAL_MASS = 0.01


def remarks(model: Model) -> dict[str, str]:
    """Return, by node, a sentence on each open-ended state with 1% or more of the probability.

    Only nodes that an expression makes or uses are judged. Every option counts as equally likely.
    """
    if model.kind in (Kind.MID, Kind.DAN) or not (ends := _open_ends(model)):
        return {}
    undecided = model.flattened()
    for node in model:
        if node.role is Role.DECISION and node.relation is None:
            undecided.set_relation(node.name, Uniform())
    try:
        marginals = infer(undecided, targets=ends)
    except PonderaError:  # which the analyses report themselves
        return {}
    found = {
        name: [(s, marginals[name][s]) for s in states if marginals[name][s] >= REAL_MASS]
        for name, states in ends.items()
    }
    return {name: _remark(model[name], held) for name, held in found.items() if held}


def _remark(node: Node, held: list[tuple[str, float]]) -> str:
    shares = " and ".join(f"{share:.1%} in {state!r}" for state, share in held)
    if isinstance(node.domain, Intervals):
        effect = "Expressions and means take an infinite interval at its finite end. Add edges."
    else:
        effect = "That state also takes all higher counts. Add states."
    return f"node {node.name!r} has {shares}. {effect}"


def _open_ends(model: Model) -> dict[str, list[str]]:
    ends = {}
    for node in model:
        for expression in _expressions(node):
            for name in (node.name, *measured(expression, model.family(node.name))):
                if isinstance(domain := model[name].domain, Intervals):
                    places = [at for at in (0, -1) if isinf(domain.edges[at])]
                    ends[name] = list(dict.fromkeys(domain.states[at] for at in places))
            has_tail = any(map(is_unbounded, outcomes_of(expression)))
            is_numbered = node.states and not isinstance(node.domain, Intervals)
            if is_numbered and has_tail and (values := values_of(node)):
                ends[node.name] = [node.states[values.index(max(values))]]
    return {name: states for name, states in ends.items() if states}


def _expressions(node: Node) -> Iterator[Expression]:
    leaves = leaves_of(node.relation)
    return (leaf.expression for leaf in leaves if isinstance(leaf, Function))
