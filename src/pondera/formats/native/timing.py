"""The `[timing]` table of a Markov model."""

from dataclasses import replace
from typing import Any

from pondera.formats.native.schema import TimingEntry, entry_of
from pondera.formats.native.source import PlacedError, under
from pondera.formats.native.text import Section
from pondera.model.timing import Timing, duration


def read(given: dict[str, Any]) -> Timing:
    with under("timing", subject="timing"):
        if "discount" in given:
            cause = "a discount belongs to a criterion. Move it under [criteria.NAME]."
            raise PlacedError(cause, "discount")
        entry = entry_of(given, TimingEntry)
        with under("cycle"):
            timing = Timing(None, *duration(entry.cycle))
        for key in ("horizon", "counting", "built_for"):
            with under(key):
                timing = replace(timing, **{key: getattr(entry, key)})
    return timing


def stated(timing: Timing) -> Section:
    is_exact = duration(timing.cycle)[0] == timing.cycle_length
    cycle = timing.cycle if is_exact else f"{float(timing.cycle_length)!r} {timing.cycle_unit}s"
    horizon = {} if timing.horizon is None else {"horizon": timing.horizon}
    built = {} if timing.built_for is None else {"built_for": timing.built_for}
    return Section({**horizon, "cycle": cycle, **built, "counting": timing.counting}.items())
