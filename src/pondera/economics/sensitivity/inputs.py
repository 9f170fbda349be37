"""The numbers that an analysis varies: their names, their ranges, and what moves with them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, listing
from pondera.economics.sampling import in_order
from pondera.model import Model, Parameter
from pondera.model.contents import require_known
from pondera.model.distributions.laws import Complement, Dirichlet, Law
from pondera.model.formula import Use, values_of
from pondera.model.names import checked_name, distinct_names, finite_number

Ends: TypeAlias = Sequence[float] | Floats  # the lowest and the highest value

_COMPONENT = re.compile(r"(.+)\[(\d{1,9})\]")
_ROUNDING = 1e-12  # in a sum of shares
_NO_RANGE = "no range or distribution"


@dataclass(frozen=True)
class Input:
    """A parameter, or one component of it, and the range in which it is varied."""

    name: str
    base: float
    low: float
    high: float
    origin: str  # of the range: "given", "range", "95% interval" or "spread"
    unit: str = ""

    @property
    def span(self) -> str:
        return f"{text.amount(self.low)} to {text.amount(self.high)}"

    def grid(self, points: int) -> Floats:
        return np.linspace(self.low, self.high, points)

    def grid_with_base(self, points: int) -> Floats:
        grid = self.grid(points)
        if not self.low < self.base < self.high:
            return grid
        is_apart = abs(grid - self.base) > 1e-9 * (self.high - self.low)
        is_apart[[0, -1]] = True
        return np.union1d(grid[is_apart], [self.base])


class Selection(NamedTuple):
    inputs: list[Input]
    skipped: dict[str, str]  # each name, with the reason


def selected(
    model: Model,
    vary: str | Iterable[str] | None,
    ranges: Mapping[str, Ends] | None,
    spread: float | None,
) -> Selection:
    """Return the inputs that are named, or else all that have a range."""
    given = by_input(model, ranges, "ranges")
    names = model.parameters if vary is None else distinct_names(vary, "parameter")
    uses = dict.fromkeys(use for name in names for use in _uses(model, name))
    if unused := [name for name in given if name not in map(str, uses)]:
        raise PonderaError(f"there is a range for {listing(unused)}. Add it to 'vary' as well.")
    found = {str(use): _input(model, use, given.get(str(use)), spread) for use in uses}
    skipped = {name: why for name, why in found.items() if isinstance(why, str)}
    for name in skipped:
        if name in given or (vary is not None and name in names):
            raise _cannot_vary(name, skipped[name])
    if len(skipped) == len(found):
        raise PonderaError(
            "there is no parameter to vary. Name the uncertain numbers as parameters, and give "
            "them ranges or distributions, or a relative spread such as 0.2."
        )
    return Selection([one for one in found.values() if isinstance(one, Input)], skipped)


def input_names(model: Model) -> list[str]:
    """Return the name of each number that an analysis of all the parameters would try to vary."""
    uses = (use for name in model.parameters for use in _uses(model, name))
    return list(dict.fromkeys(map(str, uses)))


def one_input(model: Model, name: str, between: Ends | None, spread: float | None) -> Input:
    found = _input(model, use_of(model, name), between, spread)
    if isinstance(found, str):
        raise _cannot_vary(name, found)
    return found


def by_input(model: Model, given: Mapping[str, Any] | None, argument: str) -> dict[str, Any]:
    """Check an argument that holds something for each of several inputs."""
    if given is not None and not isinstance(given, Mapping):
        raise PonderaError(f"{argument!r} must map parameters' names to numbers, not {given!r}.")
    return {str(use_of(model, name)): value for name, value in (given or {}).items()}


def numbers(given: object, what: str) -> list[float]:
    if not isinstance(given, Iterable) or isinstance(given, str | Mapping):
        raise PonderaError(f"{what} must be a list of numbers, not {given!r}.")
    return [finite_number(value, f"each of {what}") for value in given]


def use_of(model: Model, name: str) -> Use:
    """Return the one number that a name such as "p" or "shares[2]" stands for."""
    match = _COMPONENT.fullmatch(checked_name(name, "a parameter"))
    use = Use(match[1], int(match[2])) if match else Use(name)
    if use not in (choices := _components(model, use.parameter)):
        raise PonderaError(f"{name!r} does not name one number. Use {listing(map(str, choices))}.")
    return use


def base_of(model: Model, use: Use) -> float:
    return _part(model.parameters[use.parameter].value, use)


def wholes(model: Model, settings: Mapping[Use, Floats]) -> dict[str, Floats]:
    """Return whole parameters at each point. A setting is NaN where it is left alone."""
    draws = {}
    for name in dict.fromkeys(use.parameter for use in settings):
        own = {use: values for use, values in settings.items() if use.parameter == name}
        draws[name] = _whole(model.parameters[name], own)
    return draws


def with_complements(model: Model, draws: Mapping[str, Floats]) -> dict[str, Floats]:
    """Add each complement of a parameter that moves."""
    laws = {name: _law(p) for name, p in model.parameters.items() if name not in draws}
    complements = {name: law for name, law in laws.items() if isinstance(law, Complement)}
    bases = {name: parameter.as_draw for name, parameter in model.parameters.items()}
    found = dict(draws)
    for name in in_order(complements):
        if any(use.parameter in found for use in complements[name].of):
            found[name] = _following(complements[name], bases[name], bases, bases | found)
    return found


def _following(
    law: Complement, base: Floats, before: Mapping[str, Floats], now: Mapping[str, Floats]
) -> Floats:
    """Keep a complement's part of what is left, which at base values need not be its `share`."""
    whole = replace(law, share=1.0)
    was_left, left = (whole.given([values_of(u, v) for u in law.of], 1) for v in (before, now))
    left[abs(left) < np.finfo(float).eps] = 0.0
    return base * (left / was_left) if was_left[0] > _ROUNDING else law.share * left


