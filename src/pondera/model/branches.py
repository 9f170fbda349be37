"""A decision tree, written branch by branch, as a decision analysis network.

Each fork becomes a node that exists only on the branches that lead to it, and that they reveal.
Alike forks that follow one node share a node if links can say exactly where it exists. Links
restrict one parent at a time, so the forks must stand at every combination of some states.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, TypeAlias

from pondera.model.criterion import Criterion
from pondera.model.domain import Labelled
from pondera.model.forks import Branch, Vocabulary, read_branches
from pondera.model.kind import Kind
from pondera.model.link import Link
from pondera.model.model import Model
from pondera.model.node import Node, Role
from pondera.model.parameter import Parameter
from pondera.model.relations.cells import ANY_OTHER

_USUAL_CRITERIA = (Criterion("cost", "cost"), Criterion("effect", "effect"))
# Sharing a node gives those below it more parents. These keep the model linear in the tree.
_MOST_ROWS = 1024
_MOST_HEIGHT = 32

_Route: TypeAlias = dict["_Stage", str]  # the branch taken at each of some earlier stages
_Placed: TypeAlias = list[tuple[Branch, _Route]]


def from_tree(
    tree: Mapping[str, Any],
    name: str = "",
    *,
    parameters: Mapping[str, float] | Iterable[Parameter] = (),
    criteria: Iterable[Criterion] = (),
) -> Model:
    """Return the model that a decision tree stands for.

    A fork is named by the key "decision" or "chance", and every other key is one of its branches.
    A branch may have a "payoff" and a fork of its own, and after chance it has a "probability".
    Payoffs add up along a path. One may be split by criterion; "cost" and "effect" need no
    declaring. Any number may be the name of a parameter.

    >>> model = from_tree({
    ...     "decision": "Bet",
    ...     "no": {},
    ...     "yes": {
    ...         "payoff": -1,
    ...         "chance": "Die",
    ...         "six": {"probability": 1 / 6, "payoff": 5},
    ...         "other": {"probability": "rest"},
    ...     },
    ... })
    >>> list(model.nodes)
    ['Bet', 'Die', 'Payoff of Bet', 'Payoff of Die']
    """
    if isinstance(parameters, Mapping):
        parameters = [Parameter(key, value) for key, value in parameters.items()]
    declared = Model(parameters=parameters, criteria=criteria)
    draws = {key: parameter.as_draw for key, parameter in declared.parameters.items()}
    known = declared.criteria or {criterion.name: criterion for criterion in _USUAL_CRITERIA}
    branches = read_branches(tree, Vocabulary(draws, known))
    is_split = any(criterion for branch in branches for criterion in branch.payoffs)
    kept = known if is_split else declared.criteria
    if len(kept) > 1:
        _refuse_plain_payoffs(branches, kept)
    stages = _named(_stages(branches[0]))
    model = Model(
        name,
        map(_node, stages),
        kind=Kind.DAN,
        parameters=declared.parameters.values(),
        criteria=kept.values(),
    )
    _add_numbers(model, stages, branches[0])
    return model


def _refuse_plain_payoffs(branches: Iterable[Branch], criteria: Iterable[str]) -> None:
    for branch in branches:
        if branch.payoffs.pop(None, 0) != 0:
            example = " or ".join(map(repr, criteria))
            raise branch.error(f"say which criterion its payoff counts for: {example}.", "payoff")


@dataclass(eq=False)
class _Stage:
    """The forks that become one node, each with the route that tells it from the others."""

    forks: _Placed
    before: _Stage | None = None
    name: str = ""

    def __post_init__(self) -> None:
        self.first = self.forks[0][0]
        self.states = tuple(self.first.after)
        self.on = _taken(self.forks)
        self.open = [stage for stage, labels in self.on.items() if len(labels) > 1]
        # Where it exists on fewer branches than the stage before it.
        wider = self.before.on if self.before else {}
        self.narrowed = [s for s in self.on if s is self.before or self.on[s] != wider[s]]


def _taken(forks: _Placed) -> dict[_Stage, set[str]]:
    return {stage: {route[stage] for _, route in forks} for stage in forks[0][1]}


def _stages(root: Branch) -> list[_Stage]:
    stages = [_Stage([(root, {})])]
    for stage in stages:  # which grows meanwhile
        following = [(branch, route) for branch, route in _branches(stage) if branch.role]
        for alike in _grouped(following, lambda b, _: (b.fork, b.role, frozenset(b.after))):
            stages += [_Stage(forks, stage) for forks in _shareable(alike)]
    return stages


def _branches(stage: _Stage) -> Iterator[tuple[Branch, _Route]]:
    for fork, route in stage.forks:
        for label, branch in fork.after.items():
            yield branch, {**{earlier: route[earlier] for earlier in stage.open}, stage: label}


def _grouped(forks: _Placed, key: Callable[[Branch, _Route], Hashable]) -> Iterable[_Placed]:
    groups: dict[Hashable, _Placed] = {}
    for fork, route in forks:
        groups.setdefault(key(fork, route), []).append((fork, route))
    return groups.values()


def _shareable(forks: _Placed) -> Iterator[_Placed]:
    """Split alike forks, by their latest branch first, until each part can be one node."""
    varied = {stage: labels for stage, labels in _taken(forks).items() if len(labels) > 1}
    is_whole = prod(map(len, varied.values())) == len(forks)
    is_narrow = len(varied) == 1 or prod(len(stage.states) for stage in varied) <= _MOST_ROWS
    is_short = all(fork.height <= _MOST_HEIGHT for fork, _ in forks)
    if not varied or (is_whole and is_narrow and is_short):
        yield forks
        return
    for part in _grouped(forks, lambda _, route: route[next(reversed(varied))]):
        yield from _shareable(part)


def _named(stages: list[_Stage]) -> list[_Stage]:
    """Give each stage its fork's name, and where several have that, the branches before it too."""
    uses = Counter(stage.first.fork for stage in stages)
    taken = {stage.first.fork for stage in stages if uses[stage.first.fork] == 1}
    repeats = Counter[str]()
    for stage in stages:
        stage.name = stage.first.fork
        if uses[stage.name] > 1:
            where = ", ".join(_described(earlier, stage.on[earlier]) for earlier in stage.narrowed)
            stage.name = _unused(f"{stage.name} ({where})" if where else stage.name, taken, repeats)
            taken.add(stage.name)
    return stages


