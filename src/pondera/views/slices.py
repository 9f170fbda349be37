"""What the cards of a Markov model say: of numeric nodes, and of utilities that repeat in time."""

from pondera.base.text import amount
from pondera.decisions.strategy import Strategy
from pondera.model import Model, Node, Role
from pondera.model.relations import Delta, Function, SameAsPrevious, Shift, Table
from pondera.model.timing import split
from pondera.views.lettering import plain, width
from pondera.views.style import SMALL_SIZE

_ROOM = 190.0


def definition(node: Node, model: Model) -> str:
    """Return a numeric chance node's value, or its relation in a few words."""
    match relation := node.relation:
        case None:
            return "a number"
        case Delta(value=float(value)):
            words = f"= {amount(value)} {node.unit}"
        case Table(axes=()):
            cell = None if relation.formulas is None else relation.formulas.item()
            words = f"= {amount(relation.values.item()) if cell is None else cell} {node.unit}"
        case Shift():
            words = f"= previous + {model.timing.cycle}"
        case SameAsPrevious():
            words = "as in the previous slice"
        case Function():
            words = f"= {relation.expression}"
        case _:
            words = f"a number, by a {type(relation).__name__.lower()}"
    # A formula that was cut short could be read as another.
    return plain(words) if width(words, SMALL_SIZE) <= _ROOM else "a number, by a formula"


def with_states(model: Model) -> list[str]:
    """Return the nodes that have states, and lie within the horizon."""
    return [node.name for node in model if node.states and _time(node) <= model.timing.last]


def totals(strategy: Strategy) -> dict[str, list[str]]:
    """Write what each utility adds to the result. One that repeats says so in its first slice."""
    model, firsts, lines = strategy.model, dict[str, str](), {}
    sides = ("cost", "effect") if strategy.problem.is_priced else ("the total",)
    for node in sorted(model, key=_time):
        if node.role is Role.UTILITY:
            firsts.setdefault(split(node.name)[0], node.name)
    for variable, name in firsts.items():
        parts = variable, *(f"{variable} ({criterion})" for criterion in model.criteria)
        if own := [strategy.parts[part] for part in parts if part in strategy.parts]:
            pairs = zip(sum(own[1:], own[0]), sides, strict=True)
            adds = [f"adds {amount(total)} to {side}" for total, side in pairs if total]
            lines[name] = [*(adds or ["adds 0"]), *["over all slices"] * (variable != name)]
    return lines


def _time(node: Node) -> int:
    return split(node.name)[1] or 0
