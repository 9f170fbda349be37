"""The rules that each node obeys in every model, finished or not."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from pondera.base.errors import ModelError, PonderaError, listing, remedy
from pondera.model.domain import Numeric
from pondera.model.kind import Kind
from pondera.model.names import checked_name, distinct_names, finite_number, whole_number
from pondera.model.node import Node, Role
from pondera.model.parameter import Draws
from pondera.model.relations.base import Family, Recipe
from pondera.model.relations.member import IN_COMPONENT, held_together, is_member, kept_by
from pondera.model.relations.temporal import SameAsPrevious
from pondera.model.statements import with_fitted_statements
from pondera.model.timing import Timing, require_plain_slice, split

MOST_POINTS = 100_000


class blaming:  # noqa: N801 (a class, as a generator would cost more than most checks)
    """Name the node in any error that does not name one yet."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, PonderaError) and not isinstance(error, ModelError):
            raise ModelError.at(self._name, str(error)) from None


def family_of(node: Node, nodes: Mapping[str, Node], draws: Draws, kind: Kind) -> Family:
    """Return the node with its parents, once its links are known to be allowed."""
    parents, numbers = [], []
    for parent in node.parents:
        if (above := nodes.get(parent)) is None:
            advice = remedy(parent, (name for name in nodes if name != node.name))
            raise ModelError.at(node.name, f"its parent {parent!r} does not exist. {advice}")
        parents.append(above)
        if above.role is Role.CHANCE:
            if not above.domain.states:
                numbers.append(parent)
        elif above.role is Role.UTILITY and node.role is not Role.UTILITY:
            raise ModelError.at(
                node.name,
                f"its parent {parent!r} is a utility, which can only feed other utilities. "
                "Remove the link.",
            )
    if kind is Kind.MID:
        _check_time_order(node)
    may_not_exist = kind is Kind.DAN and node.role is Role.CHANCE
    return Family(node, tuple(parents), draws, may_not_exist, frozenset(numbers))


def checked(
    node: Node,
    nodes: Mapping[str, Node],
    draws: Draws,
    criteria: Collection[str],
    kind: Kind,
    before: Draws | None = None,
) -> Node:
    """Return the node with its relation laid out for its family, or say what is wrong.

    `before` holds the values that `draws` replace, so that their change cannot pass as rounding.
    """
    checked_name(node.name, "a node")
    with blaming(node.name):
        distinct_names(node.parents, "parent")
        _check_domain(node, kind)
        _check_description(node, criteria)
        family = family_of(node, nodes, draws, kind)
        if node.conditions or node.always_observed:
            _check_asymmetry(family, kind)
        if node.neighbours or is_member(node):
            _check_member(node, nodes, kind)
        if node.statements:
            node = with_fitted_statements(node, nodes)
        if node.relation is None:
            return node
        if not isinstance(node.relation, Recipe):
            raise PonderaError("give numbers as its table, and a gate as its relation.")
        if isinstance(node.relation, SameAsPrevious) and kind is not Kind.MID:
            raise PonderaError("only a Markov model has slices. Make the model's kind 'mid'.")
        relation = node.relation.bound(family._replace(base=before) if before else family)
    return node if relation is node.relation else replace(node, relation=relation)


def require_finished(family: Family) -> None:
    node = family.node
    if node.relation is not None:
        node.relation.require_finished(family)
    elif node.role is not Role.DECISION:
        if family.is_numeric and not family.is_utility:
            raise family.error("it has no value yet. Give it a number, a function or a finding.")
        numbers = "utilities" if family.is_utility else "probabilities"
        raise family.error(f"it has no {numbers} yet. Give it a table.")


def require_moves_counted(timing: Timing, nodes: Iterable[Node]) -> None:
    """Refuse to count a cohort by the start of its cycles if it has rewards for moves.

    Such a reward lies in the slice of arrival, and the last slice would not be counted.
    """
    if timing.built_for is None or timing.counting != "start":
        return
    for node in (node for node in nodes if node.role is Role.UTILITY):
        slices = set(map(split, node.parents))
        if any((variable, 1) in slices for variable, time in slices if time == 0):
            raise PonderaError(
                f"counting by 'start' would drop {split(node.name)[0]!r} for the moves of the "
                "last cycle. Count by 'end', or give a weight for each slice."
            )


