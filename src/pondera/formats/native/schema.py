"""The keys of format 1. Each description finishes the sentence "It must be ..."."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from msgspec import Meta, Struct, ValidationError, convert
from msgspec.structs import fields

from pondera.base.errors import remedy
from pondera.formats.base import shortened
from pondera.formats.native.source import QUOTING, PlacedError

FORMAT = 1
NUMERIC = "numeric"  # the `type` of a chance node that is a number

Text = Annotated[str, Meta(description="text in quotes")]
Number = Annotated[float, Meta(description="a number")]
Flag = Annotated[bool, Meta(description="true or false, without quotes")]
Names = Annotated[tuple[str, ...], Meta(description='a list of names in quotes, like ["a", "b"]')]
States = Annotated[str | tuple[str, ...], Meta(description="a state in quotes, or a list of them")]
ByParent = Annotated[dict[str, Any], Meta(description='a table by parent, like { Test = "yes" }')]
Pair = Annotated[tuple[float, float], Meta(description="a list of two numbers")]
Argument: TypeAlias = float | str | tuple[float | str | tuple[float, ...], ...]
Sections = Annotated[dict[str, Any], Meta(description="a table with an entry for each name")]
Notes = Annotated[
    dict[str, str] | list[tuple[str, str]],
    Meta(description='a table of texts, like { author = "Ann" }'),
]

_Family = Annotated[
    dict[str, dict[str, Argument] | list[tuple[str, Argument]]],
    Meta(
        description="one family with its arguments, like { beta = { alpha = 2, beta = 8 } }",
        min_length=1,
        max_length=1,
    ),
]


class FileEntry(Struct):
    format: int
    kind: Text = ""
    name: Text = ""
    comment: Text = ""
    properties: Notes = []
    inputs: Names = ()
    outputs: Names = ()
    timing: Annotated[dict[str, Any], Meta(description="a table, under [timing]")] | None = None
    criteria: Sections = {}
    parameters: Sections = {}
    nodes: Sections = {}
    potentials: Sections = {}
    tree: Annotated[dict[str, Any], Meta(description="a table: the first fork")] | None = None
    cohort: Annotated[dict[str, Any], Meta(description="a table, under [cohort]")] | None = None
    cases: Sections = {}
    interventions: Sections = {}
    instances: Sections = {}
    classes: Sections = {}


class ClassFileEntry(Struct):
    file: Text


class InstanceEntry(Struct):
    """An instance, less its "class", which is no name for a field."""

    bind: Annotated[
        dict[str, str], Meta(description='a table of nodes by input, like { Stock = "Start" }')
    ] = {}
    position: Pair | None = None
    comment: Text = ""


class NodeEntry(Struct):
    """A node, less the keys of its relation, which `relations` reads."""

    type: Text = "chance"
    boolean: Flag = False
    states: Names | None = None
    edges: Annotated[tuple[float, ...], Meta(description="a list of rising numbers")] | None = None
    values: Annotated[tuple[float, ...], Meta(description="a list of numbers")] | None = None
    belongs: Names | None = None
    range: Annotated[str, Meta(description='an interval in quotes, like "[0, 120]"')] | None = None
    parents: Names | None = None
    neighbours: Names | None = None
    position: Pair | None = None
    title: Text = ""
    purpose: Text = ""
    relevance: Number | None = None
    high: Text = "last"
    comment: Text = ""
    unit: Text = ""
    precision: Number | None = None
    points: Annotated[int, Meta(description="a whole number")] | None = None
    criterion: Text | None = None
    properties: Notes = []
    always_observed: Flag = False
    only_if: ByParent = {}
    allowed: ByParent = {}
    revealed_by: ByParent = {}
    signs: Annotated[dict[str, str], Meta(description='a table of signs, like { Age = "+" }')] = {}
    synergies: Annotated[
        list[dict[str, Any]],
        Meta(description='a list of tables, like [{ parents = ["A", "B"], sign = "+" }]'),
    ] = []
    constraints: Annotated[
        tuple[str, ...], Meta(description='a list of texts, like ["P(Rain=yes) <= 0.3"]')
    ] = ()


class SynergyEntry(Struct):
    parents: Names
    sign: Text
    state: Text | None = None


class PotentialEntry(Struct):
    nodes: Names
    table: Any = None


class CriterionEntry(Struct):
    side: Text = "effect"
    unit: Text = ""
    weight: Number | None = None
    scale: Number = 1.0
    discount: Annotated[float, Meta(description="a fraction, like 0.03 for 3%")] = 0.0
    discount_per: Text = "year"


class TimingEntry(Struct):
    horizon: Annotated[float, Meta(description="a number of cycles, without quotes")] | None = None
    cycle: Annotated[str, Meta(description='a length with its unit, like "3 months"')] = "1 year"
    counting: Annotated[
        str | tuple[float, ...], Meta(description="a name in quotes, or a list of weights")
    ] = "end"
    built_for: Text | None = None


class ParameterEntry(Struct):
    value: Annotated[
        float | tuple[float, ...] | Literal["mean"],
        Meta(description='a number or a list of numbers, or "mean" for that of its distribution'),
    ]
    distribution: _Family | None = None
    range: Pair | None = None
    unit: Text = ""
    source: Text = ""


_Entry = TypeVar("_Entry", bound=Struct)


def entry_of(given: object, schema: type[_Entry], also: Collection[str] = ()) -> _Entry:
    """Return a table as its schema. `also` names keys that someone else reads."""
    table = as_table(given)
    for key, value in table.items():
        if key not in schema.__struct_fields__ and key not in also:
            known = (*schema.__struct_fields__, *also)
            # [nodes.a.b] is how a node named a.b looks without its quotes.
            hint = f" {QUOTING}" if isinstance(value, dict) else ""
            raise PlacedError(f"there is no key {key!r} here. {remedy(key, known)}{hint}", key)
    try:
        return convert(table, schema)
    except ValidationError:
        raise _fault(table, schema) from None


def as_table(given: object) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise PlacedError(f"it must be a table of keys and values, not {shown(given)}.")
    return given


def value_of(table: dict[str, Any], key: str, annotation: Any) -> Any:
    """Return the value of one key as its type, or None if it is absent."""
    try:
        return convert(table[key], annotation) if key in table else None
    except ValidationError:
        wanted = _description(annotation)
        raise PlacedError(f"{key!r} must be {wanted}, not {shown(table[key])}.", key) from None


def shown(value: object) -> str:
    return shortened(str(value).lower() if isinstance(value, bool) else repr(value))


def _fault(table: dict[str, Any], schema: type[Struct]) -> PlacedError:
    for field in fields(schema):
        value_of(table, field.name, field.type)
    missing = next(f.name for f in fields(schema) if f.required and f.name not in table)
    return PlacedError(f"the key {missing!r} is missing. Add it.")


def _description(annotation: Any) -> str:
    annotated = annotation if hasattr(annotation, "__metadata__") else annotation.__args__[0]
    return str(annotated.__metadata__[0].description)
