"""A decision tree as it is written, fork by fork, checked so that each fault has a path."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple, cast

from pondera.base.errors import PonderaError, listing, remedy
from pondera.model.domain import Domain, Labelled, Numeric
from pondera.model.names import checked_name
from pondera.model.node import Node, Role
from pondera.model.parameter import Draws
from pondera.model.relations import Family, table_of
from pondera.model.relations.cells import ANY_OTHER, Cell, Cells

_FORKS = ("decision", "chance")
_KEYS = (*_FORKS, "probability", "payoff")
_MOST_STEPS_SHOWN = 8


class BranchError(PonderaError):
    """A fault in a written tree. `keys` lead to it from the root."""

    def __init__(self, message: str, keys: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.keys = keys


@dataclass(slots=True, eq=False)
class Branch:
    """One branch, with the fork in which it ends, if any. The root is a branch without a name."""

    label: str = ""
    before: Branch | None = None
    depth: int = 0
    height: int = 0  # the most forks on one path from here
    probability: Cell = None
    payoffs: dict[str | None, Cell] = field(default_factory=dict)  # by criterion
    fork: str = ""
    role: Role | None = None
    after: dict[str, Branch] = field(default_factory=dict)

    def error(self, cause: str, *keys: str) -> BranchError:
        steps, branch = [], self
        while branch.before is not None:
            steps.append((branch.before.fork, branch.label))
            branch = branch.before
        steps.reverse()
        shown = [f"{fork}={label}" for fork, label in steps[-_MOST_STEPS_SHOWN:]]
        path = " > ".join(["..."] * (len(steps) > len(shown)) + shown) or "its root"
        return BranchError(f"the tree, at {path}: {cause}", (*(s[1] for s in steps), *keys))

    @contextmanager
    def blamed(self, *keys: str) -> Iterator[None]:
        try:
            yield
        except PonderaError as error:
            raise self.error(str(error), *keys) from None


class Vocabulary(NamedTuple):
    """What the numbers of a tree can name."""

    draws: Draws
    criteria: Collection[str]


def read_branches(tree: object, known: Vocabulary) -> list[Branch]:
    """Return every branch, each before those that follow it, and so the root first."""
    branches, met = [], {}
    pending = [(Branch(), tree)]
    while pending:
        branch, given = pending.pop()
        met[id(given)] = given
        if branch.depth >= len(met):
            raise branch.error("it contains itself, and so never ends. Write each stage out.")
        pending += reversed(_read(branch, given, known))
        branches.append(branch)
    for branch in branches:
        _check_probabilities(branch, known.draws)
    for branch in reversed(branches):
        branch.height = max((1 + after.height for after in branch.after.values()), default=0)
    return branches


def _read(branch: Branch, given: Any, known: Vocabulary) -> list[tuple[Branch, object]]:
    """Fill in the branch, and return those that follow it with what is written of each."""
    if not isinstance(given, Mapping):
        raise branch.error(f"a branch is a table with the keys {listing(_KEYS)}, not {given!r}.")
    _read_probability(branch, given)
    _read_payoffs(branch, given, known)
    _read_fork(branch, given)
    for label in given:
        if label not in _KEYS:
            _check_label(branch, label, given[label])
            branch.after[label] = Branch(label, branch, branch.depth + 1)
    if branch.role and not branch.after:
        raise branch.error(f"the fork {branch.fork!r} has no branches. Add a table for each.")
    return [(after, given[label]) for label, after in branch.after.items()]


def _read_fork(branch: Branch, given: Mapping[str, Any]) -> None:
    stated = [key for key in _FORKS if key in given]
    if len(stated) > 1:
        raise branch.error("it has both 'decision' and 'chance'. Keep one.", "chance")
    if stated:
        with branch.blamed(*stated):
            branch.fork, branch.role = checked_name(given[stated[0]], "a fork"), Role(stated[0])
    elif branch.before is None:
        raise branch.error("it has no fork. Name the first as 'decision' or as 'chance'.")


def _check_label(branch: Branch, label: Any, given: object) -> None:
    with branch.blamed(str(label)):
        checked_name(label, "a branch")
        if not isinstance(given, Mapping):
            example = " A branch is a table, such as {payoff = 5}." if branch.role else ""
            raise PonderaError(f"there is no key {label!r}. {remedy(label, _KEYS)}{example}")
        if branch.role is None:
            raise PonderaError(
                f"the branch {label!r} leaves no fork. Name one as 'decision' or as 'chance'."
            )
        if label == ANY_OTHER:
            raise PonderaError(f"{label!r} cannot name a branch. Write each branch out.")


def _read_probability(branch: Branch, given: Mapping[str, Any]) -> None:
    is_needed = branch.before is not None and branch.before.role is Role.CHANCE
    if is_needed and "probability" not in given:
        raise branch.error("it has no 'probability'. Give a number, a parameter's name or 'rest'.")
    if "probability" in given:
        with branch.blamed("probability"):
            if not is_needed:
                raise PonderaError("only a branch of a chance fork has a probability. Remove it.")
            branch.probability = _cell(given["probability"])


def _read_payoffs(branch: Branch, given: Mapping[str, Any], known: Vocabulary) -> None:
    payoff = given.get("payoff", {})
    for criterion, cell in payoff.items() if isinstance(payoff, Mapping) else [(None, payoff)]:
        with branch.blamed("payoff", *[str(criterion)] * (criterion is not None)):
            if criterion is not None and criterion not in known.criteria:
                advice = remedy(criterion, known.criteria)
                raise PonderaError(f"there is no criterion {criterion!r}. {advice}")
            branch.payoffs[criterion] = _cell(cell)
            if isinstance(cell, str) or not abs(cell) < 1e300:
                _try_table(Role.UTILITY, Numeric(), cell, known.draws)


def _check_probabilities(branch: Branch, draws: Draws) -> None:
    if branch.role is Role.CHANCE:
        row = [after.probability for after in branch.after.values()]
        with branch.blamed("chance"):
            _try_table(Role.CHANCE, Labelled(tuple(branch.after)), row, draws, branch.fork)


def _try_table(role: Role, domain: Domain, row: Cells, draws: Draws, fork: str = "") -> None:
    """Apply the rules of any table to one row, while it is still known where it was written."""
    try:
        table_of(Family(Node(fork, role, domain), (), draws), row)
    except PonderaError as error:
        cause = str(error).removeprefix(f"node {fork!r}: ")
        raise PonderaError(f"in the fork {fork!r}, {cause}" if fork else cause) from None


def _cell(given: Any) -> Cell:
    if isinstance(given, bool) or not isinstance(given, Real | str):
        raise PonderaError(f"{given!r} is not a number. Give one, or a parameter's name.")
    return cast("Cell", given)
