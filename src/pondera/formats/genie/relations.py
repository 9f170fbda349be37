"""A relation as the type and the contents of an entry."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Floats
from pondera.base.text import exact
from pondera.formats.genie.formulas import formula, weights
from pondera.formats.genie.intervals import Discretisations
from pondera.formats.genie.plates import Definition, is_combination
from pondera.formats.genie.spelling import Spelling
from pondera.formats.infix import Untranslatable
from pondera.formats.losses import Losses
from pondera.formats.simplifying import INSTEAD
from pondera.formats.tables import Rows, plain_numbers, require_writable
from pondera.model import Model, Node, Role, rules
from pondera.model.relations import Delta, Family, Gate, Law, Table, Uniform
from pondera.model.relations.gate import no_effect, with_grades


class Contents(NamedTuple):
    """An entry's tag, and the text of each of its parts."""

    type: str
    parts: dict[str, str]


class Relations:
    """Writes a model's relations. All orders of a variable get the same type."""

    def __init__(self, model: Model, spelling: Spelling, losses: Losses) -> None:
        self._model, self._spelling, self._losses = model, spelling, losses
        self.discretisations = Discretisations(model)
        self._rows, self._cells = Rows(" ", " "), 0  # of the tables made so far

    def contents(self, definitions: Sequence[Definition], is_certain: bool) -> list[Contents]:
        family = definitions[0].family
        node = family.node
        if node.role is Role.DECISION and node.relation is None:
            return [Contents("decision", {}) for _ in definitions]
        if is_combination(family) or (family.is_numeric and not family.is_utility):
            return [self._computed(family)]
        if all(highest_first(one.family) == node.states for one in definitions):
            return [*map(self._gate, definitions)]
        tables = [*map(self._table, definitions)]
        if is_certain and node.states and all(np.isin(table, (0, 1)).all() for table in tables):
            return [self._outcomes(node, table) for table in tables]
        type_, part = ("cpt", "probabilities") if node.states else ("utility", "utilities")
        return [Contents(type_, {part: self._rows.flat(table)}) for table in tables]

    def _table(self, definition: Definition) -> Floats:
        family, node = definition.family, definition.family.node
        if family.numbers:
            rules.require_finished(family)
            return self.discretisations.table(family)
        if (numbers := plain_numbers(node)) is None:
            if not isinstance(node.relation, Uniform | Delta):
                phrase = "the gates, formulas or other relations of {}, which became plain tables"
                self._losses.add(phrase, [node.name])
            self._cells += require_writable(family, self._cells)
            numbers = self._model.table(node.name)
        if definition.parents is family.parents:
            return numbers
        self._cells += require_writable(family._replace(parents=definition.parents), self._cells)
        return _spread(numbers, node, definition.parents)

    def _outcomes(self, node: Node, table: Floats) -> Contents:
        states = np.array([*self._spelling.states(node).values()], dtype=object)
        outcomes = states[table.argmax(axis=-1).ravel()]
        return Contents("deterministic", {"resultingstates": " ".join(outcomes)})

    def _gate(self, definition: Definition) -> Contents:
        family, gate = definition.family, definition.family.node.relation
        assert isinstance(gate, Gate)
        if gate.law is Law.MIN:
            self._losses.add("the form of {}, as a noisy MIN became a MAX", [family.node.name])
        *effects, leak = _columns(family, gate, definition.parents)
        orders = [np.argsort(_is_neutral(effect), kind="stable") for effect in effects]
        rows = [*(effect[order] for effect, order in zip(effects, orders, strict=True)), leak[None]]
        strengths = " ".join(str(at) for order in orders for at in order)
        parts = {"strengths": strengths} if strengths else {}
        return Contents("noisymax", parts | {"parameters": self._rows.flat(np.concatenate(rows))})

    def _computed(self, family: Family) -> Contents:
        rules.require_finished(family)
        if family.is_utility and (found := weights(family)) is not None:
            return Contents("mau", {"weights": " ".join(map(exact, found))})
        try:
            text = formula(family, self._spelling.node, self._spelling.states)
        except Untranslatable:
            cause = "GeNIe's equations have no words, or no room, for its relation."
            raise family.error(f"{cause} {INSTEAD}") from None
        if family.is_utility:
            return Contents("maux", {"expression": text})
        definition = f"{self._spelling.node(family.node.name)}={text}"
        return Contents("equation", {"definition": definition})


def highest_first(family: Family) -> tuple[str, ...] | None:
    """Return the order that a node's states need to be a `noisymax`. None if it cannot be one."""
    gate = family.node.relation
    if not isinstance(gate, Gate) or gate.law is Law.TUNING or family.numbers:
        return None
    *effects, _ = _columns(family, gate, family.parents)
    if not all(_is_neutral(effect).any() for effect in effects):
        return None
    return gate.grades[::-1] if gate.law is Law.MAX else gate.grades


def _columns(family: Family, gate: Gate, parents: Sequence[Node]) -> Iterator[Floats]:
    """Yield each parent's effect and then the leak, with the neutral grade last."""
    gate.require_finished(family)
    graded = with_grades(family.node, gate.grades)
    known = dict(zip(gate.parents, gate.effects, strict=True))
    tables: list[tuple[Table, tuple[Node, ...]]] = [
        (known.get(p.name) or no_effect(gate.law, graded, p.axis), (p,)) for p in parents
    ]
    for table, over in (*tables, (gate.leak, ())):
        part = Family(graded, over, family.draws)
        values = table.values if table.formulas is None else table.tabulate(part)[0]
        yield values[..., ::-1] if gate.law is Law.MAX else values


def _is_neutral(effect: Floats) -> NDArray[np.bool_]:
    return np.asarray(~effect[:, :-1].any(axis=1))


def _spread(numbers: Floats, node: Node, parents: Sequence[Node]) -> Floats:
    """Return a node's table over these parents, which include its own."""
    own = {name: at for at, name in enumerate(node.parents)}
    order = [own[parent.name] for parent in parents if parent.name in own]
    last = numbers.shape[len(own) :]
    moved = numbers.transpose([*order, *range(len(own), numbers.ndim)])
    thin = moved.reshape([*(len(p.states) if p.name in own else 1 for p in parents), *last])
    return np.broadcast_to(thin, [*(len(parent.states) for parent in parents), *last])
