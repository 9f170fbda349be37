"""A decision tree rolled back from its leaves, one fork at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from pondera.base import text
from pondera.base.errors import PonderaError, TooLarge
from pondera.base.tidy import as_columns
from pondera.decisions.solution import Solution
from pondera.decisions.tree import Branch, DecisionTree
from pondera.explaining.narrated import Narrated
from pondera.explaining.titles import Titles, titles_in
from pondera.model import Kind

MOST_BRANCHES = 300


class Fork(NamedTuple):
    path: str  # from the root
    node: str
    kind: str  # "chance" or "decision"
    calculation: str
    value: float
    choice: str | None


def rollback(solution: Solution) -> "Rollback":
    if solution.model.kind is Kind.LIMID:
        raise PonderaError(
            "a LIMID forgets what a tree would remember, so it is not solved by rolling back. "
            "Use explain_decision."
        )
    tree = solution.tree()
    if len(list(islice(tree.walk(), MOST_BRANCHES + 1))) > MOST_BRANCHES:
        raise TooLarge(
            f"a tree of over {MOST_BRANCHES} branches is too large to follow step by step. Impose "
            "some policies, or use explain_decision."
        )
    return Rollback(solution, tree, list(_forks(tree.root, [], Titles())))


def _forks(branch: Branch, path: Sequence[str], titles: Titles) -> Iterator[Fork]:
    """Yield each fork after all those beyond it."""
    later = {one: one.value for one in branch.branches if one.value is not None}
    for one in later:
        yield from _forks(one, [*path, f"{titles[str(one.node)]} = {one.state}"], titles)
    if not later or branch.value is None:
        return
    chosen = next((one for one in later if one.is_chosen), None)
    if chosen is None:
        sums = " + ".join(f"{one.probability:.6g} * {_operand(v)}" for one, v in later.items())
    else:
        sums = f"max({', '.join(map(text.amount, later.values()))})"
    node = titles[str((chosen or next(iter(later))).node)]
    choice = chosen.state if chosen else None
    yield Fork(", ".join(path), node, branch.kind, sums, branch.value, choice)


def _operand(value: float) -> str:
    return f"({text.amount(value)})" if value < 0 else text.amount(value)


@dataclass(frozen=True, repr=False, eq=False)
class Rollback(Narrated):
    """`forks` in the order in which they are worked out. `pondera.draw` draws the `tree`."""

    solution: Solution
    tree: DecisionTree
    forks: Sequence[Fork]

    @cached_property
    def _titled(self) -> list[Fork]:
        return list(_forks(self.tree.root, [], titles_in(self.solution.model)))

    def summary(self) -> list[str]:
        title = "Rolling back the tree: the mean at a chance node, the maximum at a decision"
        return [title, *self.solution.summary()]

    def sentences(self) -> list[str]:
        return [
            f"{f'After {fork.path}' if fork.path else 'At the start'}, "
            + (f"choose {fork.choice!r} at" if fork.choice else "average over")
            + f" {fork.node}: {fork.calculation} = {text.amount(fork.value)}."
            for fork in self._titled
        ]

    def sections(self) -> list[str]:
        rows = [
            [str(at), f.path, f.node, f.calculation, text.amount(f.value), f.choice or ""]
            for at, f in enumerate(self._titled, 1)
        ]
        headings = ["step", "after", "node", "calculation", "value", "choose"]
        return [text.columns([headings, *rows], "><<<><")]

    def to_columns(self) -> dict[str, list[Any]]:
        return as_columns(Fork._fields, self.forks)

    def to_dict(self) -> dict[str, Any]:
        return {"utility": self.solution.utility, "steps": [f._asdict() for f in self.forks]}
