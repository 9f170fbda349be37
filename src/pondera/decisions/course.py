"""A strategy as a tree that a colleague can read: test, and treat if the result is positive."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from pondera.base import text
from pondera.base.errors import TooLarge
from pondera.decisions.moves import Position, Turn
from pondera.decisions.problem import Problem

_DEEPEST = 120  # questions in a row


@dataclass(frozen=True)
class Course:
    """Things to do, and then perhaps a node to look at, with a course for each group of states."""

    actions: tuple[tuple[str, str], ...] = ()  # (decision, option)
    question: str | None = None
    answers: tuple[tuple[tuple[str, ...], "Course"], ...] = ()

    def to_dict(self) -> dict[str, Any]:
        answers = [{"states": list(states), **then.to_dict()} for states, then in self.answers]
        return {"do": dict(self.actions), "observe": self.question, "if": answers}

    def lines(self) -> Iterator[str]:
        if self.actions or not self.answers:
            yield "; ".join(f"{d} = {option}" for d, option in self.actions) or "nothing to decide"
        for states, then in self.answers:
            condition = f"if {self.question} is {' or '.join(states)}:"
            if then.answers:
                yield condition
                yield from (f"  {line}" for line in then.lines())
            else:
                yield f"{condition} {next(then.lines())}"

    def __str__(self) -> str:
        return "\n".join(map(text.printable, self.lines()))

    __repr__ = __str__


def course_of(
    problem: Problem, start: Position, turn: Callable[..., Turn | None], most_forks: int
) -> Course:
    """Follow a strategy through every scenario that it can reach, and merge equal branches."""
    nodes, forks = problem.lowered.nodes, 0

    def follow(position: Position, depth: int) -> Course:
        nonlocal forks
        actions = []
        while (now := turn(position, everything=False)) is not None:
            possible = [move for move in now.moves if move.probability != 0]
            if now.chosen is None and len(possible) > 1:
                break
            variable, state, _, position = possible[now.chosen or 0]
            if now.chosen is not None:
                actions.append((nodes[variable].name, nodes[variable].states[state]))
        if now is None:
            return Course(tuple(actions))
        forks += 1
        if forks > most_forks or depth > _DEEPEST:
            raise TooLarge(
                f"as a tree, the strategy has over {most_forks:,} forks or over {_DEEPEST} in a "
                "row. Read its policies instead."
            )
        node, groups = nodes[possible[0].variable], dict[Course, list[str]]()
        for move in possible:
            groups.setdefault(follow(move.position, depth + 1), []).append(node.states[move.state])
        return _joined(tuple(actions), node.name, groups)

    return follow(start, 0)


def _joined(
    actions: tuple[tuple[str, str], ...], question: str, groups: dict[Course, list[str]]
) -> Course:
    first, *others = groups
    if not others:  # the answer changes nothing
        return Course(actions + first.actions, first.question, first.answers)
    # What every branch starts with does not wait for the answer.
    steps = zip(*(course.actions for course in groups), strict=False)
    shared = len(list(takewhile(lambda step: len(set(step)) == 1, steps)))
    answers = ((tuple(s), replace(c, actions=c.actions[shared:])) for c, s in groups.items())
    return Course(actions + first.actions[:shared], question, tuple(answers))
