"""What the canvas shows in Query mode."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pondera
from pondera.base.errors import PonderaError
from pondera.decisions.solution import Solution
from pondera.inference.posterior import Posterior
from pondera.model import Kind, Model
from pondera.model.findings import PRE_RESOLUTION
from pondera.views.scene import Scene, findings_alone, scene_of, side_by_side

FIRST_CASE, MOST_COMPARED = "case 1", 6


class Query(NamedTuple):
    case: str = FIRST_CASE  # which takes new findings
    is_comparing: bool = False
    is_paused: bool = False
    digits: int = 4
    wtp: float | None = None
    contracted: frozenset[str] = frozenset()  # nodes without their bars

    def cases(self, model: Model) -> list[str]:
        before = [] if model.kind is Kind.BAYESIAN_NETWORK else [PRE_RESOLUTION]
        return list(dict.fromkeys([*before, FIRST_CASE, *model.cases, self.case]))

    def scene(self, model: Model) -> Scene:
        if self.is_paused:
            scene = findings_alone(model, model.cases.get(self.case, {}))
            return scene._replace(captions=["Updating is paused."])
        names = self.cases(model) if self.is_comparing else [self.case]
        if len(names) > MOST_COMPARED:
            raise PonderaError(f"at most {MOST_COMPARED} cases can be compared. Clear some.")
        scenes = {name: scene_of(one) for name, one in self.answers(model, names).items()}
        scene = side_by_side(scenes) if names[1:] else scenes[self.case]
        cards = [
            replace(card, bars=(), cases=())
            if card.node.name in self.contracted
            else replace(card, digits=self.digits)
            for card in scene.cards
        ]
        return scene._replace(cards=cards)

    def answers(self, model: Model, cases: Sequence[str]) -> Mapping[str, Posterior | Solution]:
        """Return what a model says in each of these cases."""
        findings = {name: model.cases.get(name, {}) for name in cases}
        if model.kind is Kind.BAYESIAN_NETWORK:
            return {name: pondera.infer(model, found) for name, found in findings.items()}
        solution = pondera.solve(model, wtp=self.wtp if model.criteria else None)
        return {
            name: solution.infer(found) if found and name != PRE_RESOLUTION else solution
            for name, found in findings.items()
        }
