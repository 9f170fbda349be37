"""The command that says why a model answers as it does."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import click

import pondera
from pondera.base.errors import PonderaError
from pondera.base.text import printable
from pondera.cli import console, options
from pondera.cli.arguments import (
    evidence_of,
    flag,
    refuse_together,
    require_free,
    states_of,
    target_of,
)
from pondera.cli.outputs import Outputs
from pondera.cli.settings import open_problem
from pondera.model import Model, Role

_PARTS = {
    "changes": "Show how each posterior moved from the prior.",
    "conflict": "Show whether the findings fit together.",
    "next": "Rank observations by what they would tell of the target.",
    "sensitivity": "Show how the target's state, or the expected utility, turns on each number.",
    "steps": "Work through Bayes' rule for the target, or a tree's roll-back.",
    "influences": "Show the sign and strength of each link.",
    "describe": "Put the target, or the whole model, into words.",
}
_FLAGS = {"policies": "--policy", "evidence": "findings", "state": "state of the target"}


@dataclass
class _Question:
    """What was typed. A part takes what it uses, so that whatever is left can be refused."""

    model: Model
    given: dict[str, Any]

    def take(self, *names: str) -> dict[str, Any]:
        return {name: self.given.pop(name) for name in names if name in self.given}

    def one(self, name: str) -> Any:
        return self.given.pop(name, None)

    def target(self) -> Any:
        if "target" not in self.given:
            raise PonderaError("name the node that this is about with --target.")
        return self.one("target")

    def terms(self) -> dict[str, Any]:
        """Take the options of `solve`."""
        timing = "horizon", "counting", "discount"
        return self.take("evidence", "wtp", "policies", "exact", "exclude", *timing)


@click.command()
@options.source
@click.option(
    "--target", "-t", metavar="NODE[=STATE]", help="The hypothesis, or the decision, to explain."
)
@options.together(*(click.option(flag(n), is_flag=True, help=text) for n, text in _PARTS.items()))
@click.option("--against", metavar="CASE", help="Show the changes from this stored case.")
@click.option("--threshold", type=float, metavar="D", help="The least change. By default 0.001.")
@click.option(
    "--candidate", multiple=True, metavar="NODE", help="With --next, rank only these. Repeatable."
)
@options.do
@options.wtp
@options.settings
@click.option("--sentences", is_flag=True, help="Print sentences instead of tables.")
@click.option("--picture", type=options.FILE, metavar="FILE", help="Write an .svg picture.")
@options.outputs
def explain(source: str, sentences: bool, picture: Path | None, **asked: Any) -> None:
    """Explain a hypothesis, a decision or a model.

    With --target, weigh each finding for or against it. Without, show what the findings moved, or
    if there are none the links' influences. For a diagram, say why a decision's best option wins.
    """
    refuse_together(**{part: asked[part] for part in _PARTS})
    refuse_together(sentences=sentences, json=asked["as_json"])
    if picture is not None:
        require_free(picture, source)
    outputs, question = Outputs(asked, source), _question(source, asked)  # type: ignore[arg-type]
    part = next((part for part in _PARTS if asked[part]), None) or _usual_part(question)
    analysis = _ANALYSES[part](question)
    if unused := [_FLAGS.get(name, flag(name)) for name in question.given]:
        about = flag(part) if part in _PARTS else f"the explanation of a {part}"
        raise PonderaError(f"{about} takes no {' or '.join(unused)}. Leave that out.")
    _deliver(analysis(), outputs, sentences, picture)


def _question(source: str, asked: Any) -> _Question:
    model, terms = open_problem(source, asked)
    terms.pop("parameters")  # which the model has taken
    target, state = target_of(model, asked["target"])
    given = terms | {
        "target": target,
        "state": state,
        "do": states_of(model, asked["do"]) or None,
        "policies": terms["policies"] or None,
        "against": None if (case := asked["against"]) is None else evidence_of(model, (), case),
        "candidate": asked["candidate"] or None,
        "threshold": asked["threshold"],
        "wtp": asked["wtp"],
    }
    return _Question(model, {name: value for name, value in given.items() if value is not None})


def _usual_part(question: _Question) -> str:
    model, given = question.model, question.given
    if "against" in given or "threshold" in given:
        return "changes"
    if (target := given.get("target")) is not None:
        is_chance = target in model and model[target].role is Role.CHANCE
        return "hypothesis" if is_chance or model.is_network else "decision"
    if not model.is_network:
        return "decision"
    return "changes" if given.keys() & {"evidence", "do"} else "influences"


def _reasons(asked: _Question) -> partial[Any]:
    node, state = asked.target(), asked.one("state")
    hypothesis = node if state is None else (node, state)
    return partial(
        pondera.explain, asked.model, asked.one("evidence"), hypothesis, **asked.take("do")
    )


def _changes(asked: _Question) -> partial[Any]:
    chosen = asked.take("evidence", "do", "against", "threshold")
    return partial(pondera.changes, asked.model, targets=asked.one("target"), **chosen)


def _conflict(asked: _Question) -> partial[Any]:
    return partial(pondera.conflict, asked.model, asked.one("evidence") or {}, **asked.take("do"))


def _next(asked: _Question) -> partial[Any]:
    known = asked.model, asked.one("evidence"), asked.target()
    chosen = {"candidates": asked.one("candidate"), **asked.take("do")}
    return partial(pondera.rank_observations, *known, **chosen)


def _sensitivity(asked: _Question) -> partial[Any]:
    return partial(
        pondera.sensitivity, asked.model, **asked.take("target", "state"), **asked.terms()
    )


_ANALYSES: dict[str, Callable[[_Question], partial[Any]]] = {
    "hypothesis": _reasons,
    "changes": _changes,
    "conflict": _conflict,
    "next": _next,
    "sensitivity": _sensitivity,
    "decision": lambda q: partial(pondera.explain_decision, q.model, q.one("target"), **q.terms()),
    "steps": lambda q: partial(pondera.steps, q.model, q.one("target"), **q.terms()),
    "influences": lambda q: partial(pondera.influences, q.model),
    "describe": lambda q: partial(pondera.describe, q.model, q.one("target")),
}


def _deliver(result: Any, outputs: Outputs, in_words: bool, picture: Path | None) -> None:
    if picture is not None:
        pondera.draw(result).save(picture)
    if in_words:
        outputs.save_table(result)
        console.say("\n".join(map(printable, result.sentences())))
        outputs.save_chart(result)
    else:
        outputs.deliver(result)
