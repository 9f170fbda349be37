"""A fused network, and where its sources disagree."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pondera.base import text
from pondera.base.errors import assignments
from pondera.base.result import Result
from pondera.base.text import counted
from pondera.base.tidy import as_columns
from pondera.fusion import wording
from pondera.fusion.gaps import Disagreement, Gap
from pondera.fusion.pooling import Pooling
from pondera.fusion.structure import Fate, GraphRule, Vote
from pondera.model import Model

_MOST_SHOWN = 30
_FATES: tuple[Fate, ...] = ("turned", "dropped", "kept")  # as they are listed
_COLUMNS = ("node", "parent", "networks", "fate", "share", "distance", "given")


@dataclass(frozen=True, repr=False, eq=False)
class Fusion(Result):
    """The fused `model`, and a report. Networks go by their labels."""

    model: Model
    networks: Mapping[str, Model]
    weights: Mapping[str, float]  # which sum to 1
    graph: GraphRule
    pooling: Pooling
    links: tuple[Vote, ...]  # every link of any network
    disagreements: Mapping[str, Disagreement]  # by node, the largest first
    gaps: tuple[Gap, ...]

    @property
    def turned(self) -> list[tuple[str, str]]:
        """The links that would have closed a cycle, as they were before they were turned."""
        return [vote.arrow for vote in self.links if vote.fate == "turned"]

    @property
    def dropped(self) -> list[tuple[str, str]]:
        """The links that the graph rule left out."""
        return [vote.arrow for vote in self.links if vote.fate == "dropped"]

    @property
    def disputed(self) -> list[Vote]:
        """The links that some network lacks though it has both ends, or that were not kept."""
        disputed = (vote for vote in self.links if vote.is_disputed)
        return sorted(disputed, key=lambda vote: _FATES.index(vote.fate))

    @property
    def notes(self) -> list[str]:
        """What needs checking, which nodes a network lacks, and what was left behind."""
        used = {label: model for label, model in self.networks.items() if self.weights[label]}
        unused = [label for label in self.networks if label not in used]
        return [
            *filter(None, [wording.caution(self.gaps)]),
            *(f"{label!r} has no weight, and was left out." for label in unused),
            *wording.of_nodes(used, self.model),
            *(line for pair in used.items() for line in wording.of_losses(*pair)),
            *map(wording.of_gap, sorted(self.gaps, key=lambda gap: gap.cause == "abstained")),
        ]

    def summary(self) -> list[str]:
        weights = ", ".join(f"{share:.3g} for {label}" for label, share in self.weights.items())
        fates = Counter(vote.fate for vote in self.disputed)
        outcome = ", ".join(f"{fates[fate]:,} {fate}" for fate in _FATES if fates[fate])
        size = f"{counted(len(self.model), 'node')} and {counted(len(self.model.links), 'link')}"
        return [
            f"The {self.graph} of {len(self.networks)} networks, with {self.pooling} pooling, "
            f"has {size}.",
            f"Weights: {weights}.",
            f"Links in dispute: {outcome or 'none'}. "
            f"Nodes whose columns differ: {len(self.disagreements) or 'none'}.",
        ]

    def sentences(self) -> list[str]:
        links = map(wording.of_link, self.disputed)
        nodes = map(wording.of_disagreement, self.disagreements.values())
        return [*self.summary(), *links, *nodes, *self.notes]

    def sections(self) -> list[str]:
        """Return the first of the disputed links, of the distances and of the notes, as text."""
        return [*self._link_section(), *self._distance_section(), *self._note_section()]

    def to_dict(self) -> dict[str, Any]:
        return {
            "graph": self.graph,
            "pooling": self.pooling,
            "weights": dict(self.weights),
            "nodes": list(self.model.nodes),
            "links": [
                vote._asdict() | {"held_by": [*vote.held_by], "lacked_by": [*vote.lacked_by]}
                for vote in self.links
            ],
            "disagreements": [found._asdict() for found in self.disagreements.values()],
            "gaps": [gap._asdict() for gap in self.gaps],
            "notes": self.notes,
        }

    def to_columns(self) -> dict[str, list[Any]]:
        """Return a row for each node whose columns differ, and then one for each disputed link."""
        rows: list[tuple[Any, ...]] = [
            (d.node, None, ", ".join(d.columns), None, None, d.distance, assignments(d.given))
            for d in self.disagreements.values()
        ]
        rows += [
            (v.target, v.source, ", ".join(v.held_by), v.fate, v.share, None, None)
            for v in self.disputed
        ]
        return as_columns(_COLUMNS, rows)

    def __str__(self) -> str:
        return "\n\n".join(["\n".join(map(text.printable, self.summary())), *self.sections()])

    def _link_section(self) -> list[str]:
        disputed = self.disputed
        rows = [
            [f"{v.source} -> {v.target}", v.fate, ", ".join(v.held_by), ", ".join(v.lacked_by)]
            for v in disputed[:_MOST_SHOWN]
        ]
        table = text.columns([["link", "fate", "in", "not in"], *rows], "<<<<")
        return [table, *_rest(len(disputed), "link")] if rows else []

    def _distance_section(self) -> list[str]:
        rows = [
            [d.node, text.probability(d.distance), " and ".join(d.columns), assignments(d.given)]
            for d in islice(self.disagreements.values(), _MOST_SHOWN)
        ]
        table = text.columns([["node", "distance", "between", "given"], *rows], "<><<")
        return [table, *_rest(len(self.disagreements), "node")] if rows else []

    def _note_section(self) -> list[str]:
        notes = self.notes
        lines = "\n".join(map(text.printable, notes[:_MOST_SHOWN]))
        return [lines, *_rest(len(notes), "note")] if notes else []


def _rest(count: int, noun: str) -> list[str]:
    return [f"... and {counted(count - _MOST_SHOWN, f'more {noun}')}"] * (count > _MOST_SHOWN)
