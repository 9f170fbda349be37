"""What the canvas shows in Query mode."""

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
        scenes = {name: scene_of(answer(model, name, self.wtp)) for name in names}
        scene = side_by_side(scenes) if names[1:] else scenes[self.case]
        cards = [
            replace(card, bars=(), cases=())
            if card.node.name in self.contracted
            else replace(card, digits=self.digits)
            for card in scene.cards
        ]
        return scene._replace(cards=cards)


def answer(model: Model, case: str, wtp: float | None) -> Posterior | Solution:
    """Return what a model says in one of its cases."""
    findings = model.cases.get(case, {})
    if model.kind is Kind.BAYESIAN_NETWORK:
        return pondera.infer(model, findings)
    solution = pondera.solve(model, wtp=wtp if model.criteria else None)
    return solution.infer(findings) if findings and case != PRE_RESOLUTION else solution
