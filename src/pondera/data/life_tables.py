"""Life tables as rates of death per year, whichever measure they publish."""

import re
from itertools import pairwise
from math import inf, log1p
from typing import Any

from pondera.base.errors import PonderaError, remedy
from pondera.data.lookups import Choice, Steps, read_lookup
from pondera.data.spelling import folded

_HEADINGS = {  # in the order in which they are tried: "mortality rate (qx)" is a probability
    "nqx": re.compile(r"(?<![a-z])nq[_(]?x(?![a-z])", re.IGNORECASE),
    "qx": re.compile(r"(?<![a-z])(q[_(]?x?(?![a-z])|prob)", re.IGNORECASE),
    "mx": re.compile(r"(?<![a-z])(n?m[_(]?x|rates?|hazard)(?![a-z])", re.IGNORECASE),
}
_OF_LIVING = re.compile(r"surviv|alive|(?<![a-z])n?p[_(]?x(?![a-z])", re.IGNORECASE)
_MEANINGS = (
    "Say holds='mx' for deaths per year lived, 'qx' for the probability of dying within a year, "
    "or 'nqx' for that of dying within the row's band of ages."
)
_PER = re.compile(r"(?:per|/) ?(1(?:[,. ']?0){2,}) ?(k\b)?")
_PER_IN_WORDS = {  # the first that a heading has
    r"million": 10**6,
    r"(hundred|100)[ -]thousand": 10**5,
    r"(ten|10)[ -]thousand": 10**4,
    r"thousand|per ?mille|\N{PER MILLE SIGN}": 1000,
    r"hundred|per ?cent(age)?\b|(?<!\d)(?<!\d )%": 100,  # but not "95% limit"
}
_HIGHEST_RATE = 5  # a year, several times that of the very oldest


def read_life_table(source: Any, choice: Choice, holds: str | None = None) -> Steps:
    """Return the rates. `holds` is "mx", "qx" or "nqx", where the column's heading does not say."""
    if holds is not None and holds not in _HEADINGS:
        raise PonderaError(f"a life table holds no {holds!r}. {remedy(holds, _HEADINGS)}")
    steps = read_lookup(source, choice, lambda headings: _likeliest(headings, holds))
    if (measure := holds or _measure(steps.heading)) is None:
        raise PonderaError(f"the heading {steps.heading!r} names no measure of death. {_MEANINGS}")
    steps = _per_person(steps, _HIGHEST_RATE if measure == "mx" else 1)
    if measure == "mx":
        return steps
    steps = _before_certain_death(steps)
    widths = _widths(steps)
    if holds is None and measure == "qx" and set(widths) - {1, inf}:
        raise PonderaError(f"some rows of {steps.heading!r} are not one year wide. {_MEANINGS}")
    if measure == "nqx" and inf in widths:
        raise PonderaError(f"the last band of {steps.heading!r} has no end. {_MEANINGS}")
    years = widths if measure == "nqx" else [1.0] * len(widths)
    return steps._replace(values=[-log1p(-q) / n for q, n in zip(steps.values, years, strict=True)])


def _measure(heading: str) -> str | None:
    if _OF_LIVING.search(heading):
        return None
    return next((name for name, words in _HEADINGS.items() if words.search(heading)), None)


def _likeliest(headings: list[str], holds: str | None) -> list[str]:
    """Rates come first, since only they say how fast the oldest band dies."""
    wanted = {"mx": ["mx"], None: ["mx", "qx", "nqx"]}.get(holds, ["qx", "nqx"])
    groups = ([h for h in headings if _measure(h) == measure] for measure in wanted)
    return next(filter(None, groups), headings)


def _per_person(steps: Steps, highest: float) -> Steps:
    people = _people(folded(steps.heading))
    for age, value in zip(steps.keys, steps.values, strict=True):
        if not 0 <= value / people <= highest:
            raise PonderaError(
                f"{steps.heading!r} cannot be {value:g} at age {age:g}. Correct it, or if it is "
                "for many people, say so in the heading, as in 'qx per 1000'."
            )
    return steps._replace(values=[value / people for value in steps.values])


def _people(heading: str) -> int:
    """Return how many people a heading says that its deaths are among."""
    counts = (count for words, count in _PER_IN_WORDS.items() if re.search(words, heading))
    per = _PER.search(heading)
    in_figures = int(re.sub(r"\D", "", per[1])) * (1000 if per[2] else 1) if per else 1
    return max(in_figures, next(counts, 1))


def _before_certain_death(steps: Steps) -> Steps:
    """End the table at the probability of 1 that closes it, which says nothing of a rate."""
    if 1 not in steps.values:
        return steps
    if not (end := steps.values.index(1)):
        raise PonderaError(f"{steps.heading!r} begins with certain death. Choose another column.")
    return Steps(steps.keys[:end], steps.values[:end], steps.keys[end], steps.heading)


def _widths(steps: Steps) -> list[float]:
    widths = [high - low for low, high in pairwise(steps.keys)]
    return [*widths, (widths or [1.0])[-1] if steps.until is None else steps.until - steps.keys[-1]]
