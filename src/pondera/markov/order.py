"""What the links between slices say: which nodes come when, and which can matter."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from math import prod

from pondera.markov.unrolling import Unrolling
from pondera.model import Evidence
from pondera.model.graph import connected, parents_first, reachable

_FEW_VARIABLES = 4  # with states; for so few, a better order is not worth looking for


def latest_slices(unrolling: Unrolling, names: Collection[str]) -> dict[str, int]:
    """Return these instances and all above them, parents first, with the last slice each needs.

    That is -1 for one that needs none.
    """
    instances, needed = unrolling.instances, {*names, *reachable(names, unrolling.parents)}
    latest: dict[str, int] = {}
    for name in parents_first(filter(needed.__contains__, instances), unrolling.parents):
        _, _, time, _, parents = instances[name]
        latest[name] = max([-1 if time is None else time, *map(latest.__getitem__, parents)])
    return latest


def in_order(unrolling: Unrolling, early: Collection[str], wanted: Collection[str]) -> list[str]:
    """Return the order in which a cohort meets these instances, so that few are in play at once.

    In a slice the `early` ones come first, then those that let go of the slice before, then the
    `wanted` ones. Any other waits until one of these needs it.
    """
    latest = latest_slices(unrolling, {*early, *wanted})
    due = defaultdict[tuple[int, int], list[str]](list)
    for name, now in latest.items():
        if name in early:
            due[now, 0].append(name)
        elif any(0 <= latest[parent] < now for parent in unrolling.parents(name)):
            due[now, 1].append(name)
        elif name in wanted:
            due[now, 2].append(name)
    order = parents_first((name for key in sorted(due) for name in due[key]), unrolling.parents)
    with_states = sum(bool(nodes[min(nodes)].states) for nodes in unrolling.declared.values())
    return order if with_states <= _FEW_VARIABLES else _hastened(unrolling, order, latest)


def _hastened(unrolling: Unrolling, order: Sequence[str], latest: Mapping[str, int]) -> list[str]:
    """Bring a node forward, by a slice at most, as soon as that adds nothing to what is in play."""
    children = defaultdict[str, list[str]](list)
    for child in order:
        for parent in unrolling.parents(child):
            children[parent].append(child)
    unmet = {name: len(unrolling.parents(name)) for name in order}
    uses = {name: len(children[name]) for name in order}

    def size(name: str) -> int:
        return len(unrolling.instances[name].node.states) or 1

    def is_cheap(name: str) -> bool:
        freed = prod(size(parent) for parent in unrolling.parents(name) if uses[parent] == 1)
        return not uses[name] or freed >= max(2, size(name))

    met: dict[str, None] = {}
    ready: dict[str, None] = {}
    for due in order:
        name: str | None = None if due in met else due
        while name is not None:
            met[name] = None
            ready.pop(name, None)
            for parent in unrolling.parents(name):
                uses[parent] -= 1
            for child in children[name]:
                unmet[child] -= 1
                if not unmet[child] and latest[child] <= latest[due] + 1:
                    ready[child] = None
            name = next(filter(is_cheap, ready), None)
    return list(met)


def telling(
    unrolling: Unrolling, targets: Collection[str], known: Collection[str], evidence: Evidence
) -> set[str]:
    """Return the `known` instances that can tell anything of the targets, given the findings."""
    if not any(map(unrolling.parents, (*known, *evidence))):  # so only a path down can matter
        return reachable(targets, unrolling.parents).intersection(known)
    children = defaultdict[str, list[str]](list)
    for one in unrolling.instances.values():
        for parent in one.parents:
            children[parent].append(one.name)
    # A likelihood is a known child, under a name that no node has.
    echoes = {f"\0{name}": name for name, f in evidence.items() if isinstance(f, Mapping)}
    for echo, name in echoes.items():
        children[name].append(echo)

    def parents(name: str) -> tuple[str, ...]:
        return (echoes[name],) if name in echoes else unrolling.parents(name)

    given = {*known, *echoes, *evidence.keys() - echoes.values()}
    return connected(targets, given, parents, children.__getitem__).intersection(known)
