"""Noisy gates as an expert states them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pondera.base.errors import PonderaError, listing
from pondera.model.names import as_names
from pondera.model.node import Node
from pondera.model.relations.base import Family, Recipe
from pondera.model.relations.cells import ANY_OTHER, Cell, Cells, table_of
from pondera.model.relations.gate import Gate, Law, no_effect, require_gate_fits, with_grades

_PRESENT = {"yes", "y", "true", "t", "present", "positive", "on", "1"}
_ABSENT = {"no", "n", "false", "f", "absent", "negative", "off", "0", "none"}


def noisy_or(
    causes: Mapping[str, Cell | Mapping[str, Cell]], leak: Cell = 0.0, present: str | None = None
) -> Recipe:
    """Return a gate in which any cause that is present may bring the effect about.

    `causes` gives each parent's probability of doing so alone, and `leak` that of all causes
    outside the model. Where the states do not say which is "present", as yes and no do, name
    the effect's with `present` and give a cause's probability by state: `{"high": 0.9}`.

    >>> import pondera
    >>> model = pondera.Model()
    >>> model.add_chance("Flu", {"no": 0.9, "yes": 0.1})
    >>> model.add_chance("Fever", ["no", "yes"], relation=noisy_or({"Flu": 0.8}, leak=0.05))
    >>> round(pondera.infer(model, {"Flu": "yes"})["Fever"]["no"], 6)  # 0.2 * 0.95
    0.19
    """
    return _Binary(Law.MAX, _checked(causes), leak, present)


def noisy_and(
    conditions: Mapping[str, Cell | Mapping[str, Cell]],
    leak: Cell = 0.0,
    present: str | None = None,
) -> Recipe:
    """Return a gate in which any condition that is absent may prevent the effect.

    It mirrors `noisy_or`: `conditions` gives the probability that each parent's absence alone
    prevents the effect, and `leak` the probability that it fails with all of them present.
    Given by state, a number is the probability that this state prevents the effect.
    """
    return _Binary(Law.MIN, _checked(conditions), leak, present)


def noisy_max(
    causes: Mapping[str, Cells], leak: Cells = None, grades: Sequence[str] | None = None
) -> Recipe:
    """Return a gate whose node takes the highest grade that any cause brings about.

    `causes` gives, for each state of each parent, the distribution of the grade that it alone
    would produce; a state that is left out has no effect. `grades` lists the node's states from
    lowest to highest, by default in their own order, and listed probabilities follow it.
    """
    return _Graded(Law.MAX, _checked(causes), leak, grades)


def noisy_min(
    causes: Mapping[str, Cells], leak: Cells = None, grades: Sequence[str] | None = None
) -> Recipe:
    """Return a gate whose node takes the lowest grade that any cause allows. See `noisy_max`."""
    return _Graded(Law.MIN, _checked(causes), leak, grades)


def tuning(
    causes: Mapping[str, Cells], leak: Cells = None, grades: Sequence[str] | None = None
) -> Recipe:
    """Return a gate of three grades that goes the way most causes push it. See `noisy_max`."""
    return _Graded(Law.TUNING, _checked(causes), leak, grades)


@dataclass(frozen=True, slots=True)
class _Graded(Recipe):
    law: Law
    causes: Mapping[str, Cells]
    leak: Cells
    grades: Sequence[str] | None

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple(self.causes)

    def bound(self, family: Family) -> Gate:
        grades = family.node.states if self.grades is None else as_names(self.grades)
        if self.grades is None and self.law is not Law.TUNING and runs_downwards(grades):
            raise family.error(
                f"its states {listing(grades)} seem to run from high to low. "
                "List them from the lowest to the highest as the gate's grades."
            )
        require_gate_fits(family, self.law, grades, self.parents)
        graded = with_grades(family.node, grades)
        neutral = no_effect(self.law, graded).values.tolist()
        effects = []
        for parent in family.parents:
            rows = self.causes[parent.name]
            if isinstance(rows, Mapping) and ANY_OTHER not in parent.states:
                rows = {ANY_OTHER: neutral, **rows}
            effects.append(table_of(Family(graded, (parent,), family.draws), rows))
        leak = neutral if self.leak is None else self.leak
        return Gate(self.law, tuple(effects), table_of(Family(graded, (), family.draws), leak))


@dataclass(frozen=True, slots=True)
class _Binary(Recipe):
    law: Law
    causes: Mapping[str, Cell | Mapping[str, Cell]]
    leak: Cell
    present: str | None

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple(self.causes)

    def bound(self, family: Family) -> Gate:
        node = family.node
        if len(node.states) != 2:
            raise family.error("a noisy OR or AND needs two states. Use a noisy MAX or MIN.")
        present = present_state(node) if self.present is None else node.index(self.present)
        if present is None:
            raise family.error(f"say which of {listing(node.states)} is the one that is 'present'.")
        grades = (node.states[1 - present], node.states[present])
        require_gate_fits(family, self.law, grades, self.parents)
        causes = {parent.name: self._rows(parent, family) for parent in family.parents}
        return _Graded(self.law, causes, self._row(self.leak), grades).bound(family)

    def _rows(self, parent: Node, family: Family) -> Cells:
        chances = self.causes[parent.name]
        if isinstance(chances, Mapping):
            return {state: self._row(chance) for state, chance in chances.items()}
        acting = acting_state(self.law, parent)
        if acting is None:
            raise family.error(
                f"it is not clear which state of {parent.name!r} acts. Give its probability "
                f"by state, for one or more of {listing(parent.states)}."
            )
        return {acting: self._row(chances)}

    def _row(self, chance: Cell) -> list[Cell]:
        # Never below 0, so that an error shows the user's own number and not its complement.
        rest = max(0, 1 - chance) if isinstance(chance, float | int) else "rest"
        return [rest, chance] if self.law is Law.MAX else [chance, rest]


def acting_state(law: Law, parent: Node) -> str | None:
    """Return the state in which a parent acts on an OR or an AND, if its names leave no doubt."""
    present = present_state(parent)
    return None if present is None else parent.states[present if law is Law.MAX else 1 - present]


def present_state(node: Node) -> int | None:
    """Return the position of the state that means "present", if the names leave no doubt."""
    if len(node.states) != 2:
        return None
    first, second = (state.casefold() for state in node.states)
    votes = (second in _PRESENT or first in _ABSENT, first in _PRESENT or second in _ABSENT)
    return {(True, False): 1, (False, True): 0}.get(votes)


def runs_downwards(states: Sequence[str]) -> bool:
    first, last = states[0].casefold(), states[-1].casefold()
    return len(states) > 1 and last in _ABSENT and first not in _ABSENT


def _checked(causes: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(causes, Mapping):
        raise PonderaError(
            f"give a gate's numbers by parent, as in {{'Flu': 0.8}}, not {causes!r}."
        )
    return dict(causes)
