"""Which names of one model stand for which in another.

A name that went and one that came are paired only if nothing else is as alike. Whatever else
differs between them is still reported, so a wrong pair hides no change.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from pondera.base.errors import PonderaError
from pondera.model import Kind, Model, Node
from pondera.model.relations.table import Table
from pondera.model.timing import in_slice, split

_Traits = Mapping[str, Sequence[Hashable]]  # by name, from the most telling. None tells nothing.


class Rename(NamedTuple):
    what: str
    old: str
    new: str


def renamed_like(a: Model, b: Model) -> tuple[Model, list[Rename]]:
    """Return `a` under the names that `b` has for the same things, and the names that changed."""
    a = a.copy()
    found = _settled("node", a, b, _node_traits, _rename_node)
    found += _renamed_states(a, b)
    found += _settled("parameter", a, b, _parameter_traits, Model.rename_parameter)
    found += _settled("criterion", a, b, _criterion_traits, Model.rename_criterion)
    return a, found


def _settled(
    what: str,
    a: Model,
    b: Model,
    traits: Callable[[Model, Model], _Traits],
    rename: Callable[[Model, str, str], None],
) -> list[Rename]:
    """Rename in rounds, since each pair may tell its neighbours apart."""
    found: list[Rename] = []
    while True:
        count = len(found)
        for old, new in _pairs(traits(a, b), traits(b, a)):
            with suppress(PonderaError):  # it is then a removal and an addition
                rename(a, old, new)
                found.append(Rename(what, old, new))
        if len(found) == count:
            return found


def _pairs(gone: _Traits, come: _Traits) -> list[tuple[str, str]]:
    for level in range(max(map(len, gone.values()), default=0)):
        alike = defaultdict[Hashable, tuple[list[str], list[str]]](lambda: ([], []))
        for side, names in enumerate((gone, come)):
            for name, traits in names.items():
                alike[traits[level]][side].append(name)
        alike.pop(None, None)
        groups = [(old, new) for old, new in alike.values() if len(old) == len(new)]
        sure = [(old[0], new[0]) for old, new in groups if len(old) == 1]
        if groups and (sure or not level):  # those that are alike in everything go by their order
            return sure or [pair for group in groups for pair in zip(*group, strict=True)]
    return []


def _variables(model: Model) -> dict[str, Node]:
    """Return the latest slice of each, which has the most links."""
    if model.kind is not Kind.MID:
        return {node.name: node for node in model}
    return {split(n.name)[0]: n for n in sorted(model, key=lambda n: split(n.name)[1] or 0)}


def _node_traits(model: Model, other: Model) -> _Traits:
    def seen(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(sorted(name if name in other else "" for name in names))

    traits, shared = {}, _variables(other)
    for name, node in _variables(model).items():
        if name not in shared:
            place = node.role, seen(node.parents), seen(model.children(node.name))
            numbers = _numbers(node)
            traits[name] = [
                (place, node.states, numbers, node.position),
                (place, node.states, numbers),
                numbers and (place, numbers),
                (place, node.states) if node.parents or place[2] else None,
                node.position and (node.role, node.states, node.position),
            ]
    return traits


def _numbers(node: Node) -> Hashable:
    table = node.relation
    return tuple(table.cells().ravel().tolist()) if isinstance(table, Table) else None


def _rename_node(model: Model, old: str, new: str) -> None:
    name = old if old in model else _variables(model)[old].name
    model.rename_node(name, new if name == old else in_slice(new, split(name)[1]))


def _renamed_states(a: Model, b: Model) -> Iterator[Rename]:
    for variable, node in _variables(a).items():
        if node.name in b and node.states != b[node.name].states:
            for old, new in _replaced(node.states, b[node.name].states):
                with suppress(PonderaError):
                    a.rename_state(node.name, old, new)
                    yield Rename(f"state of {variable}", old, new)


def _replaced(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield the states that stand where as many others stood."""
    for _, start, stop, other_start, other_stop in SequenceMatcher(None, old, new).get_opcodes():
        if stop - start == other_stop - other_start:
            pairs = zip(old[start:stop], new[other_start:other_stop], strict=True)
            yield from ((went, came) for went, came in pairs if went not in new and came not in old)


def _parameter_traits(model: Model, other: Model) -> _Traits:
    users = defaultdict[str, set[str]](set)
    for node in model:
        for name in node.relation.parameters if node.relation else ():
            users[name].add(node.name)
    return {
        name: [
            (frozenset(users[name]), replace(one, name="unnamed")),
            (frozenset(users[name]), one.value),
            (frozenset(users[name]), one.as_draw.shape) if users[name] else None,
        ]
        for name, one in model.parameters.items()
        if name not in other.parameters
    }


def _criterion_traits(model: Model, other: Model) -> _Traits:
    own = (one for name, one in model.criteria.items() if name not in other.criteria)
    return {one.name: [(one.side, one.unit), one.side] for one in own}
