"""What a model, a posterior, a solution or an outcome puts into each node's card."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from math import nan
from typing import Literal, NamedTuple

from pondera.base.errors import TooLarge
from pondera.base.text import amount
from pondera.decisions.conditions import timing_lines
from pondera.decisions.outcome import Outcome
from pondera.decisions.problem import Problem
from pondera.decisions.solution import Solution
from pondera.inference.posterior import Posterior
from pondera.model import Evidence, Finding, Kind, Model, Node, Role
from pondera.model.findings import PRE_RESOLUTION
from pondera.model.relations import Product, Sum
from pondera.views import slices
from pondera.views.boxes import with_side
from pondera.views.briefs import in_brief
from pondera.views.cards import Card, Mark, bars_of
from pondera.views.lettering import case_tag
from pondera.views.marginals import caveats, filled, is_continuous
from pondera.views.markings import Stroke, Tint


class Scene(NamedTuple):
    model: Model
    cards: list[Card]
    captions: Sequence[str] = ()
    strokes: Mapping[tuple[str, str], Stroke] = {}  # by source and target


def scene_of(subject: Model | Posterior | Solution) -> Scene:
    if isinstance(subject, Model):
        return Scene(subject, _cards(subject, {}, {}, {}), _timing(subject))
    if isinstance(subject, Solution):
        return _solution_scene(subject)
    lines, captions = {}, caveats(subject)
    if isinstance(subject, Outcome):
        lines, captions = _means(subject), headline_of(subject)
    return Scene(subject.model, _cards(subject.model, marks_of(subject), lines, subject), captions)


def findings_alone(model: Model, case: str) -> Scene:
    """Show a stored case, and what is known before it, without what follows from them."""
    if model.is_network:
        marks = _marks("observed", "observed", model.cases.get(case, {}))
    else:
        marks = _marks("later", "seen after", model.cases.get(case, {}))
        marks |= _marks("observed", "known before", model.cases.get(PRE_RESOLUTION, {}))
    return Scene(model, _cards(model, marks, {}, {}), _timing(model))


def with_empty_bars(scene: Scene) -> Scene:
    """List each node's states, with no probabilities."""
    cards = [replace(c, bars=bars_of(dict.fromkeys(c.node.states, nan))) for c in scene.cards]
    return scene._replace(cards=cards)


def flagged(scene: Scene, problems: Mapping[str, str]) -> Scene:
    """Put a flag on each node that has a problem."""
    cards = [replace(c, problem=p) if (p := problems.get(c.node.name)) else c for c in scene.cards]
    return scene._replace(cards=cards)


def tinted(scene: Scene, tints: Mapping[str, Tint]) -> Scene:
    """Wash nodes red, blue or violet, by how their distributions moved."""
    cards = [replace(c, tint=t) if (t := tints.get(c.node.name)) else c for c in scene.cards]
    return scene._replace(cards=cards)


def stroked(scene: Scene, strokes: Mapping[tuple[str, str], Stroke]) -> Scene:
    """Colour, sign or dim links. An undirected one may be named from either end, or from both."""
    return scene._replace(strokes={**scene.strokes, **strokes})


def focused(scene: Scene, names: Container[str]) -> Scene:
    """Dim all other nodes, and every link that has one of those at an end."""
    cards = [c if c.node.name in names else replace(c, is_dim=True) for c in scene.cards]
    return scene._replace(cards=cards)


def side_by_side(scenes: Mapping[str, Scene]) -> Scene:
    """Put the scenes of several cases of one model into one, each under its letter."""
    numbered = list(enumerate(scenes.items(), 1))
    captions = [
        " · ".join([f"{case_tag(n)} {name}", *scene.captions]) for n, (name, scene) in numbered
    ]
    cards = zip(*(scene.cards for scene in scenes.values()), strict=True)
    return Scene(next(iter(scenes.values())).model, [*map(_merged, cards)], captions)


def _merged(cards: Sequence[Card]) -> Card:
    numbered = list(enumerate(cards, 1))
    place = {state: at for at, state in enumerate(cards[0].node.states)}
    bars = [(n, bar) for n, card in numbered for bar in card.bars]
    bars.sort(key=lambda pair: place.get(pair[1].label, len(place)))
    lines = [f"{case_tag(n)} {card.mark.text}" for n, card in numbered if card.mark]
    lines += [f"{case_tag(n)} {line}" for n, card in numbered for line in card.lines]
    profiles = [one._replace(case=n) for n, card in numbered for one in card.profiles]
    merged = replace(cards[0], mark=None, lines=lines, profiles=profiles)
    return replace(merged, bars=[b for _, b in bars], cases=[n for n, _ in bars])


