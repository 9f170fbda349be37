"""The order of states that nobody has declared. The last is the "high" one."""

import re
from collections.abc import Collection

_SCALES = [
    [word.replace("_", " ") for word in scale.split()]
    for scale in (
        "false true",
        "no maybe yes",
        "off on",
        "absent present",
        "neg negative neutral pos positive",
        "normal abnormal",
        "benign malignant",
        "zero none very_low low mid med medium moderate average normal high very_high",
        "none no absent normal mild moderate severe very_severe",
        "decreased normal increased",
        "small medium large",
        "short medium long",
        "cold cool mild warm hot",
        "young adult middle-aged old",
        "very_poor bad poor fair average good very_good excellent",
        "never rarely sometimes often usually always",
        "strongly_disagree disagree neutral agree strongly_agree",
    )
]
_RANKS = [{word: rank for rank, word in enumerate(scale)} for scale in _SCALES]
_NUMBER = re.compile(r"((?:(?<![\w.])-)?[0-9]+(?:\.[0-9]+)?)")
_BOUND = re.compile(r"([<≤>≥])=? *(?=-?[0-9])")


def in_order(states: Collection[str]) -> list[str]:
    """Sort states along a common scale, or else as text whose numbers count as numbers.

    >>> in_order({"HIGH", "LOW", "NORMAL"}), in_order({"T10", "T2"})
    (['LOW', 'NORMAL', 'HIGH'], ['T2', 'T10'])
    >>> in_order({">65", "18-65", "<18"})
    ['<18', '18-65', '>65']
    """
    words = {state: state.casefold().replace("_", " ") for state in states}
    used = set(words.values())
    for ranks in _RANKS:
        if used <= ranks.keys():
            return sorted(states, key=lambda state: (ranks[words[state]], state))
    return sorted(states, key=_natural)


def _natural(state: str) -> tuple[list[str | tuple[float, int]], str]:
    bound = _BOUND.match(state)
    side = 0 if bound is None else -1 if bound[1] in "<≤" else 1
    parts = _NUMBER.split(state[bound.end() if bound else 0 :].lstrip("([").casefold())
    return [(float(part), side) if at % 2 else part for at, part in enumerate(parts)], state
