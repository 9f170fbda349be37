"""The sign of the covariance between some findings and a node, from the signs of links alone.

Findings at the ends of their nodes' ranges are one monotone event, and a node rises with them just
if it covaries with that event. Every node that is no ancestor of what is already known is a
monotone function of its parents and of noise of its own, so Harris's inequality signs what each
common cause adds. The ancestors are tied together by what is known. They form a field, for which
the inequality of Fortuin, Kasteleyn and Ginibre (1971) does the same.

Unlike passing signs along trails, this stays right when there are several findings, when nodes
have more than two states, and inside undirected components.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, TypeAlias

from pondera.explaining.gaps import Sign, added, times
from pondera.explaining.paths import Paths
from pondera.explaining.responses import boundary
from pondera.explaining.signing import Signing
from pondera.model.walks import reachable

_Signs: TypeAlias = Mapping[str, Sign]
_Steps: TypeAlias = Callable[[str], Iterable[tuple[str, Sign]]]

# The NUL keeps these, and the keys of ties, apart from the names of nodes.
_FINDINGS, _ASKED = "\0findings", "\0asked"


class _Tie(NamedTuple):
    """One factor of the field. Without a `sign` for all its pairs, it is the table of `effect`."""

    members: tuple[str, ...]
    sign: Sign | None = None
    effect: str = ""


class Association:
    def __init__(self, signing: Signing, findings: _Signs, given: Mapping[str, str]) -> None:
        """`given` holds the state of each known node, or "" for a decision that is held."""
        model = signing.model
        self._signing, self._findings, self._given = signing, findings, given
        self._sources = defaultdict[str, list[str]](list)
        self._targets = defaultdict[str, list[str]](list)
        for (source, target), sign in signing.links.items():
            if sign != "0" and source not in given:
                self._sources[target].append(source)
                self._targets[source].append(target)
        with_links = {target for _, target in signing.links}
        above = reachable(given, lambda n: boundary(model, n) if n in with_links else ())
        self._field = above - given.keys()
        self._rank = {name: at for at, name in enumerate(model.topological_order())}
        self._ties = {f"\0{at}": tie for at, tie in enumerate(self._all_ties())}
        self._on_findings = self._upwards(findings, signing.upwards)

    def sign_of(self, name: str) -> Sign:
        on_node = self._upwards({name: "+"}, lambda *link: self._signing.links[link])
        if not self._ties and self._on_findings.keys().isdisjoint(on_node):
            return "0"
        forks = self._forks(name, on_node)
        noise = added(
            times(self._on_findings.get(n, "0"), on_node.get(n, "0")) for n in forks - self._field
        )
        if noise == "?" or self._field.isdisjoint(forks):
            return noise
        return added([noise, self._through_field(on_node, self._tied_to(self._field & forks))])

    def _upwards(self, starts: _Signs, sign_of: Callable[[str, str], Sign]) -> dict[str, Sign]:
        """Return the sign with which each node acts on `starts`, as far up as the field."""

        def steps(name: str) -> Iterator[tuple[str, Sign]]:
            sources = () if name in self._field else self._sources[name]
            return ((source, sign_of(source, name)) for source in sources)

        return _spread(starts, steps)

    def _forks(self, asked: str, on_node: _Signs) -> set[str]:
        """Return the nodes that reach the findings and `asked` by ways that share no node.

        Any other acts through one node alone, of whose noise it is then a part.
        """
        near = self._on_findings.keys() | on_node.keys()
        near |= self._tied_to(near & self._field)
        onward = {name: self._onward(name, near, asked) for name in near}
        gateways = {_FINDINGS: _FINDINGS, _ASKED: _ASKED}
        order, before = sorted(near, key=self._rank.__getitem__, reverse=True), None
        while gateways != before:
            before = dict(gateways)
            for name in (name for name in order if before.get(name) != name):
                if found := {gateways[n] for n in onward[name] if n in gateways} - {name}:
                    gateways[name] = found.pop() if len(found) == 1 else name
        return {name for name in near if gateways.get(name) == name}

    def _onward(self, name: str, near: set[str], asked: str) -> list[str]:
        below = [n for n in self._targets[name] if n in near and n not in self._field]
        ends = [_FINDINGS] * (name in self._findings) + [_ASKED] * (name == asked)
        return [*below, *ends, *self._partners[name]]

    def _tied_to(self, names: set[str]) -> set[str]:
        return names | reachable(names, self._partners.__getitem__)

    def _through_field(self, on_node: _Signs, field: set[str]) -> Sign:
        """Sum the signs of the paths through the field, from the findings to a node."""
        ties = {key: tie for key, tie in self._ties.items() if tie.members[0] in field}
        ends = [(_FINDINGS, n, sign) for n, sign in self._on_findings.items() if n in field]
        ends += [(_ASKED, n, sign) for n, sign in on_node.items() if n in field]
        held = ((key, member) for key, tie in ties.items() for member in tie.members)
        between = Paths([*held, *(edge[:2] for edge in ends)], _FINDINGS).nodes_from([_ASKED])
        edges = [edge for edge in ends if edge[1] in between]
        edges += [e for key in ties.keys() & between for e in self._edges(ties[key], between)]
        onward = defaultdict[str, list[tuple[str, Sign]]](list)
        for one, other, sign in edges:
            onward[one].append((other, sign))
            onward[other].append((one, sign))
        return _spread({_FINDINGS: "+"}, onward.__getitem__).get(_ASKED, "0")

    def _edges(self, tie: _Tie, between: set[str]) -> Iterator[tuple[str, str, Sign]]:
        members = [name for name in tie.members if name in between]
        others = len(members) - 2, len(tie.members) - len(members)
        for one, other in combinations(members, 2):
            if tie.sign:
                sign = tie.sign
            elif tie.effect in self._given:
                state = self._given[tie.effect]
                sign = self._signing.between_causes((one, other), tie.effect, state, others=others)
            else:  # an effect that is itself uncertain can tie its causes either way
                sign = self._signing.against(one, other) if other == tie.effect else "?"
            yield one, other, sign

    def _all_ties(self) -> Iterator[_Tie]:
        for members in self._signing.model.components:
            if members[0] in self._field or members[0] in self._given:
                ties = self._in_component(members) if members[1:] else [self._family(members[0])]
                yield from (tie for tie in ties if len(tie.members) > 1)

    def _family(self, name: str) -> _Tie:
        return _Tie((*self._sources[name], *[name] * (name in self._field)), effect=name)

    def _in_component(self, members: tuple[str, ...]) -> Iterator[_Tie]:
        links = [(source, name) for name in members for source in self._sources[name]]
        parents = dict.fromkeys(source for source, _ in links if source not in members)
        yield _Tie(tuple(parents), "?")  # by the normaliser
        for link in links:
            if link[1] in self._field:
                yield _Tie(link, self._signing.against(*link))

    @cached_property
    def _partners(self) -> Mapping[str, set[str]]:
        partners = defaultdict[str, set[str]](set)
        for tie in self._ties.values():
            for name in tie.members:
                partners[name].update(other for other in tie.members if other != name)
        return partners


def _spread(starts: _Signs, steps: _Steps) -> dict[str, Sign]:
    """Return for each vertex the sum of the signs of all walks to it, unless that is "0"."""
    signs, waiting = dict(starts), list(starts)
    while waiting:
        name = waiting.pop()
        for other, step in steps(name):
            old = signs.get(other, "0")
            if (new := added([old, times(signs[name], step)])) != old:
                signs[other] = new
                waiting.append(other)
    return signs
