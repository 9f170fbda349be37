"""What a report is asked for."""

from collections.abc import Mapping, Set
from functools import cached_property
from typing import Any, cast

import numpy as np

from pondera.base.errors import PonderaError, listing
from pondera.decisions.options import Options, configured
from pondera.explaining.trials import is_continuous
from pondera.formats.native.writer import write
from pondera.formats.saving import without_files
from pondera.model import Kind, Model, Role
from pondera.model.blanks import left_to_draw


class Request:
    """`model` has the options' timing and parameters, and `given` is as the user has it."""

    def __init__(
        self, model: Model, file: str, wtp: float | None, draws: int, seed: int, options: Options
    ) -> None:
        stated: dict[str, Any] = {k: v for k, v in options.items() if v is not None}
        self.given, self.model, self.file = model, configured(model, options), file
        self.wtp, self.draws, self.seed, self.options = wtp, draws, seed, cast("Options", stated)
        self.faults: dict[str, PonderaError] = {}  # by the title of what could not be computed
        self.failed_checks: list[str] = []
        if unused := [name for name in self._of_no_use if stated.get(name)]:
            raise PonderaError(f"this model's report has no use for {listing(unused)}. Drop it.")
        if wtp is not None and not model.criteria:
            raise PonderaError("this model has no criteria, so nothing to price. Leave out wtp.")

    @cached_property
    def is_finished(self) -> bool:
        return bool(len(self.model)) and not self.model.problems()

    @cached_property
    def is_continuous(self) -> bool:
        return is_continuous(self.model)

    @property
    def has_draws(self) -> bool:
        """Whether draws are asked for, and some parameter has a distribution to give them."""
        return bool(self.draws) and any(p.distribution for p in self.model.parameters.values())

    @property
    def is_tracked(self) -> bool:
        """Whether the model lies in slices, and has no totals to compare."""
        has_utility = any(node.role is Role.UTILITY for node in self.model)
        return self.model.kind is Kind.MID and (self.is_continuous or not has_utility)

    @cached_property
    def source(self) -> str:
        """The model as a native file, with every class written within it."""
        return write(without_files(self.given, list(self.given.files))).text

    @property
    def call(self) -> str:
        """The Python that writes the same report."""
        terms = {"wtp": self.wtp, "draws": self.draws, "seed": self.seed, **self.options}
        words = "".join(f", {k}={_literal(v)!r}" for k, v in terms.items() if v is not None)
        return f"pondera.report(model, {self.file!r}{words})"

    @property
    def _of_no_use(self) -> tuple[str, ...]:
        if not self.is_finished:
            return ()
        if self.model.is_network or left_to_draw(self.model):
            return "policies", "exclude"
        return ("exclude",) * self.is_tracked


def _literal(value: object) -> object:
    """Return an option as what can be typed back. NumPy would round and abridge an array."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: _literal(inner) for key, inner in value.items()}
    if isinstance(value, Set):
        return sorted(value)
    return [*map(_literal, value)] if isinstance(value, list | tuple) else value
