"""Library calls whose arguments are too large to spell out, such as a table of cases."""

from dataclasses import dataclass
from typing import Any

import pondera
from pondera.editor.calls import Call
from pondera.model import Model


@dataclass(frozen=True, eq=False)
class Named:
    """A value, and the Python that stands for it."""

    code: str
    value: Any

    def __repr__(self) -> str:
        return self.code

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Named) and self.value is other.value

    def __hash__(self) -> int:
        return id(self.value)


@dataclass(frozen=True)
class NamedCall(Call):
    """A call in which any argument may be `Named`.

    >>> print(NamedCall("learn", (Named("'a.csv'", 1),), {"seed": 2}, takes_model=False))
    pondera.learn('a.csv', seed=2)
    """

    takes_model: bool = True

    def start(self, model: Model | None = None) -> Any:
        arguments = [model] * self.takes_model + [*map(_value, self.arguments)]
        options = {key: _value(given) for key, given in self._given.items()}
        return getattr(pondera, self.name)(*arguments, **options)

    def __str__(self) -> str:
        text = super().__str__()
        return text if self.takes_model else text.replace("(model, ", "(", 1)


def _value(given: Any) -> Any:
    return given.value if isinstance(given, Named) else given
