"""A model as GeNIe declares it: each variable once, with a definition for each order in time.

There, all slices of a variable share their ordinary parents, and a slice has the temporal parents
of all lower orders. So a definition may have more parents than its node, which then do nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from pondera.base.errors import PonderaError, listing
from pondera.formats.genie import notes
from pondera.formats.genie.formulas import weights
from pondera.formats.genie.slices import HIGHEST_ORDER
from pondera.formats.genie.variables import ANCHOR, PLATE, TERMINAL
from pondera.model import Kind, Model, Node, Role
from pondera.model.criterion import PLAIN
from pondera.model.graph import parents_first, reachable
from pondera.model.relations import Family, SameAsPrevious
from pondera.model.timing import in_slice, split

_Link: TypeAlias = tuple[str, int | None]  # a parent's variable, and how many slices back it is


class Definition(NamedTuple):
    """`parents` are the axes of its table, and `listed` the first nodes of those that it names."""

    family: Family
    parents: tuple[Node, ...]
    listed: tuple[str, ...]
    order: int = 0


class Declared(NamedTuple):
    """A variable's first node, its name, its place in time, and its definitions."""

    node: Node
    name: str
    time: str | None
    definitions: Sequence[Definition]


def declarations(model: Model) -> list[Declared]:
    """Return the variables with parents before their children."""
    if model.kind is Kind.MID:
        return _Plate(model).declarations()
    families = map(model.family, model.topological_order())
    return [Declared(f.node, f.node.name, None, [_as_it_is(f)]) for f in families]


def first_of(name: str) -> str:
    """Return the first node of a Markov model's variable."""
    variable, time = split(name)
    return name if time is None else in_slice(variable, 0)


def _as_it_is(family: Family) -> Definition:
    return Definition(family, family.parents, family.node.parents)


