"""What goes wrong while a cohort runs, said in its author's terms and not by its nodes."""

from collections.abc import Mapping

from pondera.model.cohorts.parts import IN_THE_SLICE, STATE, STRATEGY, key_of
from pondera.model.timing import split


def strategy_named(choices: str) -> str:
    """Name a strategy by itself, if its decision is the only one.

    >>> strategy_named("Strategy=new"), strategy_named("Drug=new")
    ("'new'", 'Drug=new')
    """
    decision, _, choice = choices.partition("=")
    return repr(choice) if decision == STRATEGY and "=" not in choice else choices


def beyond_lookup(node: str, given: Mapping[str, str], cause: str) -> str | None:
    """Reword a fault if it is that of a look-up whose table lacks its key."""
    name, values = split(node)[0], {split(parent)[0]: value for parent, value in given.items()}
    state, key = values.get(split(STATE)[0]), values.get(key_of(name))
    if state is None or key is None or repr(key_of(name)) not in cause:
        return None
    return (
        f"state {state!r}: the look-up {name.removesuffix(IN_THE_SLICE)!r} has no row for {key}. "
        "Extend its table, or shorten the horizon."
    )
