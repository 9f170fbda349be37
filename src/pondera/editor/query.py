"""What the canvas shows in Query mode."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pondera.base.errors import PonderaError
from pondera.decisions import departing
from pondera.editor import faults
from pondera.editor.calls import Call
from pondera.editor.controls import sentence
from pondera.editor.propagating import with_moves, with_unknowns
from pondera.editor.worth import with_option_values
from pondera.inference.approximate.methods import SAMPLERS, USUAL_SAMPLES
from pondera.model import Finding, Kind, Model, Node, Role
from pondera.model.findings import PRE_RESOLUTION, STANDING, as_plain
from pondera.views.cards import Mark
from pondera.views.expansion import USUAL_RELEVANCE, is_expanded
from pondera.views.scene import Scene, findings_alone, scene_of, side_by_side, with_empty_bars
from pondera.views.style import MOST_CASES

FIRST_CASE = "case 1"
NOT_EXACTLY = "An approximate method can answer:"

_ADVICE = re.compile(r"(?<=\.) (?=[^.]*method=)")
_SEED = 1  # so that the line of Python gives the very numbers on the canvas


class Query(NamedTuple):
    case: str = FIRST_CASE  # which takes new findings
    is_comparing: bool = False
    is_paused: bool = False
    digits: int = 4
    wtp: float | None = None
    threshold: float = USUAL_RELEVANCE  # the least relevance of a node that has its bars
    purposes: frozenset[str] | None = None  # if any are chosen, only these nodes have theirs
    toggled: frozenset[str] = frozenset()  # nodes that are exceptions to those two
    shows_signs: bool = False  # which a qualitative model always does
    known_before: str | None = None  # the case from which signs show the move
    method: str = "exact"
    samples: int = USUAL_SAMPLES

    def cases(self, model: Model) -> list[str]:
        before = [] if model.is_network else [PRE_RESOLUTION]
        names = list(dict.fromkeys([*before, *model.cases, self.case]))
        return names if names != before else [*names, FIRST_CASE]

    def scene(self, model: Model) -> Scene:
        scene = self._paused(model) if self.is_paused else self._updated(model)
        cards = [
            replace(card, bars=(), cases=(), profiles=())
            if not self.expands(card.node)
            else replace(card, digits=self.digits)
            for card in scene.cards
        ]
        return scene._replace(cards=cards)

    def expands(self, node: Node) -> bool:
        return is_expanded(node, self.threshold, self.purposes) != (node.name in self.toggled)

    def do(self, model: Model, case: str) -> dict[str, str]:
        """Return a case's interventions, as far as the model as it is now can take them."""
        stored = model.interventions.get(case, {}).items()
        return {name: str(state) for name, state in stored if may_force(model, case, name)}

    def call(self, model: Model, case: str) -> Call:
        """Return the call that gives what a model says in a case."""
        found = as_plain(model.cases.get(case, {}))
        if model.is_network:
            options = {"do": self.do(model, case) or None, **self._options()}
            return Call("infer", (found,) if found else (), options)
        solve = Call("solve", (), {"wtp": self.wtp if model.criteria else None})
        do = self.do(model, case)
        if case == PRE_RESOLUTION or not (found or do):
            return solve
        return solve.then("infer", *[found] * bool(found), do=do or None)

    def _options(self) -> dict[str, object]:
        if self.method in SAMPLERS:
            return {"method": self.method, "samples": self.samples, "seed": _SEED}
        return {} if self.method == "exact" else {"method": self.method}

    def _paused(self, model: Model) -> Scene:
        return self._unanswered(model, "Updating is paused.")

    def _unanswered(self, model: Model, *captions: str) -> Scene:
        return self._premises(model, self.case)._replace(captions=captions)

    def _updated(self, model: Model) -> Scene:
        if model.kind is Kind.MID and model.timing.horizon is None:
            raise PonderaError(
                "the model has no horizon. Choose Edit, select nothing, and give one on the right."
            )
        names = self.cases(model) if self.is_comparing else [self.case]
        if len(names) > MOST_CASES:
            raise PonderaError(f"at most {MOST_CASES} cases can be compared. Clear some.")
        try:
            scenes = self._scenes(model, names)
        except PonderaError as error:
            # The library's advice is in Python's words. Here there are buttons for it.
            cause, *advice = _ADVICE.split(sentence(error), maxsplit=1)
            if self.method != "exact" or not advice or not model.is_network:
                raise
            return self._unanswered(model, cause, NOT_EXACTLY)
        return side_by_side(scenes) if names[1:] else scenes[self.case]

    def _scenes(self, model: Model, cases: Sequence[str]) -> dict[str, Scene]:
        if is_qualitative := model.derived(faults.unknown):
            scenes = {name: self._premises(model, name) for name in cases}
        else:
            scenes = self._answers(model, cases)
        if is_qualitative or self.shows_signs:
            return {name: self._signed(scene, model, name) for name, scene in scenes.items()}
        return scenes

    def _signed(self, scene: Scene, model: Model, case: str) -> Scene:
        call, remarks = self.propagation(model, case), []
        if self.do(model, case) or self.do(model, self.known_before or ""):
            remarks = ["Signs are not propagated from an intervention."]
        elif not call.arguments[0]:
            remarks = ["Click a state to see which way it moves the other nodes."]
        else:
            try:
                scene = with_moves(scene, call.run(model))
                remarks = ["Signs hold every open decision fixed."] * (not model.is_network)
            except PonderaError as error:
                remarks = [sentence(error)]
        return scene._replace(captions=[*scene.captions, *remarks])

    def propagation(self, model: Model, case: str) -> Call:
        """Return the call that gives the signs of what a case adds to what is known before."""
        earlier = [self.known_before, *[PRE_RESOLUTION] * (not model.is_network)]
        given = {
            n: f for c in earlier if c != case for n, f in model.cases.get(c or "", {}).items()
        }
        new = {n: f for n, f in model.cases.get(case, {}).items() if given.get(n) != f}
        return Call("propagate", (as_plain(new),), {"given": as_plain(given) or None})

    def _premises(self, model: Model, case: str) -> Scene:
        """Return a case's findings and interventions, with states that can be clicked."""
        scene = with_unknowns(with_empty_bars(findings_alone(model, case)))
        do = self.do(model, case)
        marks = {name: Mark("forced", f"set to {state}") for name, state in do.items()}
        cards = [replace(c, mark=marks.get(c.node.name, c.mark)) for c in scene.cards]
        return scene._replace(cards=cards)

    def _answers(self, model: Model, cases: Sequence[str]) -> dict[str, Scene]:
        calls = {name: self.call(model, name) for name in cases}
        if model.is_network:
            return {name: scene_of(call.run(model)) for name, call in calls.items()}
        solution = self.call(model, PRE_RESOLUTION).run(model)  # once, for all the cases
        return {
            name: with_option_values(
                scene_of(call.finish(solution)),
                solution,
                model.cases.get(name, {}),
                self.do(model, name),
            )
            for name, call in calls.items()
        }


def all_findings(model: Model, case: str) -> dict[str, Finding]:
    """Return a case's findings, on top of those that are known before any decision."""
    before = {} if model.is_network else model.cases.get(PRE_RESOLUTION, {})
    return {**before, **model.cases.get(case, {})}


def may_force(model: Model, case: str, name: str) -> bool:
    """Say whether a case can set a node: any of a network, or an open decision of a diagram."""
    if case in (PRE_RESOLUTION, STANDING):
        return False
    if model.is_network:
        return True
    is_open = model[name].role is Role.DECISION and not model[name].is_imposed
    is_solved = model.kind in departing.KINDS and not model.derived(faults.unknown)
    return is_open and is_solved


def unasked(model: Model) -> Scene:
    """Return the model alone, with the findings that its analyses will use."""
    is_plain = model.is_network
    return with_unknowns(scene_of(model) if is_plain else findings_alone(model, PRE_RESOLUTION))
