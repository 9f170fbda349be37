"""A Tree/ADD: each branch has its states or its interval, a label, and any other form."""

from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import Any

from nicegui import ui

from pondera.base.errors import PonderaError
from pondera.editor.controls import box, choice, explained, field, icon_button
from pondera.editor.forms.base import Form, Place, Slot
from pondera.editor.typed import number
from pondera.model import Node
from pondera.model.relations import Tree
from pondera.model.relations.branch import Branch, Reference
from pondera.model.span import Span


@dataclass
class _Twig:
    when: tuple[str, ...] | Span
    slot: Slot
    label: str = ""


class TreeForm(Form):
    title, holds = "Tree", (Tree,)

    def __init__(self, place: Place, relation: Any) -> None:
        super().__init__(place, relation)
        self._parents = {parent.name: parent for parent in self.family.parents}
        self._by_parent: dict[str, list[_Twig]] = {}  # kept for a change of mind
        if isinstance(relation, Tree):
            self._on = relation.on
            self._twigs = [self._twig(b.when, b.then, b.label) for b in relation.branches]
        else:
            unused = (name for name in self._parents if name not in place.reachable)
            self._branch_on(next(unused, self.family.parents[0].name))

    @classmethod
    def suits(cls, place: Place) -> bool:
        return bool(place.family.parents)

    def relation(self) -> Tree:
        branches = [Branch(t.when, t.slot.form.relation(), t.label.strip()) for t in self._twigs]
        return Tree(self._on, branches)

    def show(self) -> None:
        def again(change: Any, *arguments: Any) -> bool:
            with explained():
                change(*arguments)
                with body.clear():
                    fill()
                return True
            return False

        def fill() -> None:
            choice("Branch on", list(self._parents), self._on, partial(again, self._switch_to))
            for twig in self._twigs:
                with box("branch stack"):
                    with box("line") as line:
                        self._condition(twig, again)
                        field("Label", twig.label).bind_value_to(twig, "label")
                    twig.slot.show(line)

        with box("stack") as body:
            fill()

    def _condition(self, twig: _Twig, again: Any) -> None:
        if isinstance(twig.when, Span):
            ui.label(str(twig.when)).classes("title")
            field("Split at", "", partial(again, self._split, twig))
            if twig is not self._twigs[-1]:
                flip = partial(again, self._flip, twig)
                icon_button("swap_vert", "Give the threshold to the other interval", flip)
                icon_button("merge", "Join the next interval", partial(again, self._join, twig))
        else:
            regroup = partial(again, self._group, twig)
            choice("States", self._states(), list(twig.when), regroup, multiple=True)

    def _states(self) -> tuple[str, ...]:
        return self.place.reachable.get(self._on, self._parents[self._on].states)

    def _twig(self, when: tuple[str, ...] | Span, then: Any = None, label: str = "") -> _Twig:
        reachable = {**self.place.reachable, self._on: () if isinstance(when, Span) else when}
        return _Twig(
            when, Slot(self.place._replace(is_leaf=True, reachable=reachable), then), label
        )

    def _switch_to(self, name: str) -> None:
        self._by_parent[self._on] = self._twigs
        if name in self._by_parent:
            self._on, self._twigs = name, self._by_parent[name]
        else:
            self._branch_on(name)

    def _branch_on(self, name: str) -> None:
        self._on = name
        whole = [self._twig(_range_of(self._parents[name]))] if not self._states() else []
        self._twigs = [self._twig((state,)) for state in self._states()] or whole

    def _group(self, twig: _Twig, states: list[str]) -> None:
        """A state that joins this branch leaves its own, and one that leaves gets a new one."""
        assert not isinstance(twig.when, Span)
        freed = [self._twig((state,)) for state in twig.when if state not in states]
        for other in self._twigs:
            assert not isinstance(other.when, Span)
            other.when = tuple(state for state in other.when if state not in states)
        twig.when = tuple(states)
        self._twigs = [one for one in (*self._twigs, *freed) if one.when]

    def _split(self, twig: _Twig, text: str) -> None:
        span, cut = twig.when, number(text, "a threshold")
        assert isinstance(span, Span)
        if not span.low < cut < span.high:
            raise PonderaError(f"{cut} is not inside {span}. Split at a number that is.")
        twig.when = Span(span.low, cut, span.has_low, True)
        upper = self._twig(Span(cut, span.high, False, span.has_high))
        self._twigs.insert(self._twigs.index(twig) + 1, upper)

    def _flip(self, twig: _Twig) -> None:
        after = self._twigs[self._twigs.index(twig) + 1]
        lower, upper = twig.when, after.when
        assert isinstance(lower, Span)
        assert isinstance(upper, Span)
        twig.when, after.when = (
            replace(lower, has_high=upper.has_low),
            replace(upper, has_low=lower.has_high),
        )

    def _join(self, twig: _Twig) -> None:
        lower, upper = twig.when, self._twigs.pop(self._twigs.index(twig) + 1).when
        assert isinstance(lower, Span)
        assert isinstance(upper, Span)
        twig.when = Span(lower.low, upper.high, lower.has_low, upper.has_high)


class ReferenceForm(Form):
    title, holds = "Same as a label", (Reference,)

    def __init__(self, place: Place, relation: Any) -> None:
        super().__init__(place, relation)
        self.label = relation.label if isinstance(relation, Reference) else ""

    @classmethod
    def suits(cls, place: Place) -> bool:
        return place.is_leaf

    def show(self) -> None:
        field("Label of the other branch", self.label).bind_value_to(self, "label")

    def relation(self) -> Reference:
        return Tree.same_as(self.label.strip())


def _range_of(parent: Node) -> Span:
    return getattr(parent.domain, "span", None) or Span(-inf, inf, False, False)
