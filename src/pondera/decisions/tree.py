"""The decision tree that a model stands for. Each branch is worked out when it is looked at."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from pondera.base import text
from pondera.base.errors import PonderaError, TooLarge, UnknownName, remedy
from pondera.base.result import Result
from pondera.decisions.moves import Move, Position, Turn
from pondera.decisions.strategy import Strategy

_MOST_ROWS_SHOWN, _MOST_ROWS = 200, 200_000


class Branch:
    """A state that is observed or an option that is taken, and the tree beyond it.

    `node` and `state` are None at the root. `probability` is None for an option.
    """

    def __init__(self, walk: "_Walk", position: Position, move: Move | None = None) -> None:
        self._walk, self._position = walk, position
        node = None if move is None else walk.strategy.problem.lowered.nodes[move.variable]
        self.node = node and node.name
        self.state = None if node is None or move is None else node.states[move.state]
        self.probability = move and move.probability
        self.is_chosen = False  # an option that the strategy takes here
        self.is_optimal = False  # that one, or an option that ties with it

    @property
    def is_possible(self) -> bool:
        return self.probability != 0

    @cached_property
    def value(self) -> float | None:
        """The expected total utility if the strategy is followed from here; None if impossible."""
        return float(self._walk.strategy.objective.net(self._values)) if self.is_possible else None

    @property
    def kind(self) -> str:
        """What comes next: "decision", "chance", or "leaf" if nothing does."""
        if not self.branches:
            return "leaf"
        return "decision" if self.branches[0].probability is None else "chance"

    @cached_property
    def branches(self) -> list["Branch"]:
        turn = self._walk.turn(self._position) if self.is_possible else None
        branches = [Branch(self._walk, move.position, move) for move in turn.moves] if turn else []
        if turn and turn.chosen is not None:
            values = np.stack([branch._values for branch in branches], axis=1)
            ties = self._walk.strategy.objective.ties(values)
            for at, branch in enumerate(branches):
                branch.is_chosen = at == turn.chosen
                # In a LIMID the tree knows more than the decision does, and may know better.
                branch.is_optimal = branch.is_chosen or bool(ties[at] and ties[turn.chosen])
        return branches

    def __getitem__(self, label: str) -> "Branch":
        """Return the next branch by its state, or by "node = state" where nodes differ."""
        found = [branch for branch in self.branches if label in (branch.state, branch.label)]
        if len(found) != 1:
            advice = remedy(label, [branch.label for branch in self.branches])
            raise UnknownName(f"{label!r} does not name one branch. {advice}")
        return found[0]

    @property
    def label(self) -> str:
        return "start" if self.node is None else f"{self.node} = {self.state}"

    @property
    def standing(self) -> str:
        """The word for an option: "best" if it is taken, "tie" if it is as good, or else none."""
        return "best" if self.is_chosen else "tie" if self.is_optimal else ""

    def __repr__(self) -> str:
        return f"<{self.label}: {'impossible' if self.value is None else text.amount(self.value)}>"

    @cached_property
    def _values(self) -> Any:
        return self._walk.strategy.values(self._position)


class _Walk:
    """The strategy's turns, and after the last decision the chance nodes that utilities need."""

    def __init__(self, strategy: Strategy) -> None:
        self.strategy, lowered = strategy, strategy.problem.lowered
        above = lowered.ancestors({v for term in strategy.problem.terms for v in term.scope})
        self._rest = [v for v in lowered.own if v in above and v < len(lowered.nodes)]

    def turn(self, position: Position) -> Turn | None:
        problem = self.strategy.problem
        while True:
            turn = self.strategy.turn(position, everything=True)
            if turn is None:
                variable = next((v for v in self._rest if v not in position.known), None)
                if variable is None:
                    return None
                turn = position.observing(variable, problem.known)
            last = turn.moves[-1]
            node = problem.lowered.nodes[last.variable]
            if turn.chosen is not None or last.state < len(problem.model[node.name].states):
                return turn
            if any(move.probability for move in turn.moves[:-1]):
                return turn if last.probability else Turn(turn.moves[:-1])
            position = last.position  # the node does not exist here


@dataclass(frozen=True, repr=False, eq=False)
class DecisionTree(Result):
    """A tree, and how much of it is shown: `fold` closes worse options and hides the impossible."""

    root: Branch
    fold: bool
    depth: int | None

    @property
    def strategy(self) -> Strategy:
        return self.root._walk.strategy

    def shown(self, branch: Branch, level: int) -> list[Branch]:
        """Return the branches to show beyond one that is `level` from the root."""
        is_worse = branch.node is not None and branch.probability is None and not branch.is_chosen
        if (self.fold and is_worse) or (self.depth is not None and level >= self.depth):
            return []
        return [later for later in branch.branches if later.is_possible or not self.fold]

    def is_folded(self, branch: Branch, level: int) -> bool:
        return not self.shown(branch, level) and branch.kind != "leaf"

    def walk(self) -> Iterator[tuple[int, Branch]]:
        """Yield each branch that is shown, depth first, with its distance from the root."""
        stack = [(0, self.root)]
        while stack:
            level, branch = stack.pop()
            yield level, branch
            stack += [(level + 1, later) for later in reversed(self.shown(branch, level))]

    def to_columns(self) -> dict[str, list[Any]]:
        rows = list(islice(self.walk(), _MOST_ROWS + 1))
        if len(rows) > _MOST_ROWS:
            raise TooLarge(f"the tree has over {_MOST_ROWS:,} branches. Fold it, or give a depth.")
        fields = ("node", "state", "probability", "value", "is_chosen", "is_optimal", "kind")
        return {
            "level": [level for level, _ in rows],
            **{field: [getattr(branch, field) for _, branch in rows] for field in fields},
        }

    def to_dict(self) -> dict[str, Any]:
        columns = self.to_columns()
        rows = zip(*columns.values(), strict=True)
        return {"branches": [dict(zip(columns, row, strict=True)) for row in rows]}

    def __str__(self) -> str:
        shown = list(islice(self.walk(), _MOST_ROWS_SHOWN + 1))
        rows = [self._row(level, branch) for level, branch in shown[:_MOST_ROWS_SHOWN]]
        table = text.columns([["", "probability", "value", ""], *rows], "<>><")
        return table + "\n... and more. Fold it, or give a depth." * (len(shown) > len(rows))

    def _row(self, level: int, branch: Branch) -> list[str]:
        return [
            "  " * level + branch.label + " ..." * self.is_folded(branch, level),
            "" if branch.probability is None else text.probability(branch.probability),
            "impossible" if branch.value is None else text.amount(branch.value),
            branch.standing,
        ]


def decision_tree(strategy: Strategy, fold: bool, depth: int | None) -> DecisionTree:
    if depth is not None and (not isinstance(depth, int) or depth < 0):
        raise PonderaError(f"the depth must be a whole number, 0 or more, not {depth!r}.")
    return DecisionTree(Branch(_Walk(strategy), strategy.start), fold, depth)
