"""A fused network, drawn with the links and the nodes about which its sources disagree."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pondera.base.text import probability
from pondera.fusion.result import Fusion
from pondera.fusion.structure import Arrow, Vote, closing_cycles, parents_by
from pondera.fusion.wording import of_link
from pondera.views.arrows import arrow, headless
from pondera.views.cards import Card
from pondera.views.frame import SAMPLE, Drawing, Frame
from pondera.views.layout import Layout, Pair
from pondera.views.links import link_group, route_of
from pondera.views.network import Arrangement, graph_drawing
from pondera.views.shapes import placed, tooltip
from pondera.views.style import Theme

_STYLES = {  # by the words in the key
    "agreed": "same",
    "kept, though some lack it": "second",
    "other direction in some": "turned",
    "dropped": "first",
}


def fusion_drawing(
    fusion: Fusion, arrangement: Arrangement = "stored", theme: Theme = "auto"
) -> Drawing:
    pairs = _by_pair(fusion)
    parents = parents_by(fusion.model.nodes, _layered(pairs.values()))
    cards = [_card(fusion, name, above) for name, above in parents.items()]

    def link_svg(layout: Layout, link: Pair) -> str:
        start, end = (cards[at].node.name for at in link)
        votes = pairs[frozenset((start, end))]
        source, target = votes[0].fused_arrow
        route = route_of(cards, layout, link if start == source else link[::-1])
        has_no_direction = votes[0].fate == "dropped" and len(votes) > 1
        shapes = tooltip(" ".join(map(of_link, votes)))
        shapes += headless(route) if has_no_direction else arrow(route)
        return link_group(["link", _STYLES[_verdict(votes)]], source, target, shapes)

    frame = Frame("Fusion of networks", 0j, fusion.summary()[:1], _key(pairs.values()))
    return graph_drawing(cards, link_svg, frame, arrangement, theme)


def _by_pair(fusion: Fusion) -> dict[frozenset[str], list[Vote]]:
    """Group the votes by the two nodes that they join, with dropped links after the others."""
    pairs: dict[frozenset[str], list[Vote]] = {}
    for vote in sorted(fusion.links, key=lambda vote: vote.fate == "dropped"):
        if vote.source in fusion.model and vote.target in fusion.model:
            pairs.setdefault(frozenset(vote.arrow), []).append(vote)
    return pairs


def _layered(pairs: Iterable[Sequence[Vote]]) -> list[Arrow]:
    """Layers allow no cycle, so a dropped link that would close one is laid out backwards."""
    arrows = [votes[0].fused_arrow for votes in pairs]
    closing = set(closing_cycles(arrows))
    return [(b, a) if (a, b) in closing else (a, b) for a, b in arrows]


def _card(fusion: Fusion, name: str, parents: tuple[str, ...]) -> Card:
    found = fusion.disagreements.get(name)
    lines = [f"distance {probability(found.distance, 3)}"] if found else []
    return Card(replace(fusion.model[name], parents=parents, relation=None), lines=lines)


def _verdict(votes: Sequence[Vote]) -> str:
    if votes[0].fate == "dropped":
        return "dropped"
    if votes[0].fate == "turned" or len(votes) > 1:
        return "other direction in some"
    return "kept, though some lack it" if votes[0].lacked_by else "agreed"


def _key(pairs: Iterable[Sequence[Vote]]) -> dict[str, str]:
    verdicts, sample = set(map(_verdict, pairs)), arrow([(0j, complex(SAMPLE))])
    shown = {words: style for words, style in _STYLES.items() if words in verdicts}
    return {words: placed(sample, 0j, f"pd-{style}") for words, style in shown.items()}
