"""What an expression comes to for one state or value of each parent, while it is typed."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from nicegui import background_tasks, ui

import pondera
from pondera.base.errors import PonderaError
from pondera.base.text import amount
from pondera.editor.controls import box, choice, field, heading, show_fault
from pondera.editor.typed import number
from pondera.inference.marginal import Marginal
from pondera.model import Model, Node, Role, rules
from pondera.model.relations import Delta, Family
from pondera.views.cards import Card
from pondera.views.marginals import filled, is_continuous, with_probabilities

Given: TypeAlias = dict[str, Any]  # by parent, its state or its number

_SAMPLES = 50_000


def card_of(model: Model, name: str, given: Given) -> Card:
    family = model.family(name)
    node, relation = family.node, family.node.relation
    assert relation is not None
    if is_continuous(node, model):
        return filled(Card(node), model, _alone(model, family, given))
    row = [
        np.array([p.index(given[p.name]) if p.states else given[p.name]]) for p in family.parents
    ]
    values = relation.evaluate(family, row).ravel().tolist()
    if not node.states:
        return Card(node, lines=[f"{amount(values[0])} {node.unit}".rstrip()])
    marginal = Marginal(zip(node.states, values, strict=True))
    marginal.node = node
    return with_probabilities(Card(node), marginal)


def _alone(model: Model, family: Family, given: Given) -> Any:
    """Return a continuous node's posterior in a network of it and its parents, which are fixed."""
    parents = [
        Node(p.name, Role.CHANCE, p.domain, (), Delta(given[p.name])) for p in family.parents
    ]
    node = replace(family.node, position=None)
    small = Model(nodes=[*parents, node], parameters=model.parameters.values())
    try:
        return pondera.infer(small, targets=node.name)
    except PonderaError:  # a fault in the expression comes again
        return pondera.infer(small, targets=node.name, method="weighting", samples=_SAMPLES, seed=1)


class Preview:
    """`whole` and `part` return a model with the expressions in it, or None until they can."""

    def __init__(
        self,
        family: Family,
        whole: Callable[[], Model | None],
        part: Callable[[Given], Model | None],
    ) -> None:
        self._name, self._whole, self._part = family.node.name, whole, part
        self._given: Given = {p.name: p.states[0] if p.states else 0.0 for p in family.parents}
        self._is_due = self._is_working = False
        with box("stack preview") as self._element:
            heading("Preview")
            self._picture = ui.html("", sanitize=False).classes("picture")
            self._fault = ui.label().classes("warning")
            self._choosers = {parent.name: self._chooser(parent) for parent in family.parents}

    def follow(self, states: Mapping[str, str]) -> None:
        """Turn to these states of some parents, and draw again as soon as it is free to."""
        for name, state in states.items():
            self._choosers[name].value = state
        self._is_due = True
        if not self._is_working:
            self._is_working = True
            background_tasks.create(self._catch_up())

    def _chooser(self, parent: Node) -> Any:
        def set_value(value: object) -> None:
            self._given[parent.name] = value
            self.follow({})

        def set_number(typed: str) -> None:
            set_value(float(number(typed, "a parent's value")))

        if parent.states:
            return choice(f"Given {parent.name}", parent.states, parent.states[0], set_value)
        return field(f"Given {parent.name}", 0, set_number)

    async def _catch_up(self) -> None:
        try:
            while self._is_due and not self._element.is_deleted:
                self._is_due = False
                await self._draw(dict(self._given))
        finally:
            self._is_working = False

    async def _draw(self, given: Given) -> None:
        """Show the picture, and what is wrong for these parents or for any others."""
        picture, fault = "", ""
        try:
            if model := self._part(given):
                picture = _svg(await asyncio.to_thread(card_of, model, self._name, given))
            if not self._is_due and (model := self._whole()):
                await asyncio.to_thread(rules.require_finished, model.family(self._name))
        except PonderaError as error:
            fault = str(error)
        if not self._is_due and not self._element.is_deleted:
            self._picture.set_content(picture)
            show_fault(self._fault, fault)


def _svg(card: Card) -> str:
    wide, tall = card.size.width + 4, card.size.height + 4
    size = f'width="{wide}" height="{tall}" viewBox="0 0 {wide} {tall}"'
    return f'<svg class="pondera pd-auto" {size}>{card.svg(complex(wide, tall) / 2)}</svg>'
