"""NetworkX graphs. Their attributes take any value, so they hold a whole flat model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pondera.base.errors import PonderaError, listing, remedy
from pondera.formats.objects.attributes import (
    attributes_of,
    description_from,
    domain_from,
    labels_from,
)
from pondera.formats.objects.handover import handing, library, require_type
from pondera.formats.tables import plain_numbers
from pondera.model import Model, Node, Role
from pondera.model.findings import as_plain
from pondera.model.relations.cells import table_of
from pondera.model.rules import blaming

_STORED = ("cases", "interventions")
_PARTS = ("kind", "timing", *_STORED, "comment", "properties", "parameters", "criteria")


def to_networkx(model: Model) -> Any:
    """Return the model as a `networkx.DiGraph`, from which `from_networkx` makes it again.

    Each node has a `role`, `states` and `parents`, and whatever else describes it. Plain numbers
    are its `table`, an array with the parents' axes first. Any other form is its `relation`.
    The edges are the arrows; the undirected links of a chain graph are a node's `neighbours`.
    """
    with handing(model, "NetworkX") as (flat, _):
        graph = library("networkx").DiGraph(name=flat.name, **_parts(flat))
        graph.add_nodes_from((node.name, _attributes(node)) for node in flat)
        graph.add_edges_from((parent, node.name) for node in flat for parent in node.parents)
    return graph


def from_networkx(graph: Any, *, states: Sequence[str] = ("no", "yes")) -> Model:
    """Return the model in a `networkx.DiGraph` with the attributes that `to_networkx` gives.

    All are optional: a bare graph gives an unfinished model whose nodes have these `states`.
    """
    require_type(graph, library("networkx").DiGraph, "a networkx.DiGraph")
    nodes = [_node(graph, key, states) for key in graph]
    parts = {key: graph.graph[key] for key in _PARTS if key in graph.graph}
    model = Model(str(graph.name), nodes, **parts)
    return model.remade(map(_finished, [model] * len(nodes), nodes, graph.nodes.values()))


def _parts(model: Model) -> dict[str, Any]:
    return {
        **{key: getattr(model, key) for key in _PARTS},
        "kind": str(model.kind),
        "cases": {name: as_plain(case) for name, case in model.cases.items()},
        "interventions": {name: dict(do) for name, do in model.interventions.items()},
        "parameters": list(model.parameters.values()),
        "criteria": list(model.criteria.values()),
    }


def _attributes(node: Node) -> dict[str, Any]:
    attributes = {"role": str(node.role), "parents": list(node.parents), **attributes_of(node)}
    if (numbers := plain_numbers(node)) is not None:
        return attributes | {"table": numbers.copy()}
    return attributes | ({"relation": node.relation} if node.relation else {})


def _node(graph: Any, key: object, states: Sequence[str]) -> Node:
    given = graph.nodes[key]
    with blaming(str(key)):
        if (role := given.get("role", Role.CHANCE)) not in list(Role):
            raise PonderaError(f"there is no role {role!r}. {remedy(role, map(str, Role))}")
        domain = domain_from(given.get("states", () if role == Role.UTILITY else states), given)
        parents = _parents(tuple(map(str, graph.predecessors(key))), given)
        relation, description = given.get("relation"), description_from(given)
        return Node(str(key), Role(role), domain, parents, relation, **description)


def _parents(linked: tuple[str, ...], given: Mapping[str, Any]) -> tuple[str, ...]:
    listed = labels_from(given.get("parents", ()), "parents")
    if sorted(listed) == sorted(linked):
        return listed
    if (listed or linked[1:]) and not given.keys().isdisjoint(("table", "relation")):
        raise PonderaError(
            f"its edges come from {listing(linked) or 'no node'}. List just those as its "
            "'parents', in the order of its table's axes."
        )
    return linked


def _finished(model: Model, node: Node, given: Mapping[str, Any]) -> Node:
    with blaming(node.name):
        if given.get("table") is None:
            return node
        if node.relation is not None:
            raise PonderaError("it has both a 'table' and a 'relation'. Remove one.")
        return replace(node, relation=table_of(model.family(node.name), given["table"]))
