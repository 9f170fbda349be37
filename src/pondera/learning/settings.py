"""The options of structure learning, checked once at the door."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, TypedDict

from pondera.base.errors import PonderaError, listing, remedy
from pondera.data.dataset import Dataset
from pondera.data.preparation import prepared
from pondera.learning.constraints import VERBS, Constraints, Links
from pondera.learning.independence import TESTS
from pondera.learning.scores import SCORES
from pondera.model import Model
from pondera.model.names import as_names, finite_number, whole_number

_GRAPH = ("max_parents", "required", "forbidden", "tiers")
_SEARCH = (*_GRAPH, "score", "alpha", "restarts", "start", "allow")
# Each with the options that it alone, or with some others, takes.
METHODS = {
    "order": _SEARCH,
    "hc": (*_SEARCH, "tabu"),
    "pc": (*_GRAPH, "test", "significance", "max_given"),
    "naive": ("target",),
    "tan": ("target",),
}
READING = ("variables", "ignore", "discretise", "missing", "weights", "na", "sheet")

_MOST_CASES = 1e15  # beyond which a float loses count
_MOST_PARENTS_UNCHARGED = 3  # where the score charges nothing, and would link everything


class LearnOptions(TypedDict, total=False):
    """See `learn`."""

    method: str
    score: str
    alpha: float
    tabu: int
    restarts: int
    test: str
    significance: float
    max_given: int
    target: str
    max_parents: int
    required: Links
    forbidden: Links
    tiers: Iterable[str | Iterable[str]]
    model: Model
    start: bool
    allow: str | Collection[str]
    prior: float
    seed: int
    variables: Any
    ignore: Any
    discretise: Any
    missing: Any
    weights: Any
    na: Any
    sheet: str


@dataclass(frozen=True)
class Settings:
    method: str = "order"
    score: str = "sparse"
    alpha: float | None = None
    tabu: int = 10
    restarts: int = 0
    test: str = "g"
    significance: float = 0.05
    max_given: int | None = None
    target: str | None = None
    max_parents: int | None = None
    required: Links = ()
    forbidden: Links = ()
    tiers: Iterable[str | Iterable[str]] = ()
    model: Model | None = None
    start: bool = False
    allow: str | Collection[str] = VERBS
    prior: float = 0.5
    seed: int = 0

    def __post_init__(self) -> None:
        for name, known in ("method", METHODS), ("score", SCORES), ("test", TESTS):
            value = str(getattr(self, name)).lower()
            if value not in known:
                raise PonderaError(f"there is no {name} {value!r}. {remedy(value, known)}")
            object.__setattr__(self, name, value)
        for name in "tabu", "restarts", "max_given", "max_parents", "seed":
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, whole_number(value, repr(name), 0))
        for name in "required", "forbidden", "tiers":  # which are read again in each resample
            object.__setattr__(self, name, _reusable(getattr(self, name)))
        self._check_numbers()
        if self.model is not None and not isinstance(self.model, Model):
            raise PonderaError(f"'model' must be a model, not {self.model!r:.60}. Load it first.")
        if not isinstance(self.start, bool) or (self.start and self.model is None):
            raise PonderaError("to start from a network, give it as 'model', and set 'start'.")
        if not self.start and set(as_names(self.allow)) != set(VERBS):
            raise PonderaError("'allow' limits the edits to a model's links. Set 'start' too.")
        if "target" in METHODS[self.method] and self.target is None:
            raise PonderaError(f"the method {self.method!r} needs a 'target' to classify.")

    def constraints(self, names: list[str]) -> Constraints:
        usual = _MOST_PARENTS_UNCHARGED if self.score == "entropy" else len(names)
        constraints = Constraints(names, usual if self.max_parents is None else self.max_parents)
        constraints.forbid(self.forbidden)
        constraints.set_tiers(self.tiers)
        constraints.require(self.required)
        if self.start and self.model is not None:
            constraints.start_from(self.model, as_names(self.allow))
        return constraints

    def _check_numbers(self) -> None:
        if not 0 < finite_number(self.significance, "the significance") < 1:
            raise PonderaError("the significance must lie between 0 and 1. Write 5% as 0.05.")
        if finite_number(self.prior, "the prior") < 0:
            raise PonderaError(f"the prior must be 0 or more, not {self.prior:g}.")
        if self.alpha is not None and self.score not in ("bd", "bdeu"):
            raise PonderaError("'alpha' belongs to the scores 'bd' and 'bdeu'. Choose one of them.")
        if self.alpha is not None and finite_number(self.alpha, "'alpha'") <= 0:
            raise PonderaError(f"'alpha' must be above 0, not {self.alpha:g}.")


def read(cases: Any, options: Mapping[str, Any]) -> tuple[Dataset, Settings]:
    """Check the options, of which those that are None count as left out, and prepare the cases."""
    known = [*(field.name for field in fields(Settings)), *READING]
    for name in sorted(options.keys() - known):
        raise PonderaError(f"there is no option {name!r}. {remedy(name, known)}")
    given = {name: value for name, value in options.items() if value is not None}
    reading = {name: given.pop(name) for name in READING if name in given}
    settings = Settings(**given)
    for name in given:
        takers = [method for method, own in METHODS.items() if name in own]
        if takers and settings.method not in takers:
            raise PonderaError(
                f"the method {settings.method!r} has no option {name!r}. "
                f"Leave it out, or use {listing(takers)}."
            )
    data = prepared(cases, model=settings.model, **reading)
    if data.total > _MOST_CASES:
        raise PonderaError("the weights sum to over 1e15 cases. Scale them down.")
    return data, settings


def _reusable(value: Any) -> Any:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else value
