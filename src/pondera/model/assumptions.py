"""The edits of what a model holds besides its nodes: parameters, criteria and timing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from pondera.base.errors import PonderaError, listing
from pondera.model import classes, rules
from pondera.model.contents import Contents, require_known, require_renamable
from pondera.model.criterion import Criterion, discounted
from pondera.model.expressions import Expression, Use
from pondera.model.kind import Kind
from pondera.model.node import Node, Role
from pondera.model.parameter import Parameter
from pondera.model.timing import duration


class Assumptions(Contents):
    """A model without the edits of its nodes, which `Model` adds."""

    def set_parameter(self, name: str, value: float | Sequence[float], **details: Any) -> None:
        """Define a number that cells can name, or change it. `details` are `Parameter`'s."""
        known = self._parameters.get(name) or Parameter(name, 0.0)
        self._set_parameters([replace(known, value=cast("float", value), **details)])

    def set_values(self, values: Mapping[str, float | Sequence[float]]) -> None:
        """Change the base values of several parameters at once, as cells of one column need."""
        if not isinstance(values, Mapping):
            raise PonderaError(f"map each parameter's name to its value, not {values!r:.60}.")
        for name in values:
            require_known(name, self._parameters, "parameter")
        known = self._parameters
        self._set_parameters([replace(known[n], value=cast("float", v)) for n, v in values.items()])

    def rename_parameter(self, old: str, new: str) -> None:
        """Give a parameter another name, also in every cell and expression that uses it."""

        def follow(term: Expression) -> Expression:
            return (
                Use(new, term.component)
                if isinstance(term, Use) and term.parameter == old
                else term
            )

        require_renamable(old, new, self._parameters, "parameter")
        self._require_unshared(old, "parameters")
        renamed = [parameter.renamed(old, new) for parameter in self._parameters.values()]
        users = [
            replace(n, relation=n.relation.rewritten(follow))
            for n in self._users(old)
            if n.relation
        ]
        with self.atomic():
            self._parameters = {parameter.name: parameter for parameter in renamed}
            self._draws = {parameter.name: parameter.as_draw for parameter in renamed}
            self._commit(users)

    def remove_parameter(self, name: str) -> None:
        require_known(name, self._parameters, "parameter")
        self._require_unshared(name, "parameters")
        if users := [node.name for node in self._users(name)]:
            raise PonderaError(
                f"parameter {name!r} is used by {listing(users)}. Change them first."
            )
        with self._editing():
            del self._parameters[name]
            self._draws = {known: self._draws[known] for known in self._parameters}

    def set_criterion(self, criterion: Criterion | str, **changes: Any) -> None:
        """Add a criterion, or replace all of the one of the same name. By name, change a part."""
        if isinstance(criterion, str) and criterion in self._criteria:
            criterion = self._criteria[criterion]
        if not isinstance(criterion, Criterion):
            raise PonderaError(
                f"give a criterion as Criterion('cost', side='cost'), not {criterion!r}."
            )
        for field in changes:
            require_known(field, [*Criterion.__slots__][1:], "part of a criterion")
        criterion = replace(criterion, **changes)
        with self._editing():
            self._criteria[criterion.name] = criterion

    def rename_criterion(self, old: str, new: str) -> None:
        require_renamable(old, new, self._criteria, "criterion")
        self._require_unshared(old, "criteria")
        with self.atomic():
            renamed = (replace(c, name=new) if n == old else c for n, c in self._criteria.items())
            self._criteria = {criterion.name: criterion for criterion in renamed}
            self._commit([replace(node, criterion=new) for node in self if node.criterion == old])

    def remove_criterion(self, name: str) -> None:
        require_known(name, self._criteria, "criterion")
        self._require_unshared(name, "criteria")
        first, utilities = next(iter(self._criteria)), (n for n in self if n.role is Role.UTILITY)
        if users := [node.name for node in utilities if (node.criterion or first) == name]:
            raise PonderaError(f"criterion {name!r} measures {listing(users)}. Change them first.")
        with self._editing():
            del self._criteria[name]

    def set_timing(
        self,
        *,
        horizon: int | None = None,
        cycle: str | None = None,
        counting: str | Sequence[float] | None = None,
        discount: float | Mapping[str, float] | None = None,
    ) -> None:
        """Set how a Markov model runs. What is left out stays as it is. See `Timing`.

        `cycle` is a length such as "3 months". `discount` maps criteria to their rates, or is
        one rate for all.
        """
        if self._kind is not Kind.MID:
            raise PonderaError(
                f"only a Markov model has a horizon, cycles and discounts, and this one's kind is "
                f"{self._kind.value!r}. Leave them out, or make its kind 'mid'."
            )
        given: dict[str, Any] = {"horizon": horizon, "counting": counting}
        if cycle is not None:
            given["cycle_length"], given["cycle_unit"] = duration(cycle)
        timing = replace(self._timing, **{k: v for k, v in given.items() if v is not None})
        rules.require_moves_counted(timing, self)
        criteria = self._criteria if discount is None else discounted(self._criteria, discount)
        with self._editing():
            self._timing, self._criteria = timing, criteria

    def _set_parameters(self, parameters: Sequence[Parameter]) -> None:
        draws = self._draws | {parameter.name: parameter.as_draw for parameter in parameters}
        if known := [p.name for p in parameters if p.name in self._parameters]:
            for node in self._users(*known):
                rules.checked(node, self._nodes, draws, self._criteria, self._kind, self._draws)
        with self._editing():
            self._parameters |= {parameter.name: parameter for parameter in parameters}
            self._draws = draws

    def _require_unshared(self, name: str, part: str) -> None:
        for owner, item in classes.offers(self, part):
            if item.name == name:
                raise PonderaError(f"{name!r} comes from the class {owner!r}. Change that class.")

    def _users(self, *parameters: str) -> list[Node]:
        return [n for n in self if n.relation and not n.relation.parameters.isdisjoint(parameters)]