def require_may_be_member(node: Node, kind: Kind) -> None:
    if kind not in (Kind.CHAIN_GRAPH, Kind.BAYESIAN_NETWORK, Kind.INFLUENCE_DIAGRAM):
        cause = f"a model of the kind {kind.value!r} has no undirected links or potentials."
        raise ModelError.at(node.name, f"{cause} Use the kind 'chain-graph'.")
    if node.role is not Role.CHANCE or not node.states:
        cause = "only a chance node with states has undirected links or potentials. Use an arrow."
        raise ModelError.at(node.name, cause)


def _check_member(node: Node, nodes: Mapping[str, Node], kind: Kind) -> None:
    require_may_be_member(node, kind)
    if not is_member(node):
        raise PonderaError(f"{IN_COMPONENT}. Use set_potential, or remove its undirected links.")
    for other in node.neighbours:
        if other == node.name or other not in nodes or node.name not in nodes[other].neighbours:
            raise PonderaError(f"its neighbour {other!r} must be another node, and name it too.")
    for potential in kept_by(node):
        axes = tuple([nodes[name].axis for name in held_together(potential, nodes)])
        if axes != potential.table.axes or potential.keeper != node.name:
            raise potential.error("does not fit their states and links. Use add_potential.")


def check_position(position: object) -> None:
    if position is not None:
        if not isinstance(position, tuple) or len(position) != 2:
            raise PonderaError(f"its position must be (x, y), not {position!r}.")
        for coordinate in position:
            finite_number(coordinate, "each coordinate")


def _check_domain(node: Node, kind: Kind) -> None:
    if kind is Kind.MID:
        require_plain_slice(node.name)
    is_numeric = isinstance(node.domain, Numeric)
    if is_numeric and node.role is Role.CHANCE:
        if kind is Kind.DAN:
            raise PonderaError("a decision analysis network has no continuous nodes. Give it bins.")
        if kind is Kind.CHAIN_GRAPH:
            raise PonderaError("a chain graph has no continuous nodes. Give it bins.")
    elif is_numeric != (node.role is Role.UTILITY):
        raise PonderaError("a utility is a number, and a decision has states.")


def _check_time_order(node: Node) -> None:
    if (time := split(node.name)[1]) is not None:
        for parent in node.parents:
            if (split(parent)[1] or 0) > time:
                cause = f"its parent {parent!r} lies in a later slice. Remove or reverse the link."
                raise ModelError.at(node.name, cause)


def _check_description(node: Node, criteria: Collection[str]) -> None:
    if node.criterion is not None:
        if node.role is not Role.UTILITY:
            raise PonderaError("only a utility has a criterion.")
        if node.criterion not in criteria:
            advice = remedy(node.criterion, criteria) if criteria else "Add it to the model first."
            raise PonderaError(f"there is no criterion {node.criterion!r}. {advice}")
    check_position(node.position)
    if node.precision is not None:
        finite_number(node.precision, "its precision")
    if node.points is not None and whole_number(node.points, "its points", 1) > MOST_POINTS:
        raise PonderaError(f"it can take at most {MOST_POINTS:,} points in an interval.")
    for text in node.comment, node.title, node.purpose, node.unit:
        if not isinstance(text, str):
            raise PonderaError("its comment, title, purpose and unit must be text.")
    if node.relevance is not None:
        finite_number(node.relevance, "its relevance")
    if node.high not in ("first", "last"):
        raise PonderaError(f"its high state is the 'first' or the 'last', not {node.high!r}.")


def _check_asymmetry(family: Family, kind: Kind) -> None:
    node, parents = family.node, {parent.name: parent for parent in family.parents}
    if kind is not Kind.DAN:
        raise PonderaError(
            "only a decision analysis network has restrictions, revelations and nodes that are "
            "always observed. Remove them, or make the model's kind 'dan'."
        )
    is_revealed = node.always_observed or any(link.reveals for link in node.conditions)
    if is_revealed and node.role is not Role.CHANCE:
        raise PonderaError("only a chance node can be revealed or always observed.")
    if node.conditions and family.is_utility:
        raise PonderaError("a utility has no states to restrict. Restrict one of its parents.")
    sources = [link.source for link in node.conditions]
    for link in node.conditions:
        if link.target != node.name or link.source not in parents or sources.count(link.source) > 1:
            raise PonderaError(
                f"a link that restricts or reveals must be one from {listing(parents)}."
            )
        for state in (*link.reveals, *dict(link.allows)):
            parents[link.source].index(state)
        for _, allowed in link.allows:
            for state in allowed:
                node.index(state)
