"""A chain of library calls that can be run, and can also be shown as the Python that it is."""

from dataclasses import dataclass, field
from typing import Any

import pondera
from pondera.model import Model


@dataclass(frozen=True)
class Call:
    """`pondera.<name>(model, ...)`, or with `on` a method of that call's result.

    >>> print(Call("psa", (100,), {"seed": 1, "horizon": None}).then("evpi", wtp=0.5))
    pondera.psa(model, 100, seed=1).evpi(wtp=0.5)
    """

    name: str
    arguments: tuple[Any, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)  # one that is None is left out
    on: "Call | None" = None

    def then(self, name: str, *arguments: Any, **options: Any) -> "Call":
        return Call(name, arguments, options, self)

    @property
    def first(self) -> "Call":
        """The call that takes the model, and does most of the work."""
        return self if self.on is None else self.on.first

    def run(self, model: Model) -> Any:
        return self.finish(self.start(model))

    def start(self, model: Model) -> Any:
        """Return the result of the `first` call."""
        first = self.first
        return getattr(pondera, first.name)(model, *first.arguments, **first._given)

    def finish(self, started: Any) -> Any:
        """Return the result of the whole chain, given that of `start`."""
        if self.on is None:
            return started
        return getattr(self.on.finish(started), self.name)(*self.arguments, **self._given)

    @property
    def _given(self) -> dict[str, Any]:
        return {key: value for key, value in self.options.items() if value is not None}

    def __str__(self) -> str:
        words = [*map(repr, self.arguments), *(f"{k}={v!r}" for k, v in self._given.items())]
        if self.on is None:
            return f"pondera.{self.name}({', '.join(['model', *words])})"
        return f"{self.on}.{self.name}({', '.join(words)})"
