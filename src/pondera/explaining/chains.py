"""The chains of reasoning: the nodes and links that lie between the findings and a hypothesis."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from pondera.base.errors import UnknownName, remedy
from pondera.base.text import unused
from pondera.explaining.paths import Paths
from pondera.lowering.observations import Observations
from pondera.model.chains import joined
from pondera.model.link import Link
from pondera.model.walks import reachable

_Graph: TypeAlias = Mapping[str, Sequence[str]]


class Chains:
    """`nodes` and `links` lie on a path from a finding to the hypothesis, as Elvira defines it.

    Such a path may pass through another finding that blocks it. `between` leaves those out.
    """

    def __init__(self, known: Observations, findings: Sequence[str], hypothesis: str) -> None:
        model, self._hypothesis = known.model, hypothesis
        parents = {node.name: _parents(known, node.name) for node in model}
        hard = {
            n for n in (*known.evidence, *known.do) if known.state(known.variable(n)) is not None
        }
        kept = _relevant(known, parents, hard, hypothesis)
        links = [
            link
            for link in model.links
            if {link.source, link.target} <= kept
            and (not link.is_directed or link.source in parents[link.target])
        ]
        marked = Paths(map(_ends, links), hypothesis).nodes_from(findings) | {hypothesis}
        self.nodes = tuple(name for name in model.nodes if name in marked)
        self.links = tuple(_ends(k) for k in links if {k.source, k.target} <= marked)
        # An arrow out of an observed node can start a chain, but never continue one.
        onward = (k for k in links if not (k.is_directed and k.source in hard))
        self._open = Paths(map(_ends, onward), hypothesis)
        self._starts = {name: [name] for name in findings}
        for source, target in self.links:
            if source in hard and source in self._starts:
                self._starts[source].append(target)
        self._joined = {frozenset(ends) for ends in self.links}
        self._rank = {name: at for at, name in enumerate(self.nodes)}

    def reaches(self, finding: str) -> bool:
        """Say whether the links let a finding bear on the hypothesis, given the others."""
        return finding in self._rank

    def is_direct(self, finding: str) -> bool:
        """Say whether a finding is on the hypothesis, or one link from it."""
        return finding == self._hypothesis or {finding, self._hypothesis} in self._joined

    def between(self, finding: str) -> tuple[str, ...]:
        """Return the other nodes on a finding's paths that no observed node blocks."""
        if finding not in self._starts:
            raise UnknownName(f"{finding!r} is not a finding. {remedy(finding, self._starts)}")
        found = self._open.nodes_from(self._starts[finding]) - {finding, self._hypothesis}
        return tuple(sorted(found, key=self._rank.__getitem__))


def _ends(link: Link) -> tuple[str, str]:
    return link.source, link.target


def _parents(known: Observations, name: str) -> Sequence[str]:
    """Setting a node cuts the arrows into it, unless its potentials also hold other members."""
    node = known.model[name]
    is_set = name in known.do or name in known.lowered.open_decisions
    return () if is_set and not node.neighbours else node.parents


def _relevant(known: Observations, parents: _Graph, hard: set[str], hypothesis: str) -> set[str]:
    """Return the ancestors of all that is known or asked that are not separated from it."""
    model, named = known.model, [*known.evidence, *known.do]
    above = reachable([hypothesis, *named], lambda n: (*parents[n], *model.neighbours(n)))
    above.update(named, [hypothesis])
    # A likelihood acts as an observed child does.
    signals = {unused(f"{name} seen", parents): [name] for name in named if name not in hard}
    up = {name: parents[name] for name in above} | signals
    down: dict[str, list[str]] = {name: [] for name in up}
    for name, own in up.items():
        for parent in own:
            down[parent].append(name)
    across = {name: model.neighbours(name) if name in above else () for name in up}
    steps = up.__getitem__, down.__getitem__, across.__getitem__
    return above & joined([hypothesis], hard | set(signals), *steps)
