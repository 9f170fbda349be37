"""A form edits one kind of relation. Nothing reaches the model until the dialog is applied."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

from nicegui import ui

from pondera.editor.controls import box, choice, explained
from pondera.model.parameter import Parameter
from pondera.model.relations import Family


class Place(NamedTuple):
    """Where a relation goes: in a node, or at the end of some branches of its tree."""

    family: Family
    forms: tuple[type["Form"], ...]
    define: Callable[[Parameter], None]  # sets a parameter, when the dialog is applied
    parameters: Mapping[str, Parameter] = {}  # with those that the dialog has set
    is_leaf: bool = False
    reachable: dict[str, tuple[str, ...]] = {}  # noqa: RUF012 - the states that those branches leave


class Form(ABC):
    title: ClassVar[str]
    holds: ClassVar[tuple[type, ...]]

    def __init__(self, place: Place, relation: Any) -> None:
        """`relation` is what was there when the dialog opened, which may be of another kind."""
        self.place, self.family = place, place.family

    @classmethod
    def is_for(cls, relation: Any) -> bool:
        return isinstance(relation, cls.holds)

    @classmethod
    def suits(cls, place: Place) -> bool:
        return True

    def show(self) -> None:  # noqa: B027 - many relations have nothing to set
        """Add the controls to the page. What they hold survives being shown again."""

    @abstractmethod
    def relation(self) -> Any: ...


class Slot:
    """A choice of form, and the chosen form."""

    def __init__(self, place: Place, relation: Any) -> None:
        self._place, self._start = place, relation
        holder = next((f for f in place.forms if relation and f.is_for(relation)), None)
        offered = [f for f in place.forms if f.suits(place) or f is holder]
        self._offered = {form.title: form for form in offered}
        first = holder or offered[0]
        self.form = first(place, relation)
        self._made = {first.title: self.form}

    def show(self, line: ui.element) -> None:
        """Put the choice in `line`, and the form below it."""

        def switch(title: str) -> None:
            with explained():
                if title not in self._made:
                    self._made[title] = self._offered[title](self._place, self._start)
                self.form = self._made[title]
                with body.clear():
                    self.form.show()
            chooser.value = self.form.title

        with line:
            chooser = choice("Form", list(self._offered), self.form.title, switch)
        with box("stack") as body:
            self.form.show()
