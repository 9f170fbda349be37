"""What the links between slices say: which nodes come when, and which can matter."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from pondera.markov.unrolling import Unrolling
from pondera.model import Evidence
from pondera.model.graph import connected, parents_first, reachable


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
    return parents_first((name for key in sorted(due) for name in due[key]), unrolling.parents)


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
