"""Questions that the links alone answer."""

from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import TypeVar

from pondera.base.errors import UnknownName, remedy
from pondera.model.chains import chain_order, components_of, joined
from pondera.model.findings import Evidence, with_likelihoods
from pondera.model.link import Link
from pondera.model.names import as_names
from pondera.model.node import Node
from pondera.model.walks import connected, leads_to, parents_first, reachable

__all__ = ["Graph", "connected", "parents_first", "reachable"]

_Value = TypeVar("_Value")


class Graph:
    """Nodes by name, in the order in which they were added, and the links between them."""

    def __init__(self) -> None:
        self._nodes: dict[str, Node] = {}
        self._children: dict[str, dict[str, None]] = {}

    @property
    def nodes(self) -> Mapping[str, Node]:
        return MappingProxyType(self._nodes)

    @property
    def links(self) -> tuple[Link, ...]:
        """The arrows, and then each undirected link once, from its earlier end."""
        arrows = [node.link_from(parent) for node in self for parent in node.parents]
        rank = {node.name: at for at, node in enumerate(self) if node.neighbours}
        pairs = ((a, b) for a in rank for b in self.neighbours(a) if rank[a] < rank[b])
        lines = (Link(a, b, is_directed=False, sign=self._sign_between(a, b)) for a, b in pairs)
        return (*arrows, *lines)

    @property
    def components(self) -> tuple[tuple[str, ...], ...]:
        """The groups of nodes that undirected links join. A node without any stands alone."""
        return tuple(components_of(self._nodes))

    def __getitem__(self, name: str) -> Node:
        try:
            return self._nodes[name]
        except (KeyError, TypeError):
            raise UnknownName(f"there is no node {name!r}. {self._missing(name)}") from None

    def _missing(self, name: object) -> str:
        return remedy(name, self._nodes)

    def __contains__(self, name: object) -> bool:
        return name in self._nodes

    def __iter__(self) -> Iterator[Node]:
        return iter(self._nodes.values())

    def __len__(self) -> int:
        return len(self._nodes)

    def parents(self, name: str) -> tuple[str, ...]:
        return self[name].parents

    def children(self, name: str) -> tuple[str, ...]:
        return tuple(self._children[self[name].name])

    def neighbours(self, name: str) -> tuple[str, ...]:
        """Return the other ends of a node's undirected links, by name."""
        return tuple(sorted(self[name].neighbours))

    def component(self, name: str) -> tuple[str, ...]:
        """Return a node and all that undirected links join to it, in the model's order."""
        members = self._with_neighbours([name])
        return tuple(other for other in self._nodes if other in members)

    def ancestors(self, *names: str) -> set[str]:
        """Return the nodes from which a path leads to any of these, never against an arrow.

        A node with an undirected link is thus among its own ancestors and descendants.
        """
        return reachable(names, lambda name: (*self[name].parents, *self[name].neighbours))

    def descendants(self, *names: str) -> set[str]:
        """Return the nodes to which a path leads from any of these, never against an arrow."""
        return reachable(names, lambda name: (*self[name].neighbours, *self._children[name]))

    def topological_order(self) -> list[str]:
        """Return the names in the model's order, but each after its component's parents."""
        if any(node.neighbours for node in self):
            return chain_order(self._nodes)
        return parents_first(self._nodes, self.parents)

    def markov_blanket(self, name: str) -> set[str]:
        """Return its parents, neighbours and children, and each child's component's parents."""
        children = self.children(name)
        spouses = map(self.parents, self._with_neighbours(children))
        return set(children).union(self.parents(name), self[name].neighbours, *spouses) - {name}

    def d_separated(
        self,
        first: str | Iterable[str],
        second: str | Iterable[str],
        given: str | Iterable[str] | Evidence = (),
    ) -> bool:
        """Say whether the links make two nodes, or sets of nodes, independent given others.

        `given` may be findings. A likelihood among them opens trails, and blocks none.
        """
        ours, theirs, known = (
            {self[name].name for name in as_names(names)} for names in (first, second, given)
        )
        weighed = with_likelihoods(given) if isinstance(given, Mapping) else set()
        known -= weighed
        reached = joined(ours - known, known, self.parents, self.children, self.neighbours, weighed)
        return reached.isdisjoint(theirs - known)

    def _sign_between(self, one: str, other: str) -> str | None:
        """Return the sign that an undirected link is stated to have, in either direction."""
        return self[other].sign_from(one) or self[one].sign_from(other)

    def _with_neighbours(self, names: Iterable[str]) -> set[str]:
        starts = set(names)
        return starts | reachable(starts, lambda name: self[name].neighbours)

    def _leads_to(self, name: str, others: set[str]) -> bool:
        """Say whether any of these is the node or a descendant. Some may not exist."""
        return leads_to(
            {name},
            {other for other in others if other in self._nodes},
            lambda name: (*self._nodes[name].neighbours, *self._children[name]),
            lambda name: (*self._nodes[name].neighbours, *self._nodes[name].parents),
        )

    def _rename_entries(self, old: str, new: str) -> None:
        """File a node under another name, in the same place. The caller replaces the nodes."""
        for parent in self._nodes[old].parents:
            self._children[parent] = _with_key(self._children[parent], old, new)
        self._children[new] = self._children.pop(old)
        self._nodes = _with_key(self._nodes, old, new)

    def _store(self, node: Node) -> None:
        """Add or replace a node, which the caller has checked."""
        name, children = node.name, self._children
        if before := self._nodes.get(name):
            for parent in set(before.parents).difference(node.parents):
                del children[parent][name]
        self._nodes[name] = node
        children.setdefault(name, {})
        for parent in node.parents:
            children.setdefault(parent, {})[name] = None


def _with_key(entries: dict[str, _Value], old: str, new: str) -> dict[str, _Value]:
    keys = list(entries)
    keys[keys.index(old)] = new
    return dict(zip(keys, entries.values(), strict=True))
