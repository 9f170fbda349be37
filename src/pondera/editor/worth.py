"""What each option is worth, beside its bar in Query mode."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from pondera.base.errors import PonderaError
from pondera.base.text import amount
from pondera.decisions.solution import Solution
from pondera.model import Evidence
from pondera.views.cards import Card
from pondera.views.scene import Scene

_MOST_OPTIONS = 100  # each takes a query of the whole model


def with_option_values(
    scene: Scene, solution: Solution, findings: Evidence, do: Mapping[str, str]
) -> Scene:
    def valued(card: Card) -> Card:
        with suppress(PonderaError):  # the findings come after the decision, or it is no diagram's
            worth = _written(solution.option_values(card.node.name, findings, do=do), measure)
            return replace(card, bars=[b._replace(worth=worth.get(b.label, "")) for b in card.bars])
        return card

    decisions, measure = solution.policies, "EU" if solution.wtp is None else "NB"
    if sum(len(policy.options) for policy in decisions.values()) > _MOST_OPTIONS:
        return scene
    return scene._replace(cards=[valued(c) if c.node.name in decisions else c for c in scene.cards])


def _written(values: Mapping[str, float], measure: str) -> dict[str, str]:
    """A value that is all rounding error beside the others is shown as 0."""
    least = 1e-9 * max(map(abs, values.values()))
    return {o: f"{measure} {amount(v if abs(v) > least else 0.0)}" for o, v in values.items()}
