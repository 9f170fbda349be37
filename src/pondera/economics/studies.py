"""Studies that could be run, and the summary of the data that each would give in every draw."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, UnknownName, remedy
from pondera.economics.benefit import LARGEST
from pondera.economics.sampling import components
from pondera.model.names import checked_name, finite_number
from pondera.model.parameter import Draws

Simulator: TypeAlias = Callable[[Draws, int, np.random.Generator], ArrayLike]
Design: TypeAlias = Simulator | Iterable[Simulator]

_NEEDS = {
    "binomial": "a probability",
    "multinomial": "a vector of probabilities that sum to 1",
    "normal": "a single number",
    "lognormal": "a number above 0",
    "poisson": "a rate of 0 or more",
    "exponential": "a rate above 0",
}
_SETTINGS = {"sd": ("normal", "lognormal"), "follow_up": ("poisson",)}
_MOST_EVENTS = 1e18  # that NumPy can draw
_ROUNDED = 1e-3  # by which probabilities that BUGS wrote, to four digits, may miss a sum of 1
_STREAM = 0xE751  # keeps the data's random numbers apart from those of the parameters


@dataclass(frozen=True, slots=True)
class Study:
    """An `outcome` that is measured on each participant, and whose law rests on one `parameter`.

    "normal" needs the `sd` of one participant's value, and "lognormal" that of its logarithm.
    "poisson" needs each participant's `follow_up`, in the rate's unit of time. Only a `share` of
    the participants is measured, as in one arm of a trial.

    >>> print(Study("normal", "gain", sd=2, share=0.5))
    normal outcome on gain, sd 2, share 0.5
    """

    outcome: str
    parameter: str
    _: KW_ONLY
    sd: float | None = None
    follow_up: float | None = None
    share: float = 1.0

    def __post_init__(self) -> None:
        checked_name(self.parameter, "a study's parameter")
        if checked_name(self.outcome, "a study's outcome") not in _NEEDS:
            raise PonderaError(
                f"there is no outcome {self.outcome!r}. {remedy(self.outcome, _NEEDS)}"
            )
        for name, outcomes in _SETTINGS.items():
            self._check_setting(name, is_needed=self.outcome in outcomes)
        if not 0 < finite_number(self.share, f"the share of {self._name}") <= 1:
            raise PonderaError(f"{self._name} has a share of {self.share:g}. Use above 0, up to 1.")

    def __call__(self, draws: Draws, size: int, random: np.random.Generator) -> ArrayLike:
        """Return a sufficient statistic of the data of `size` participants, for each draw."""
        truth, count = self._truth(draws), round(size * self.share)
        if not count:
            return np.zeros(len(truth))
        match self.outcome:
            case "binomial":
                return random.binomial(count, truth)
            case "multinomial":
                return random.multinomial(count, truth / truth.sum(axis=1, keepdims=True))
            case "poisson":
                return self._events(truth * count * (self.follow_up or 0), random)
            case "exponential":  # the log of the total time until all have had the event
                return np.log(random.standard_gamma(count, len(truth)) / truth)
        mean = np.log(truth) if self.outcome == "lognormal" else truth
        return random.normal(mean, (self.sd or 0) / np.sqrt(count))

    def __str__(self) -> str:
        given = {"sd": self.sd, "follow-up": self.follow_up, "share": self.share % 1}
        settings = "".join(f", {name} {value:g}" for name, value in given.items() if value)
        return f"{self.outcome} outcome on {self.parameter}{settings}"

    @property
    def _name(self) -> str:
        return f"the {self.outcome} study of {self.parameter!r}"

    def _check_setting(self, name: str, is_needed: bool) -> None:
        value = getattr(self, name)
        if value is not None and not is_needed:
            raise PonderaError(f"{self._name} has no use for {name}. Leave it out.")
        if is_needed and (value is None or finite_number(value, f"{name} in {self._name}") <= 0):
            raise PonderaError(
                f"{self._name} needs the {name} of one participant. Give one above 0."
            )

    def _truth(self, draws: Draws) -> Floats:
        known = {**draws, **components(draws)}
        if self.parameter not in known:
            advice = remedy(self.parameter, known)
            raise UnknownName(
                f"no parameter {self.parameter!r} was drawn, and a study needs one that is "
                f"uncertain. {advice}"
            )
        if not self._suits(truth := known[self.parameter]):
            raise PonderaError(
                f"{self._name} needs {_NEEDS[self.outcome]} in every draw. Choose another outcome "
                "or distribution. NAME[0] is the first number of a vector."
            )
        return truth

    def _suits(self, truth: Floats) -> bool:
        if truth.ndim != 1 + (self.outcome == "multinomial"):
            return False
        match self.outcome:
            case "binomial":
                return bool(truth.min() >= 0 and truth.max() <= 1)
            case "multinomial":
                return bool(truth.min() >= 0 and np.allclose(truth.sum(axis=1), 1, atol=_ROUNDED))
            case "poisson":
                return bool(truth.min() >= 0)
        return self.outcome == "normal" or bool(truth.min() > 0)

    def _events(self, expected: Floats, random: np.random.Generator) -> Floats:
        if expected.max() > _MOST_EVENTS:
            raise PonderaError(f"{self._name} expects too many events. Shorten its follow_up.")
        return random.poisson(expected).astype(float)


def parts_of(design: Design) -> list[Simulator]:
    parts = list(design) if isinstance(design, Iterable) else [design]
    if not parts or not all(map(callable, parts)):
        raise PonderaError(
            f"{design!r:.60} is no study. Give a Study such as Study('binomial', 'risk'), a "
            "function of (draws, size, random), or a list of those."
        )
    return parts


def described(part: Simulator) -> str:
    return (
        str(part)
        if isinstance(part, Study)
        else f"data from {getattr(part, '__name__', 'a function')}"
    )


def summaries(parts: Sequence[Simulator], draws: Draws, size: int, n: int, seed: int) -> Floats:
    """Return (draw, statistic). Every size starts the same streams, so none depends on another."""
    found = []
    for at, part in enumerate(parts):
        random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(_STREAM, at)))
        copies = {name: values.copy() for name, values in draws.items()}  # a function may write
        found.append(_checked(part(copies, size, random), part, n))
    return np.column_stack(found)


def _checked(summary: ArrayLike, part: Simulator, n: int) -> Floats:
    try:
        values = np.asarray(summary, dtype=float)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim not in (1, 2) or len(values) != n or not values.size:
        raise PonderaError(
            f"the {described(part)} must be numbers with a row for each draw. Return an array "
            f"of shape ({n},) or ({n}, statistics)."
        )
    if len(bad := np.argwhere(~(abs(values) < LARGEST))):
        raise PonderaError(
            f"the summary of the {described(part)} is {values[tuple(bad[0])]:g} in draw "
            f"{bad[0, 0]}. Use one that is always finite, such as a count."
        )
    return values