def _whole(parameter: Parameter, settings: Mapping[Use, Floats]) -> Floats:
    base = np.atleast_1d(parameter.value)
    given = np.full((max(map(len, settings.values())), len(base)), np.nan)
    for use, values in settings.items():
        given[:, use.component or 0] = values
    if isinstance(law := _law(parameter), Dirichlet):
        return _rescaled(parameter, law, given)
    whole = np.where(np.isnan(given), base, given)
    return whole if isinstance(parameter.value, tuple) else whole[:, 0]


def _rescaled(parameter: Parameter, law: Dirichlet, given: Floats) -> Floats:
    """Share what the given components leave of 1 among the others, in proportion."""
    is_free, base = np.isnan(given), parameter.as_draw
    weights = is_free * base
    weights = np.where(weights.any(axis=1, keepdims=True), weights, is_free * np.array(law.alpha))
    left, total = 1 - np.nansum(given, axis=1), weights.sum(axis=1)
    is_base = (is_free | (given == base)).all(axis=1)
    is_wrong = (given < 0).any(axis=1) | (left < -_ROUNDING) | ((total == 0) & (left > _ROUNDING))
    for row in given[is_wrong & ~is_base][:1]:
        parts = {str(Use(parameter.name, k)): v for k, v in enumerate(row) if not np.isnan(v)}
        raise PonderaError(
            f"with {stated(parts)}, the components of {parameter.name!r} cannot be probabilities "
            "that sum to 1. Narrow the range."
        )
    scale = np.divide(np.maximum(left, 0), total, out=np.zeros_like(left), where=total > 0)
    return np.where(is_base[:, None], base, np.where(is_free, weights * scale[:, None], given))


def stated(values: Mapping[str, float]) -> str:
    return " and ".join(f"{name} = {value:.10g}" for name, value in values.items())


def _input(model: Model, use: Use, given: Ends | None, spread: float | None) -> Input | str:
    """Return an input with its range, or why it has none."""
    parameter, base = model.parameters[use.parameter], base_of(model, use)
    if spread is not None and finite_number(spread, "the spread") <= 0:
        raise PonderaError(f"the spread must be above 0, not {spread}. Write 20% as 0.2.")
    if isinstance(law := _law(parameter), Complement):
        return f"follows {', '.join(map(str, law.of)) or 'its column'}"
    if given is not None:
        (low, high), origin = _checked_ends(given, use), "given"
    elif parameter.range:
        (low, high), origin = parameter.range, "range"
    elif parameter.distribution:
        low, high = (_part(end, use) for end in parameter.distribution.interval())
        origin = "95% interval"
    elif spread:
        low, high, origin = base - spread * abs(base), base + spread * abs(base), "spread"
    else:
        return _NO_RANGE
    if low == high:
        return "range of one value"
    return Input(str(use), base, low, high, origin, parameter.unit)


def _checked_ends(given: Ends, use: Use) -> list[float]:
    ends = numbers(given, f"the ends of the range of {str(use)!r}")
    if len(ends) != 2 or not 0 <= ends[1] - ends[0] < np.inf:
        raise PonderaError(
            f"the range of {str(use)!r} must be its lowest and its highest value, not {given!r}."
        )
    return ends


def _cannot_vary(name: str, why: str) -> PonderaError:
    if why.startswith("follows"):
        return PonderaError(f"parameter {name!r} is a complement that {why}. Vary that instead.")
    lack = _NO_RANGE if why == _NO_RANGE else f"a {why}"
    return PonderaError(f"parameter {name!r} has {lack}. Give its lowest and its highest value.")


def _uses(model: Model, name: str) -> list[Use]:
    return _components(model, name) if name in model.parameters else [use_of(model, name)]


def _components(model: Model, name: str) -> list[Use]:
    require_known(name, model.parameters, "parameter")
    return model.parameters[name].uses


def _part(value: float | tuple[float, ...], use: Use) -> float:
    return value[use.component or 0] if isinstance(value, tuple) else value


def _law(parameter: Parameter) -> Law | None:
    return parameter.distribution.law if parameter.distribution else None
