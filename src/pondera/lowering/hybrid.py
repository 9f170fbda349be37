"""Telling a network with continuous nodes from one that can be lowered as it is."""

from pondera.lowering.network import Lowered, lowered
from pondera.lowering.observations import require_model
from pondera.model import Kind, Model


def is_hybrid(model: Model) -> bool:
    """Say whether a model, other than a Markov model, has continuous nodes."""
    return require_model(model).snapshot().derived(_has_numbers)


def for_every_query(model: Model) -> Lowered | None:
    """Return the factors, unless some nodes are continuous or they depend on the query."""
    return None if model.kind is Kind.CHAIN_GRAPH or is_hybrid(model) else lowered(model)


def _has_numbers(model: Model) -> bool:
    return model.kind is not Kind.MID and any(node.is_number for node in model)