def _described(stage: _Stage, labels: set[str]) -> str:
    if len(labels) == len(stage.states):
        return f"after {stage.first.fork}"
    return f"{stage.first.fork}={'/'.join(state for state in stage.states if state in labels)}"


def _unused(wanted: str, taken: Container[str], repeats: Counter[str]) -> str:
    name = wanted
    while name in taken:
        repeats[wanted] += 1
        name = f"{wanted} {repeats[wanted] + 1}"
    return name


def _node(stage: _Stage) -> Node:
    is_chance = stage.first.role is Role.CHANCE
    on = _chance_parents(stage) if is_chance else _decision_parents(stage)
    links = [_link(parent, labels, stage) for parent, labels in on.items()]
    return Node(
        stage.name,
        Role.CHANCE if is_chance else Role.DECISION,
        Labelled(stage.states),
        tuple(parent.name for parent in on),
        always_observed=is_chance and stage.before is None,
        conditions=frozenset(link for link in links if not link.is_plain),
    )


def _link(parent: _Stage, labels: set[str], stage: _Stage) -> Link:
    allows = frozenset((state, frozenset[str]()) for state in parent.states if state not in labels)
    is_revealing = parent is stage.before and stage.first.role is Role.CHANCE
    return Link(parent.name, stage.name, allows, frozenset(labels if is_revealing else ()))


def _chance_parents(stage: _Stage) -> dict[_Stage, set[str]]:
    needed = _needed(_probabilities(stage), stage.narrowed)
    return {parent: stage.on[parent] for parent in needed}


def _decision_parents(stage: _Stage) -> dict[_Stage, set[str]]:
    """Go back to a stage that exists wherever this one could.

    A decision outlives any parent but the last, so each stage on the way must rule it out itself.
    """
    on, top, chain = dict(stage.on), stage.before, []
    while top is not None:
        chain.append(top)
        if all(on.get(earlier, labels) == labels for earlier, labels in top.on.items()):
            break
        on = {**top.on, **on}
        top = top.before
    return {parent: on[parent] for parent in reversed(chain)}


def _probabilities(stage: _Stage) -> list[tuple[_Route, Hashable]]:
    return [
        (route, tuple(fork.after[state].probability for state in stage.states))
        for fork, route in stage.forks
    ]


def _needed(rows: Sequence[tuple[_Route, Hashable]], always: Sequence[_Stage]) -> list[_Stage]:
    """Return the stages on which the rows depend, and those that are needed anyway."""

    def matters(stage: _Stage) -> bool:
        others = [
            (tuple(v for s, v in route.items() if s is not stage), row) for route, row in rows
        ]
        return len(set(others)) > len(dict(others))

    return [stage for stage in rows[0][0] if stage in always or matters(stage)]


def _add_numbers(model: Model, stages: Iterable[_Stage], root: Branch) -> None:
    repeats = Counter[str]()

    def add_payoff(of: str, criterion: str | None, parents: Iterable[_Stage], table: Any) -> None:
        name = _unused(f"{criterion or 'Payoff'} of {of}", model, repeats)
        model.add_utility(name, parents=[p.name for p in parents], table=table, criterion=criterion)

    for criterion, payoff in root.payoffs.items():
        add_payoff("the start", criterion, (), payoff)
    for stage in stages:
        if stage.first.role is Role.CHANCE:
            parents, zeros = list(_chance_parents(stage)), [0.0] * len(stage.states)
            model.set_table(stage.name, _table(_probabilities(stage), parents, zeros))
        branches = list(_branches(stage))
        for criterion in dict.fromkeys(key for branch, _ in branches for key in branch.payoffs):
            rows = [(route, branch.payoffs.get(criterion, 0.0)) for branch, route in branches]
            parents = _needed(rows, [stage])
            add_payoff(stage.name, criterion, parents, _table(rows, parents, 0.0))


def _table(
    rows: Iterable[tuple[_Route, Hashable]], parents: Sequence[_Stage], elsewhere: object
) -> dict[tuple[str, ...], object]:
    keyed = {tuple(route[parent] for parent in parents): row for route, row in rows}
    return {(ANY_OTHER,) * len(parents): elsewhere, **keyed}
