"""Trees, and with references algebraic decision diagrams: a relation for each context."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from math import inf, isinf, nan, nextafter
from typing import Any, Self, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Floats
from pondera.base.errors import ModelError, PonderaError, remedy
from pondera.model.expressions import Apply, Expression, Number, Parent, as_term
from pondera.model.expressions.evaluation import NOT_FINITE
from pondera.model.formula import Balanced, shares_of
from pondera.model.names import checked_name, distinct_names
from pondera.model.node import Axis, Node
from pondera.model.relations.base import Column, Family, Point, Recipe, Relation, Renaming
from pondera.model.relations.branch import Branch, Reference, Rows, arranged, surviving, unclaimed
from pondera.model.relations.cells import Cells
from pondera.model.relations.computed import Computed
from pondera.model.relations.filled import computing
from pondera.model.relations.table import Table, blank_table
from pondera.model.relations.temporal import ONLY_WHOLE, SameAsPrevious
from pondera.model.span import Span
from pondera.model.timing import split

DEEPEST = 50  # levels, counting through references

_Then: TypeAlias = Relation | Reference
_Path: TypeAlias = Mapping[str, Branch]  # by parent, the last branch taken on it


@dataclass(frozen=True, slots=True, init=False)
class Tree(Computed):
    """A relation that depends on which branch the parent `on` takes.

    A key of `branches` is a state, a tuple of states or "*" for all others. On a number it is an
    interval, such as "[0, 65)". A value is a row as in a table, any relation, another tree, or
    what `Tree.table`, `Tree.labelled` or `Tree.same_as` returns.

    >>> import pondera
    >>> model = pondera.Model()
    >>> model.add_chance("Age", {"child": 0.2, "adult": 0.6, "senior": 0.2})
    >>> model.add_utility("Fare", relation=Tree("Age", {("child", "senior"): 1, "adult": 3}))
    >>> model.table("Fare").tolist()
    [1.0, 3.0, 1.0]
    """

    on: str
    branches: tuple[Branch, ...]
    depth: int = field(init=False, compare=False, repr=False)
    labels: Mapping[str, _Then] = field(init=False, compare=False, repr=False)  # at every depth

    def __init__(self, on: str, branches: Mapping[Any, Any] | Sequence[Branch]) -> None:
        object.__setattr__(self, "on", checked_name(on, "the parent on which a tree branches"))
        object.__setattr__(self, "branches", _as_branches(on, branches))
        below = (b.then.depth for b in self.branches if isinstance(b.then, Tree))
        object.__setattr__(self, "depth", require_shallow(1 + max(below, default=0)))
        labels: dict[str, _Then] = {}
        for branch in self.branches:
            labels |= {branch.label: branch.then} if branch.label else {}
            labels |= branch.then.labels if isinstance(branch.then, Tree) else {}
        object.__setattr__(self, "labels", labels)

    @staticmethod
    def table(parents: str | Sequence[str], cells: Cells) -> Recipe:
        """Return a leaf that is a table over some of the parents."""
        return Rows(distinct_names(parents, "parent"), cells)

    @staticmethod
    def labelled(label: str, then: Recipe | Reference | Cells) -> Branch:
        """Return a branch that others can share through `same_as`."""
        return replace(_as_branch((), then), label=checked_name(label, "a branch"))

    @staticmethod
    def same_as(label: str) -> Reference:
        """Return a branch that is the very relation of the one with this label."""
        return Reference(checked_name(label, "a branch"))

    def walk(self, path: _Path | None = None) -> Iterator[tuple[Tree, Branch, _Path]]:
        """Yield every branch at every depth, with its tree and the way to it, itself included."""
        for branch in self.branches:
            yield self, branch, (inner := {**(path or {}), self.on: branch})
            if isinstance(branch.then, Tree):
                yield from branch.then.walk(inner)

    def leaves(self) -> Iterator[tuple[Relation, _Path]]:
        for _, branch, path in self.walk():
            if not isinstance(branch.then, Tree | Reference):
                yield branch.then, path

    @property
    def cuts(self) -> Mapping[str, Sequence[float]]:
        cuts = defaultdict[str, set[float]](set)
        for tree, branch, _ in self.walk():
            if isinstance(span := branch.when, Span):
                cuts[tree.on].add(span.low if span.has_low else nextafter(span.low, inf))
                cuts[tree.on].add(nextafter(span.high, inf) if span.has_high else span.high)
        return {parent: sorted(numbers) for parent, numbers in cuts.items()}

    def operands(self, family: Family) -> Collection[str]:
        return {name for leaf, _ in self.leaves() for name in leaf.operands(family)}

    @property
    def is_timed(self) -> bool:
        return any(leaf.is_timed for leaf, _ in self.leaves())

    @property
    def parents(self) -> tuple[str, ...]:
        named = [tree.on for tree, _, _ in self.walk()]
        named += [parent for leaf, _ in self.leaves() for parent in leaf.parents]
        return tuple(dict.fromkeys(named))

    @property
    def parameters(self) -> frozenset[str]:
        return frozenset[str]().union(*(leaf.parameters for leaf, _ in self.leaves()))

    def within(self, family: Family) -> Family:
        used = (p.name for leaf, _ in self.leaves() for p in leaf.within(family).parents)
        return family.only({*self.parents, *used})

    def require_finished(self, family: Family) -> None:
        for leaf, path in self.leaves():
            if isinstance(leaf, Table) and not leaf.blanks().any():
                continue  # the usual case, which needs none of what an error would
            if not isinstance(leaf, Computed):  # which need have no value where it is not reached
                with _along(path, family):
                    leaf.require_finished(leaf.within(family))
        if any(isinstance(leaf, Computed) for leaf, _ in self.leaves()):
            self.require_table(family)

    def bound(self, family: Family) -> Tree:
        tree = self._bound(family, {})
        with _along({}, family):
            _require_sound_references(tree)
        return tree

    def _bound(self, family: Family, path: _Path) -> Tree:
        with _along(path, family):
            [parent] = family.in_order([self.on]).parents
            branches = arranged(self.branches, parent, _reachable(parent, path))
        return Tree(self.on, [_bound(b, family, {**path, self.on: b}) for b in branches])

    def fitted(self, family: Family) -> Tree:
        """As for any relation. A new state gets a blank branch. A parent that it tests stays."""
        tree = _fitted(self, family, {})
        wanted = {b.then.label for _, b, _ in tree.walk() if isinstance(b.then, Reference)}
        if lost := sorted(wanted - tree.labels.keys()):
            raise family.error(
                f"its tree would lose the branch labelled {lost[0]!r}, to which another refers. "
                "Change the tree first."
            )
        return tree

    def renamed(self, renaming: Renaming) -> Self:
        def follow(branch: Branch) -> Branch:
            when = renaming.axis(Axis(self.on, branch.states)).states or branch.when
            then = branch.then
            then = then if isinstance(then, Reference) else then.renamed(renaming)
            return Branch(when, then, branch.label)

        return type(self)(renaming.name(self.on), [follow(branch) for branch in self.branches])

    def rewritten(self, change: Callable[[Expression], Expression]) -> Self:
        branches = [
            b if isinstance(b.then, Reference) else replace(b, then=b.then.rewritten(change))
            for b in self.branches
        ]
        return type(self)(self.on, branches)

    def column(self, family: Family, point: Point) -> Column:
        return self._column_of(self, family, point)

    def _column_of(self, then: _Then, family: Family, point: Point) -> Column:
        while isinstance(then, Tree | Reference):
            if isinstance(then, Reference):
                then = self.labels[then.label]
            elif point[then.on] is not None:
                then = then._taken(family, point[then.on])
            else:
                columns = [self._column_of(b.then, family, point) for b in then.branches]
                spans = [cast("Span", branch.when) for branch in then.branches]
                columns = columns if family.is_numeric else [*map(shares_of, columns)]
                cells = [_chosen(Parent(then.on), spans, c) for c in zip(*columns, strict=True)]
                return Balanced(cells) if all(type(c) is Balanced for c in columns) else cells
        return then.column(family, point)

    def _taken(self, family: Family, value: Any) -> _Then:
        branches = self.branches
        if branches[0].states:
            state = next(p for p in family.parents if p.name == self.on).states[value]
            near = [branch for branch in branches if state in branch.states]
        else:
            at = bisect_right(branches, value, key=lambda branch: cast("Span", branch.when).low)
            near = [b for b in branches[max(at - 2, 0) : at] if cast("Span", b.when).holds(value)]
        if not near:
            raise PonderaError(
                f"its table or tree does not cover {value:g} of {split(self.on)[0]!r}. Extend it, "
                "or in a Markov model shorten the horizon."
            )
        return near[0].then

    def attempt(self, family: Family, parents: Sequence[NDArray[Any]]) -> Floats:
        return _Evaluation(self, family, parents).value(self, {})

    def fault(self, family: Family, point: Mapping[str, Any]) -> str:
        then: _Then = self
        while isinstance(then, Tree):
            [parent] = family.only([then.on]).parents
            taken = [b.then for b in then.branches if _takes(b, parent, point[parent.name])]
            if not taken:
                return f"its tree has no branch for this value of {parent.name!r}. Add one."
            then = taken[0]
            while isinstance(then, Reference):
                then = self.labels[then.label]
        leaf = computing(cast("Relation", then))
        return leaf.fault(family, point) if isinstance(leaf, Computed) else NOT_FINITE


def require_shallow(depth: int) -> int:
    if depth > DEEPEST:
        raise PonderaError(f"a tree can be at most {DEEPEST} levels deep. Use tables as leaves.")
    return depth


def leaves_of(relation: Relation | None) -> list[Relation]:
    """Return the relations at the ends of a tree, or any other relation alone."""
    if isinstance(relation, Tree):
        return [leaf for leaf, _ in relation.leaves()]
    return [] if relation is None else [relation]


def _chosen(
    number: Expression, spans: Sequence[Span], cells: Sequence[float | Expression]
) -> Expression:
    """Return the cell whose span holds a number, found by halves. In a gap it has no value."""
    if len(spans) > 1:
        half = len(spans) // 2
        lower, upper = (
            _chosen(number, spans[s], cells[s]) for s in (slice(half), slice(half, None))
        )
        return Apply("if", (upper, _past(number, spans[half].low, spans[half].has_low), lower))
    [span], nothing = spans, Number(nan)
    beyond = _past(number, span.high, not span.has_high)
    inside = Apply("if", (nothing, beyond, as_term(cells[0])))
    return Apply("if", (inside, _past(number, span.low, span.has_low), nothing))


def _past(number: Expression, edge: float, or_at: bool) -> Expression:
    if isinf(edge):
        return Number(float(edge < 0))
    return Apply(">=" if or_at else ">", (number, as_term(edge)))


def _as_branches(on: str, given: Mapping[Any, Any] | Sequence[Branch]) -> tuple[Branch, ...]:
    if isinstance(given, Mapping):
        given = [_as_branch(when, then) for when, then in given.items()]
    if not isinstance(given, Sequence) or {type(branch) for branch in given} != {Branch}:
        raise PonderaError(f"a tree needs branches. Map the states of {on!r} to what each gives.")
    return tuple(given)


def _as_branch(when: Any, then: Any) -> Branch:
    when = when if isinstance(when, tuple | Span) else (when,)
    if isinstance(then, Branch):
        return replace(then, when=when)
    # It holds a recipe only until the tree is bound.
    recipe = then if isinstance(then, Recipe | Reference) else Rows((), then)
    return Branch(when, cast("_Then", recipe))


def _bound(branch: Branch, family: Family, path: _Path) -> Branch:
    then = branch.then
    if isinstance(then, Reference):
        return branch
    if isinstance(then, Tree):
        return replace(branch, then=then._bound(family, path))
    with _along(path, family):
        if isinstance(then, SameAsPrevious):
            raise PonderaError(ONLY_WHOLE)
        return replace(branch, then=then.bound(then.within(family)))


def _reachable(parent: Node, path: _Path) -> tuple[str, ...]:
    return path[parent.name].states if parent.name in path else parent.states


def _takes(branch: Branch, parent: Node, values: Any) -> Any:
    if isinstance(branch.when, Span):
        return branch.when.holds(values)
    return np.array([state in branch.when for state in parent.states])[values]


@contextmanager
def _along(path: _Path, family: Family) -> Iterator[None]:
    """Name the node, and the branches that lead there, in any error."""
    given = {parent: branch.condition for parent, branch in path.items()}
    try:
        yield
    except ModelError as error:
        cause = str(error).removeprefix(str(family.error("", error.given)))
        raise family.error(cause, given | error.given) from None
    except PonderaError as error:
        raise family.error(str(error), given) from None


def _require_sound_references(root: Tree) -> None:
    labels = Counter(branch.label for _, branch, _ in root.walk() if branch.label)
    targets, heights = root.labels, dict[str, int]()

    def height(then: _Then, entered: tuple[str, ...], level: int) -> int:
        require_shallow(level)
        if isinstance(then, Tree):
            return 1 + max([height(branch.then, entered, level + 1) for branch in then.branches])
        if not isinstance(then, Reference):
            return 0
        if (label := then.label) not in heights:
            _require_target(label, labels, entered)
            is_alias = isinstance(targets[label], Reference)
            heights[label] = is_alias + height(targets[label], (*entered, label), level + is_alias)
        return heights[label]

    require_shallow(height(root, (), 0))


def _require_target(label: str, labels: Counter[str], entered: tuple[str, ...]) -> None:
    if label not in labels:
        raise PonderaError(f"no branch of its tree is labelled {label!r}. {remedy(label, labels)}")
    if labels[label] > 1:
        raise PonderaError(f"more than one branch of its tree is labelled {label!r}. Rename one.")
    if label in entered:
        circle = " -> ".join(map(repr, (*entered[entered.index(label) :], label)))
        raise PonderaError(f"the references of its tree go round: {circle}. Replace one.")


class _Evaluation:
    """Each subtree is worked out once, and only along the axes of the parents that it uses."""

    def __init__(self, root: Tree, family: Family, parents: Sequence[NDArray[Any]]) -> None:
        self.family, self.labels = family, root.labels
        self.given = {p.name: values for p, values in zip(family.parents, parents, strict=True)}
        self.ones = (1,) * (parents[0].ndim - 1)
        self.own = () if family.is_numeric else (len(family.node.states),)
        self.shared: dict[int, Floats | None] = dict.fromkeys(map(id, self.labels.values()))

    def value(self, then: _Then, path: _Path) -> Floats:
        if isinstance(then, Reference):
            return self.value(self.labels[then.label], path)
        if (values := self.shared.get(id(then))) is None:
            values = self._tree(then, path) if isinstance(then, Tree) else self._leaf(then, path)
            if id(then) in self.shared:
                self.shared[id(then)] = values
        return values

    def _tree(self, tree: Tree, path: _Path) -> Floats:
        [parent] = self.family.only([tree.on]).parents
        values = np.array(np.nan)
        for branch in tree.branches:
            taken = _takes(branch, parent, self.given[tree.on])
            inner = self.value(branch.then, {**path, tree.on: branch})
            values = np.where(taken[..., None] if self.own else taken, inner, values)
        return values

    def _leaf(self, leaf: Relation, path: _Path) -> Floats:
        leaf = computing(leaf)
        part = leaf.within(self.family)
        compute = leaf.attempt if isinstance(leaf, Computed) else leaf.evaluate
        with _along(path, self.family):
            values = compute(part, [self.given[parent.name] for parent in part.parents])
        return values if part.parents else values.reshape(-1, *self.ones, *self.own)


def _fitted(tree: Tree, family: Family, path: _Path) -> Tree:
    if tree.on not in family.node.parents:
        raise family.error(f"its tree branches on {tree.on!r}. Change the tree first.")
    [parent] = family.only([tree.on]).parents
    kept = [_refitted(b, family, {**path, tree.on: b}) for b in surviving(tree.branches, parent)]
    new = unclaimed(kept, _reachable(parent, path) if kept else parent.states)
    return Tree(tree.on, kept + [Branch((state,), blank_table(family.only([]))) for state in new])


def _refitted(branch: Branch, family: Family, path: _Path) -> Branch:
    then = branch.then
    if isinstance(then, Reference):
        return branch
    if isinstance(then, Tree):
        return replace(branch, then=_fitted(then, family, path))
    return replace(branch, then=then.fitted(then.within(family)))
