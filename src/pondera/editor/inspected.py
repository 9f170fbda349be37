"""The node that some boxes edit."""

from dataclasses import dataclass
from typing import Any

from pondera.editor.desk import Desk
from pondera.model import Node


@dataclass
class Inspected:
    """It follows its own node through a rename, whatever is selected by then."""

    desk: Desk
    name: str

    @property
    def node(self) -> Node:
        return self.desk.model[self.name]

    def rename(self, typed: str) -> bool:
        desk, old, new = self.desk, self.name, typed.strip()
        is_selected = desk.nodes == [old]
        if is_selected:
            desk.nodes = [old, new]  # of which the one that exists afterwards stays
        if is_done := desk.type_in(lambda model: model.rename_node(old, new)):
            self.name = new
        if is_selected:
            desk.nodes = [self.name]
        return is_done

    def describe(self, key: str, value: Any) -> bool:
        return self.desk.type_in(lambda model: model.describe(self.name, **{key: value}))


def raised(at: int, names: tuple[str, ...]) -> tuple[str, ...]:
    return (*names[: at - 1], names[at], names[at - 1], *names[at + 1 :])


def without(at: int, names: tuple[str, ...]) -> tuple[str, ...]:
    return names[:at] + names[at + 1 :]
