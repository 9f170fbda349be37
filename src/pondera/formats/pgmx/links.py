"""`Links`, and the parents that only a potential names."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pondera.base.errors import ModelError
from pondera.formats.pgmx.context import Reading, Writing
from pondera.formats.pgmx.elements import Element, Fault, add, listed, located, unsupported
from pondera.model import Kind, Node, Role, rules
from pondera.model.graph import parents_first, reachable


class Links:
    """Each node's parents, with the element that first made each of them one."""

    def __init__(self, net: Element, reading: Reading) -> None:
        self._nodes = {node.name: node for node in reading.variables.values()}
        self._into: dict[str, dict[str, Element]] = {name: {} for name in self._nodes}
        for link in listed(net, "Links", "Link"):
            ends = [reading.node(end) for end in link.iterchildren("Variable")]
            _require_plain(link, ends)
            self.join(ends[:-1], ends[-1], link)

    def join(self, sources: Iterable[Node], target: Node, element: Element) -> None:
        for source in sources:
            if source.role is Role.UTILITY:
                with located(element):
                    rules.family_of(
                        replace(target, parents=(source.name,)), self._nodes, {}, Kind.DAN
                    )
            self._into[target.name].setdefault(source.name, element)

    def parents(self, node: Node, named: Sequence[Node] = ()) -> tuple[Node, ...]:
        """Return a node's parents, in its potential's order if that has `named` them all."""
        linked = self._into[node.name]
        return tuple(named if len(named) == len(linked) else map(self._nodes.__getitem__, linked))

    def known_at(self, decision: Node) -> set[str]:
        """Return the nodes that are observed or remembered when a decision is made."""
        above = reachable([decision.name], self._into.__getitem__)
        earlier = {name for name in above if self._nodes[name].role is Role.DECISION}
        return earlier.union(*(self._into[name] for name in (*earlier, decision.name)))

    def refuse_cycle(self) -> None:
        try:
            parents_first(self._into, self._into.__getitem__)
        except ModelError as error:
            for parent, element in self._into[error.node].items():
                if error.node in reachable([parent], self._into.__getitem__):
                    raise Fault(element, str(error)) from None
            raise


def _require_plain(link: Element, ends: Sequence[Node]) -> None:
    if len(ends) < 2:
        raise Fault(link, "a link needs two variables. Give the parent, and then the child.")
    between = f"from {ends[0].name!r} to {ends[-1].name!r}"
    if link.get("directed", "true").strip().lower() != "true":
        raise unsupported(link, f"the undirected link {between}", 'Make it directed="true".')
    for tag, what in (("Potential", "restriction"), ("RevelationCondition/*", "revelation")):
        if (found := link.find(tag)) is not None:
            advice = "Restate the problem as a symmetric influence diagram."
            raise unsupported(found, f"the {what} on the link {between}", advice)


def write_links(net: Element, writing: Writing) -> None:
    group = add(net, "Links")
    for link in writing.model.links:
        writing.refer(add(group, "Link", directed="true"), (link.source, link.target))
