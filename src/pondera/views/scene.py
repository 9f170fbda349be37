"""What a model, a posterior, a solution or an outcome puts into each node's card."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pondera.base.errors import TooLarge
from pondera.base.text import amount
from pondera.decisions.outcome import Outcome
from pondera.decisions.problem import Problem
from pondera.decisions.solution import Solution
from pondera.inference.posterior import Posterior
from pondera.model import Finding, Model, Node, Role
from pondera.model.relations import Product, Sum
from pondera.views.briefs import in_brief
from pondera.views.cards import Card, Mark, bars_of


class Scene(NamedTuple):
    model: Model
    cards: list[Card]
    captions: Sequence[str] = ()


def scene_of(subject: Model | Posterior | Solution) -> Scene:
    if isinstance(subject, Model):
        return Scene(subject, _cards(subject, {}, {}, {}))
    if isinstance(subject, Solution):
        return _solution_scene(subject)
    lines, captions = {}, []
    if isinstance(subject, Outcome):
        lines, captions = _means(subject), [total_of(subject)]
    return Scene(subject.model, _cards(subject.model, marks_of(subject), lines, subject), captions)


def marks_of(posterior: Posterior) -> dict[str, Mark]:
    if isinstance(posterior, Outcome):
        problem = posterior.problem
        later = {n: f for n, f in posterior.evidence.items() if n not in problem.evidence}
        marks = {name: Mark("later", _as_words("seen after", f)) for name, f in later.items()}
        return _premises(problem) | marks
    marks = {n: Mark("observed", _as_words("observed", f)) for n, f in posterior.evidence.items()}
    return marks | {name: Mark("forced", f"set to {state}") for name, state in posterior.do.items()}


def total_of(outcome: Outcome) -> str:
    measure = "utility" if outcome.objective.wtp is None else "net benefit"
    return f"Expected {measure}: {amount(outcome.utility)}"


def _solution_scene(solution: Solution) -> Scene:
    # The findings and imposed policies that the summary goes on to list are in the cards.
    model, marks = solution.model, _premises(solution.strategy.problem)
    lines = {name: in_brief(policy) for name, policy in solution.policies.items()}
    try:
        outcome = solution.infer()
        cards = _cards(model, marks, lines | _means(outcome), outcome)
    except TooLarge:
        captions = [*solution.headline(), "The probabilities need more memory than there is."]
        return Scene(model, _cards(model, marks, lines, {}), captions)
    return Scene(model, cards, solution.headline())


def _cards(
    model: Model,
    marks: Mapping[str, Mark],
    lines: Mapping[str, Sequence[str]],
    marginals: Mapping[str, Mapping[str, float]],
) -> list[Card]:
    return [
        Card(
            node,
            marks.get(node.name),
            lines.get(node.name, ()),
            bars_of(marginals[node.name]) if node.name in marginals else (),
            _nature(node, model),
        )
        for node in model
    ]


def _nature(node: Node, model: Model) -> str:
    if node.always_observed:
        return "always observed"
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
    known = {n: Mark("observed", _as_words("known before", f)) for n, f in problem.evidence.items()}
    return known | {n: Mark("imposed", f"imposed: {how}") for n, how in problem.imposed.items()}


def _as_words(verb: str, finding: Finding) -> str:
    if isinstance(finding, Mapping):
        return "likelihood given" if verb == "observed" else f"{verb}: a likelihood"
    return f"{verb}: {finding if isinstance(finding, str) else format(finding, '.15g')}"
