"""A decision tree in its usual form: squares decide, circles are chance, triangles are ends."""

from collections.abc import Iterator

from pondera.base.errors import TooLarge
from pondera.base.text import amount, probability
from pondera.decisions.conditions import conditions
from pondera.decisions.tree import Branch, DecisionTree
from pondera.views.frame import SAMPLE_LINE, Drawing
from pondera.views.layout import Size
from pondera.views.lettering import told_apart, width
from pondera.views.shapes import circle, path, placed, rect, text
from pondera.views.style import SMALL_SIZE, Theme
from pondera.views.twigs import MOST_TWIGS, Tip, Twig, tree_drawing

_SIDE, _LABEL_ROOM = 14.0, 150.0
_SHAPES = {
    "decision": rect("pd-shape", -0.5j * _SIDE, Size(_SIDE, _SIDE), 1),
    "chance": circle("pd-shape", _SIDE / 2, _SIDE / 2),
    "leaf": path("pd-shape", f"M0 0L{_SIDE - 1:g} -7V7Z"),
}
_DOTS = "".join(circle("pd-pupil", _SIDE + x, 1.3) for x in (7, 12, 17))


def decision_tree_drawing(tree: DecisionTree, theme: Theme) -> Drawing:
    if (depth := depth_that_fits(tree, MOST_TWIGS)) is not None:
        raise TooLarge(
            f"the tree has over {MOST_TWIGS:,} branches, too many to draw. "
            f"{'Give' if tree.fold else 'Fold it, or give'} a depth of at most {depth}."
        )
    twigs = list(_twigs(tree))
    key = {"best option": placed(SAMPLE_LINE, 0, "pd-best")}
    if any("folded" in twig.kinds for twig in twigs):
        key["folded"] = placed(_SHAPES["chance"] + _DOTS, 4, "pd-chance")
    return tree_drawing("Decision tree", twigs, premises_of(tree), key, theme)


def premises_of(tree: DecisionTree) -> list[str]:
    wtp = tree.strategy.objective.wtp
    price = [] if wtp is None else [f"Net benefit at a willingness to pay of {amount(wtp)}"]
    return [*price, *conditions(tree.strategy.problem)]


def depth_that_fits(tree: DecisionTree, most: int) -> int | None:
    """Return the greatest depth that shows no more than `most` branches, or None if all fit."""
    level, layer, count = 0, [tree.root], 1
    while layer:
        following: list[Branch] = []
        for branch in layer:
            following += tree.shown(branch, level)
            if count + len(following) > most:
                return level
        level, layer, count = level + 1, following, count + len(following)
    return None


def _twigs(tree: DecisionTree) -> Iterator[Twig]:
    labels: dict[Branch, str] = {}
    for level, branch in tree.walk():
        labels |= _labels(tree.shown(branch, level))
        is_folded = tree.is_folded(branch, level)
        states = {
            "best": branch.is_optimal,
            "folded": is_folded,
            "impossible": branch.value is None,
        }
        yield Twig(
            level,
            _tip(branch, is_folded),
            [labels[branch]] if level else [],
            note_on(branch),
            "" if branch.value is None or branch.kind == "leaf" else amount(branch.value),
            [kind for kind, holds in states.items() if holds],
            branch.label,
        )


def _labels(fork: list[Branch]) -> dict[Branch, str]:
    """Name the node on every branch, since one fork of a DAN may offer several decisions."""
    nodes = _shortened([str(branch.node) for branch in fork])
    states = _shortened([str(branch.state) for branch in fork])
    return {b: f"{nodes[str(b.node)]} = {states[str(b.state)]}" for b in fork}


def _shortened(names: list[str]) -> dict[str, str]:
    distinct = list(dict.fromkeys(names))
    return dict(zip(distinct, told_apart(distinct, _LABEL_ROOM, SMALL_SIZE), strict=True))


def note_on(branch: Branch) -> str:
    if branch.probability is None:
        return branch.standing
    return probability(branch.probability) if branch.is_possible else "impossible"


def _tip(branch: Branch, is_folded: bool) -> Tip:
    if branch.value is None:
        return Tip("end", "", Size(0, _SIDE))
    if branch.kind != "leaf":
        shape = _SHAPES[branch.kind] + _DOTS * is_folded
        return Tip(branch.kind, shape, Size(_SIDE + 19 * is_folded, _SIDE))
    figure, start = amount(branch.value), _SIDE + 5
    svg = _SHAPES["leaf"] + text(figure, start + 4j, "pd-value")
    return Tip("utility", svg, Size(start + width(figure, SMALL_SIZE, bold=True), _SIDE))