class _Plate:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._slices = defaultdict[str, dict[int, Node]](dict)
        for node in model:
            variable, time = split(node.name)
            if time is not None and not isinstance(node.relation, SameAsPrevious):
                self._slices[variable][time] = node
        self._timed = {node.name for node in model if split(node.name)[1] is not None}
        self._terminal = reachable(self._timed, model.children) - self._timed
        self._require_plain()
        one_offs = [node for node in model if node.name not in self._timed]
        self._times = {node.name: self._time_of(node) for node in one_offs}

    def declarations(self) -> list[Declared]:
        firsts = (node for node in self._model if not split(node.name)[1])
        made = {
            n.name: self._in_time(n) if n.name in self._timed else self._once(n) for n in firsts
        }
        return [made[name] for name in parents_first(made, lambda n: made[n].definitions[0].listed)]

    def _once(self, node: Node) -> Declared:
        definition = _as_it_is(self._model.family(node.name))
        listed = tuple(map(first_of, node.parents))
        return Declared(
            node, node.name, self._times[node.name], [definition._replace(listed=listed)]
        )

    def _time_of(self, node: Node) -> str | None:
        children = self._model.children(node.name)
        if node.name in self._terminal or (_was(node, TERMINAL) and not children):
            return TERMINAL
        later = (split(child) for child in children if child in self._timed)
        only_starts = all(time == 0 and 1 in self._slices[variable] for variable, time in later)
        return ANCHOR if _was(node, ANCHOR) and only_starts else None

    def _in_time(self, first: Node) -> Declared:
        variable = split(first.name)[0]
        slices = dict(sorted(self._slices[variable].items()))
        links = list(dict.fromkeys(link for node in slices.values() for link in _links(node)))
        orders = sorted({*slices, *(lag for _, lag in links if lag)})
        definitions, so_far = [], list[_Link]()
        for order in orders:
            new = [link for link in links if (link[1] or 0) == order]
            if order and not new:  # an order exists only through a link
                new.append((variable, order))
            so_far = [link for link in so_far if not self._is_anchor(link)] + new
            node = slices[max(time for time in slices if time <= order)]
            definitions.append(self._padded(node, so_far, new, order))
        time = TERMINAL if self._is_total(definitions) else PLATE
        return Declared(first, variable, time, definitions)

    def _is_anchor(self, link: _Link) -> bool:
        return link[1] is None and self._times[link[0]] == ANCHOR

    def _is_total(self, definitions: Sequence[Definition]) -> bool:
        family = definitions[0].family
        node, is_alone = family.node, len(definitions) == 1
        is_final = is_alone and _was(node, TERMINAL) and not self._model.children(node.name)
        sums_slices = node.parents and self._timed.issuperset(node.parents)
        return bool(is_final and sums_slices and is_combination(family) and weights(family))

    def _padded(self, node: Node, links: list[_Link], new: list[_Link], order: int) -> Definition:
        family, time = self._model.family(node.name), split(node.name)[1] or 0
        names = [in_slice(variable, None if lag is None else time - lag) for variable, lag in links]
        parents = [replace(self._first(x), name=n) for x, n in zip(links, names, strict=True)]
        has_table = not (_is_free(node) or is_combination(family))
        is_exact = len(links) == len(node.parents) and not (order and is_combination(family))
        if not (has_table or is_exact) or (has_table and not all(p.states for p in parents)):
            raise _refusal("the same links in every slice of such a node", [node.name])
        listed = tuple(self._first(link).name for link in new)
        return Definition(family, tuple(parents), listed, order)

    def _first(self, link: _Link) -> Node:
        return self._model[link[0]] if link[1] is None else self._slices[link[0]][0]

    def _require_plain(self) -> None:
        nodes = [node for node in self._model if not isinstance(node.relation, SameAsPrevious)]
        has_free = any(map(_is_free, nodes))
        faults: Mapping[str, Callable[[Node], bool]] = {
            "every variable in slice 0": lambda node: not self._starts_alike(node),
            f"no orders above {HIGHEST_ORDER}": lambda n: (split(n.name)[1] or 0) > HIGHEST_ORDER,
            "no numeric nodes": lambda node: node.is_number,
            "no clocks or hazards": lambda node: bool(node.relation and node.relation.is_timed),
            "no imposed policies beside free decisions": lambda node: has_free and node.is_imposed,
            "only utilities that count in full in every slice": self._is_weighted,
            "one-offs only before the first slice or after the last": self._is_midway,
        }
        for has, is_at_fault in faults.items():
            if names := [node.name for node in nodes if is_at_fault(node)]:
                raise _refusal(has, names)
        if names := [name for name in self._timed if 0 not in self._slices[split(name)[0]]]:
            raise _refusal("every variable in slice 0", sorted(names))

    def _starts_alike(self, node: Node) -> bool:
        if node.name not in self._timed:
            return True
        first = self._slices[split(node.name)[0]].get(0)
        return first is not None and _sort_of(first) == _sort_of(node)

    def _is_weighted(self, node: Node) -> bool:
        if node.role is not Role.UTILITY or node.name not in self._timed:
            return False
        criterion = self._model.criterion_of(node.name) or PLAIN
        return bool(criterion.discount or (self._model.timing.weights() != 1).any())

    def _is_midway(self, node: Node) -> bool:
        if node.name not in self._terminal:
            return False
        sources = [self._model[parent] for parent in node.parents if parent in self._timed]
        last = self._model.timing.horizon
        is_early = any(split(p.name)[1] != last or p.role is Role.UTILITY for p in sources)
        return is_early or not self._timed.isdisjoint(self._model.children(node.name))


def is_combination(family: Family) -> bool:
    """Say whether a node is a utility that is made of others, and so has no table."""
    is_empty_sum = family.is_utility and not family.parents and weights(family) == []
    return is_empty_sum or any(parent.role is Role.UTILITY for parent in family.parents)


def _links(node: Node) -> Iterator[_Link]:
    time = split(node.name)[1] or 0
    return ((v, None if then is None else time - then) for v, then in map(split, node.parents))


def _sort_of(node: Node) -> tuple[object, ...]:
    return node.role, node.states, node.is_imposed


def _is_free(node: Node) -> bool:
    return node.role is Role.DECISION and node.relation is None


def _was(node: Node, time: str) -> bool:
    return (notes.THEIRS + notes.DYNAMIC, time) in node.properties


def _refusal(has: str, names: Sequence[str]) -> PonderaError:
    return PonderaError(
        f"a dynamic network in GeNIe has {has}, so it cannot hold {listing(names)}. "
        "Save it as .toml, or save its expand()."
    )