def marks_of(posterior: Posterior) -> dict[str, Mark]:
    forced = {name: Mark("forced", f"set to {state}") for name, state in posterior.do.items()}
    if isinstance(posterior, Outcome):
        problem = posterior.problem
        later = {n: f for n, f in posterior.evidence.items() if n not in problem.evidence}
        return _premises(problem) | _marks("later", "seen after", later) | forced
    return _marks("observed", "observed", posterior.evidence) | forced


def headline_of(outcome: Outcome) -> list[str]:
    measure = outcome.objective.measure
    return [f"Expected {measure}: {amount(outcome.utility)}", *timing_lines(outcome.problem.origin)]


def _solution_scene(solution: Solution) -> Scene:
    model, marks = solution.model, _premises(solution.strategy.problem)
    lines = {name: in_brief(policy) for name, policy in solution.policies.items()}
    # The summary goes on to list findings and imposed policies. Those are in the cards, except in
    # a Markov model, where they may lie in slices that are not drawn.
    is_timed = model.kind is Kind.MID
    captions = solution.summary() if is_timed else solution.headline()
    try:
        lines |= slices.totals(solution.strategy) if is_timed else {}
        outcome = solution.infer(targets=slices.with_states(model) if is_timed else None)
        cards = _cards(model, marks, lines if is_timed else lines | _means(outcome), outcome)
    except TooLarge:
        captions = [*captions, "The probabilities need more memory than there is."]
        return Scene(model, _cards(model, marks, lines, {}), captions)
    return Scene(model, cards, captions)


def _timing(model: Model) -> list[str]:
    """An unfinished Markov model may have no horizon yet."""
    has_horizon = model.kind is Kind.MID and model.timing.horizon is not None
    return timing_lines(model) if has_horizon else []


def _cards(
    model: Model,
    marks: Mapping[str, Mark],
    lines: Mapping[str, Sequence[str]],
    marginals: Mapping[str, object],
) -> list[Card]:
    sides = dict.fromkeys(model.inputs, "input") | dict.fromkeys(model.outputs, "output")
    cards = [
        Card(
            node,
            marks.get(node.name),
            lines.get(node.name, ()),
            nature=with_side(
                sides.get(node.name, ""), _nature(node, model, is_marked=node.name in marks)
            ),
        )
        for node in model
    ]
    return [filled(card, model, marginals) for card in cards]


def _nature(node: Node, model: Model, *, is_marked: bool) -> str:
    if node.always_observed:
        return "always observed"
    if is_continuous(node, model):
        return "continuous"
    if node.is_number:
        return "" if is_marked else slices.definition(node, model)  # a finding replaces a value
    if node.role is Role.DECISION:
        return "policy imposed" if node.relation and not is_marked else ""
    if isinstance(node.relation, Sum | Product):
        return "Σ sum" if isinstance(node.relation, Sum) else "Π product"
    is_super_value = any(model[parent].role is Role.UTILITY for parent in node.parents)
    return "ƒ function" if is_super_value and node.relation else ""


def _means(outcome: Outcome) -> dict[str, list[str]]:
    return {
        name: [f"expected {amount(mean)} {outcome.model[name].unit}".rstrip()]
        for name, mean in outcome.utilities.items()
    }


def _premises(problem: Problem) -> dict[str, Mark]:
    known = _marks("observed", "known before", problem.evidence)
    return known | {n: Mark("imposed", f"imposed: {how}") for n, how in problem.imposed.items()}


def _marks(kind: Literal["observed", "later"], verb: str, findings: Evidence) -> dict[str, Mark]:
    return {name: Mark(kind, _as_words(verb, finding)) for name, finding in findings.items()}


def _as_words(verb: str, finding: Finding) -> str:
    if isinstance(finding, Mapping):
        return "likelihood given" if verb == "observed" else f"{verb}: a likelihood"
    return f"{verb}: {finding if isinstance(finding, str) else format(finding, '.15g')}"
