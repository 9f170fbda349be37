"""A relation as the attributes of a potential."""

from collections.abc import Mapping
from contextlib import suppress
from math import prod

import numpy as np

from pondera.base.errors import PonderaError
from pondera.base.text import exact
from pondera.formats.hugin.language import HUGIN
from pondera.formats.hugin.typed import Typed
from pondera.formats.hugin.unfinished import is_blank, marked
from pondera.formats.infix import Untranslatable, spelt
from pondera.formats.linear import Gaussian, gaussian_at
from pondera.formats.losses import Losses
from pondera.formats.simplifying import INSTEAD
from pondera.formats.tables import Rows, bracketed, cells_of, plain_numbers, require_writable
from pondera.model import Model, Node, Role
from pondera.model.relations import Delta, Family, Function, Table, Tree, Uniform
from pondera.model.relations.by_states import split
from pondera.model.rules import blaming

MOST_CACHED = 1_000_000  # cells of a table that is stored beside its expressions
MOST_LISTED = 100_000  # expressions or Gaussians of one node

_NEXT_ROW = "\n        "
_NO_MODEL = {"model_nodes": "()", "model_data": "( )"}  # how Hugin saves an unfinished node


class Relations:
    """Writes a model's relations. `nodes` and `parameters` give each name's identifier."""

    def __init__(
        self, model: Model, nodes: Mapping[str, str], parameters: Mapping[str, str], losses: Losses
    ) -> None:
        self._model, self._nodes, self._parameters, self._losses = model, nodes, parameters, losses
        self._rows, self._cells = Rows(" ", _NEXT_ROW), 0  # of the tables made so far

    def attributes(self, node: Node) -> dict[str, str]:
        if node.role is Role.DECISION:
            return {}
        if (numbers := plain_numbers(node)) is not None and numbers.ndim > len(node.parents):
            return {"data": self._rows.nested(numbers)}  # the usual case, with no more to check
        family = self._model.family(node.name)
        if node.is_number:
            return {} if node.relation is None else {"data": self._gaussians(family)}
        if family.numbers:
            cause = f"Hugin has no link from the continuous {min(family.numbers)!r} to such a node."
            raise family.error(f"{cause} Discretise the model, or save it as .toml.")
        if node.relation is None or is_blank(node.relation):
            return dict(_NO_MODEL)
        try:
            return self._expressions(family) | self._cached(family)
        except Untranslatable:
            return {"data": self._numbers(family)}

    def _numbers(self, family: Family) -> str:
        relation, name = family.node.relation, family.node.name
        is_plain = isinstance(relation, Table) and relation.formulas is None
        if not (is_plain or isinstance(relation, Uniform | Delta)):
            phrase = "the gates, formulas or other relations of {}, which became plain tables"
            self._losses.add(phrase, [name])
        self._cells += require_writable(family, self._cells)
        return self._rows.nested(self._model.table(name))

    def _expressions(self, family: Family) -> dict[str, str]:
        relation = family.node.relation
        if not isinstance(relation, Function | Tree) or _contexts(relation, family) > MOST_LISTED:
            raise Untranslatable
        if not (found := split(marked(relation), family)):
            raise Untranslatable
        with blaming(family.node.name):
            cells_of(family.axes)
        nodes, functions = found[0], found[1].values()
        typed = Typed(family, self._nodes, self._parameters)
        texts = [spelt(typed.value(function.expression), HUGIN) for function in functions]
        return {
            "model_nodes": f"({' '.join(self._nodes[name] for name in nodes)})",
            "model_data": f"( {f',{_NEXT_ROW}'.join(texts)} )",
        }

    def _cached(self, family: Family) -> dict[str, str]:
        if prod([len(axis.states) for axis in family.axes]) <= MOST_CACHED:
            with suppress(PonderaError):  # a faulty expression can be saved, to be mended later
                return {"data": self._rows.nested(self._model.table(family.node.name))}
        return {}

    def _gaussians(self, family: Family) -> str:
        assert family.node.relation
        family.node.relation.require_finished(family)
        parents = family.tabular.parents
        shape = [len(parent.states) for parent in parents]
        if prod(shape) > MOST_LISTED:
            cause = f"it would need more than {MOST_LISTED:,} Gaussians in Hugin."
            raise family.error(f"{cause} {INSTEAD}")
        points = (
            dict(zip((p.name for p in parents), at, strict=True)) for at in np.ndindex(*shape)
        )
        try:
            texts = [self._gaussian(gaussian_at(family, point)) for point in points]
        except Untranslatable:
            raise family.error(
                "a continuous node in Hugin is Normal, with a mean that is linear in its "
                "continuous parents and a fixed variance. Discretise it, or save it as .toml."
            ) from None
        return bracketed(texts, shape, _NEXT_ROW)

    def _gaussian(self, gaussian: Gaussian) -> str:
        mean = exact(gaussian.constant + 0.0)
        for name, weight in gaussian.weights.items():
            factor = "" if abs(weight) == 1 else f"{exact(abs(weight))} * "
            mean += f" {'-' if weight < 0 else '+'} {factor}{self._nodes[name]}"
        return f"normal ({mean.removeprefix('0 + ')}, {exact(gaussian.variance)})"


def _contexts(relation: Function | Tree, family: Family) -> int:
    tested = {tree.on for tree, _, _ in relation.walk()} if isinstance(relation, Tree) else ()
    return prod([len(parent.states) for parent in family.only(tested).parents])
