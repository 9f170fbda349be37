"""`hazard`: a rate, and if they are needed a shape, a clock and the event's state."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from pondera.formats.native.schema import Text, entry_of
from pondera.formats.native.source import under
from pondera.formats.native.text import Section
from pondera.model.expressions import parse
from pondera.model.relations import Family, Function, Hazard

_Term = Annotated[float | str, Meta(description="a number, or an expression in quotes")]


class HazardEntry(Struct):
    rate: _Term
    shape: _Term | None = None
    clock: Text | None = None
    event: Text | None = None


def read(family: Family, node: dict[str, Any]) -> Hazard:
    with under("hazard"):
        entry_of(given := node["hazard"], HazardEntry)
        Hazard(0).bound(family)
        for key, value in given.items():  # one by one, to tell whose line is at fault
            with under(key):
                Hazard(**{"rate": 0, key: value}).bound(family)
        return Hazard(**given).bound(family)


def stated(hazard: Hazard, family: Family) -> dict[str, Any]:
    keys = {
        "rate": text_of(hazard.rate, family),
        "shape": hazard.shape and text_of(hazard.shape, family),
        "clock": hazard.clock,
        "event": hazard.event,
    }
    return {"hazard": Section((key, value) for key, value in keys.items() if value is not None)}


def text_of(function: Function, family: Family) -> str:
    parse(text := function.text(family))  # or the file would be saved and never open again
    return text
