"""What a model, a posterior or a solution puts into each node's card."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pondera.base.arrays import Ints
from pondera.base.errors import PonderaError
from pondera.decisions.policy import Policy, Rule
from pondera.decisions.solution import Solution
from pondera.inference.posterior import Posterior
from pondera.model import Evidence, Finding, Model, Node
from pondera.views.cards import MOST_ROWS, Card, Mark, bars_of, shortened


class Scene(NamedTuple):
    name: str
    cards: list[Card]
    captions: tuple[str, ...] = ()


def scene_of(subject: Model | Posterior | Solution) -> Scene:
    if isinstance(subject, Model):
        return Scene(subject.name, [Card(node) for node in subject])
    if isinstance(subject, Posterior):
        return _posterior_scene(subject)
    if isinstance(subject, Solution):
        return _solution_scene(subject)
    raise PonderaError(
        f"draw takes a model, a posterior or a solution, and not a {type(subject).__name__}."
    )


def marks_of(evidence: Evidence, do: Evidence | None = None) -> dict[str, Mark]:
    marks = {name: Mark("observed", _as_words(finding)) for name, finding in evidence.items()}
    return marks | {name: Mark("forced", f"set to {state}") for name, state in (do or {}).items()}


def in_brief(policy: Policy) -> list[str]:
    """Write a policy in a few lines, by only those observations that change the choice."""
    given, choices = _deciding(policy)
    options = shortened(policy.options)
    if not given:
        return [f"choose {options[int(choices)]}"]
    scenarios = np.argwhere(choices >= 0)
    shown = scenarios if len(scenarios) <= MOST_ROWS else scenarios[: MOST_ROWS - 1]
    lines = [f"by {', '.join(node.name for node in given)}:"]
    labels = [shortened(node.states) for node in given]
    for at in shown.tolist():
        states = ", ".join(label[i] for label, i in zip(labels, at, strict=True))
        lines.append(f"{states} → {options[choices[tuple(at)]]}")
    hidden = len(scenarios) - len(shown)
    return [*lines, f"and {hidden:,} more scenarios"] if hidden else lines


def _deciding(policy: Policy) -> tuple[list[Node], Ints]:
    """Return the nodes that change the choice, and the choices, with -1 where none can arise."""
    given: list[Node] = []
    choices = np.where(policy.possible, policy.choices, -1)
    for name in policy.given:
        agreed = choices.max(axis=len(given), keepdims=True)
        if ((choices == agreed) | (choices < 0)).all():
            choices = agreed.squeeze(len(given))
        else:
            given.append(policy.model[name])
    return given, choices


def _posterior_scene(posterior: Posterior) -> Scene:
    marks = marks_of(posterior.evidence, posterior.do)
    bars = {name: bars_of(marginal) for name, marginal in posterior.items()}
    cards = [Card(n, marks.get(n.name), bars=bars.get(n.name, ())) for n in posterior.model]
    return Scene(posterior.model.name, cards)


def _solution_scene(solution: Solution) -> Scene:
    model, marks = solution.model, marks_of(solution.evidence)
    marks |= {name: _imposed(model[name], rule) for name, rule in solution.imposed.items()}
    lines = {name: in_brief(policy) for name, policy in solution.policies.items()}
    cards = [Card(node, marks.get(node.name), lines.get(node.name, ())) for node in model]
    # The findings and imposed policies that the summary goes on to list are in the cards.
    return Scene(model.name, cards, tuple(solution.summary()[: 1 if solution.wtp is None else 2]))


def _imposed(node: Node, rule: Rule) -> Mark:
    if rule.option is None:
        return Mark("imposed", "imposed policy")
    return Mark("imposed", f"imposed: {node.states[rule.option]}")


def _as_words(finding: Finding) -> str:
    if isinstance(finding, Mapping):
        return "likelihood given"
    return f"observed: {finding if isinstance(finding, str) else format(finding, '.15g')}"
