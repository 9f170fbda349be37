"""Named numbers that any relation may use."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.model.expressions import Use
from pondera.model.formula import RESERVED
from pondera.model.names import checked_name, finite_number

if TYPE_CHECKING:
    from pondera.model.distributions.laws import Law

Draws: TypeAlias = Mapping[str, Floats]  # by parameter: (draw,), or (draw, component)
Argument: TypeAlias = (
    float | str | tuple[float, ...] | tuple[str, ...] | tuple[tuple[float, ...], ...]
)


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Distribution:
    """How uncertain a parameter is: a family, such as "beta", and its arguments by name.

    Only a probabilistic sensitivity analysis draws from it. All else uses the base value.
    The arguments are kept as they were given, and `law` is what they amount to.

    >>> Distribution("beta", alpha=2, beta=98).mean
    0.02
    >>> Distribution("uniform", low=0, high=8).interval(0.5)
    (2.0, 6.0)
    """

    family: str
    arguments: tuple[tuple[str, Argument], ...]
    law: "Law" = field(init=False, compare=False)

    def __init__(
        self,
        family: str,
        arguments: Iterable[tuple[str, Any]] | Mapping[str, Any] = (),
        **named: Any,
    ) -> None:
        from pondera.model.distributions.forms import law_of  # most models never need it

        pairs = tuple(
            (name, _frozen(value, f"{name!r} of a {family} distribution"))
            for name, value in (*_pairs(arguments), *named.items())
        )
        object.__setattr__(self, "family", family)
        object.__setattr__(self, "arguments", pairs)
        object.__setattr__(self, "law", law_of(family, pairs))

    @property
    def mean(self) -> float | tuple[float, ...]:
        return self.law.expectation()

    def quantile(self, share: float) -> float | tuple[float, ...]:
        """Return the value that `share` of the draws fall below; of a vector, each component's."""
        if not 0 < finite_number(share, "a quantile's share") < 1:
            raise PonderaError(f"a quantile's share must lie between 0 and 1, not {share:g}.")
        return self.law.quantile(share)

    def interval(
        self, level: float = 0.95
    ) -> tuple[float | tuple[float, ...], float | tuple[float, ...]]:
        """Return the quantiles between which the middle `level` of the draws fall."""
        tail = tail_of(level)
        return self.quantile(tail), self.quantile(1 - tail)

    def __repr__(self) -> str:
        given = "".join(f", {name}={value!r}" for name, value in self.arguments)
        return f"Distribution({self.family!r}{given})"


def tail_of(level: float) -> float:
    """Return the share that lies on each side of a central interval."""
    if not 0 < finite_number(level, "'level'") < 1:
        raise PonderaError(f"'level' must lie between 0 and 1, not {level:g}. Write 95% as 0.95.")
    return (1 - level) / 2


def _pairs(arguments: Any) -> list[tuple[str, Any]]:
    given = arguments.items() if isinstance(arguments, Mapping) else arguments
    try:
        return [(checked_name(name, "an argument"), value) for name, value in given]
    except (TypeError, ValueError):
        raise PonderaError(
            "a distribution takes its arguments by name, as in "
            "Distribution('beta', alpha=2, beta=98)."
        ) from None


def _frozen(value: Any, what: str) -> Any:
    """Return an argument as floats and names, in tuples however it was nested."""
    if hasattr(value, "__array__"):
        value = np.asarray(value).tolist()
    if isinstance(value, tuple | list):
        return tuple(_frozen(item, what) for item in value)
    return value if isinstance(value, str) else finite_number(value, what)


@dataclass(frozen=True, slots=True)
class Parameter:
    """A base value, and apart from it what is known of its uncertainty and its origin.

    A tuple is one parameter with components, such as a column that is drawn as a whole.
    """

    name: str
    value: float | tuple[float, ...]
    distribution: Distribution | None = None
    range: tuple[float, float] | None = None
    unit: str = ""
    source: str = ""

    def __post_init__(self) -> None:
        if not checked_name(self.name, "a parameter").isidentifier() or self.name in RESERVED:
            raise PonderaError(
                f"{self.name!r} cannot name a parameter. Use letters, digits and underscores, "
                f"start with a letter, and avoid {', '.join(map(repr, RESERVED))}."
            )
        what = f"the value of parameter {self.name!r}"
        if isinstance(self.value, tuple | list | np.ndarray):
            object.__setattr__(self, "value", tuple(finite_number(v, what) for v in self.value))
        else:
            object.__setattr__(self, "value", finite_number(self.value, what))
        if self.range is not None:
            what = f"the range of parameter {self.name!r}"
            ends = tuple(finite_number(end, what) for end in self.range)
            if len(ends) != 2 or ends[0] > ends[1]:
                raise PonderaError(f"{what} must be its lowest and its highest value.")
            object.__setattr__(self, "range", ends)
        if self.distribution is not None:
            self._check(self.distribution)

    @property
    def uses(self) -> list[Use]:
        """The term for each component, or the one term for a plain number."""
        if isinstance(self.value, tuple):
            return [Use(self.name, at) for at in range(len(self.value))]
        return [Use(self.name)]

    def _check(self, distribution: object) -> None:
        if not isinstance(distribution, Distribution):
            raise PonderaError(
                f"the distribution of parameter {self.name!r} cannot be {distribution!r}. "
                "Give one like Distribution('beta', alpha=2, beta=98)."
            )
        own = len(self.value) if isinstance(self.value, tuple) else None
        if own != (drawn := distribution.law.components):
            raise PonderaError(
                f"parameter {self.name!r} is {_in_words(own)}, and its {distribution.family} "
                f"distribution draws {_in_words(drawn)}. Change one to match the other."
            )

    def renamed(self, old: str, new: str) -> "Parameter":
        """Follow a new name, which may be its own or that of one whose complement it is."""

        def follow(argument: Any) -> Any:
            if isinstance(argument, tuple):
                return tuple(map(follow, argument))
            is_use = isinstance(argument, str) and argument.partition("[")[0].strip() == old
            return argument.replace(old, new, 1) if is_use else argument

        law = self.distribution
        if law and self.is_complement:
            law = Distribution(law.family, [(key, follow(value)) for key, value in law.arguments])
        return replace(self, name=new if self.name == old else self.name, distribution=law)

    @property
    def is_complement(self) -> bool:
        """Whether its draws only follow from those of other parameters."""
        return self.distribution is not None and self.distribution.family == "complement"

    @property
    def as_draw(self) -> Floats:
        """The base value as a single draw."""
        return np.array([self.value], dtype=np.float64)


def _in_words(components: int | None) -> str:
    return "one number" if components is None else f"a list of {components}"
