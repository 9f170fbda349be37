"""Options that depart from the best strategy, against sums over every world."""

from itertools import product
from random import Random

import pytest
from diagrams import Diagram
from hypothesis import given
from oracle import random_findings, seeds

import pondera


def with_decisions(seed):
    while not (diagram := Diagram(rng := Random(seed))).decisions:
        seed += 1
    return diagram, rng


def by_enumeration(diagram, best, evidence, taken):
    """Return the probability of the findings, and that times the expected utility."""
    total = gain = 0
    for states in product(*diagram.case.states.values()):
        world = dict(zip(diagram.case.states, states, strict=True))
        mass = diagram.mass(world, evidence)
        if mass and all(world[d] == (taken.get(d) or p[world]) for d, p in best.policies.items()):
            total, gain = total + mass, gain + mass * diagram.payoff(world)
    return total, gain


@given(seeds)
def test_the_first_option_is_followed_by_the_best_that_can_still_be_done(seed):
    diagram, _ = with_decisions(seed)
    first = diagram.decisions[0]
    for option, value in pondera.solve(diagram.model).option_values(first).items():
        assert value == pytest.approx(diagram.rollback({}, start={first: option})[1], abs=1e-9)


@given(seeds)
def test_an_option_is_taken_after_any_findings(seed):
    diagram, rng = with_decisions(seed)
    best, decision = pondera.solve(diagram.model), rng.choice(diagram.decisions)
    taken = {d: rng.choice(diagram.case.states[d]) for d in diagram.decisions if rng.random() < 0.4}
    evidence, _ = random_findings(rng, diagram.case, list(diagram.case.rows))
    is_early = diagram.model.descendants(decision).isdisjoint(evidence)
    for option in diagram.case.states[decision]:
        do = {**taken, decision: option}
        total, gain = by_enumeration(diagram, best, evidence, do)
        if not total:
            with pytest.raises(pondera.ImpossibleEvidence):
                best.infer(evidence, do=do)
            continue
        expected, outcome = pytest.approx(gain / total, abs=1e-9), best.infer(evidence, do=do)
        assert (outcome.utility, outcome[decision][option]) == (expected, 1)
        if is_early:
            assert best.option_values(decision, evidence, do=taken)[option] == expected


def test_the_published_values():
    calf = pondera.solve(pondera.example("calf"))
    assert calf.option_values("Treat") == pytest.approx({"yes": 1343.6, "no": 962})
    show = pondera.solve(pondera.example("tv-show"))
    doors = show.option_values("Second choice", {"Opened": "left"}, do={"First choice": "right"})
    assert doors == pytest.approx({"left": 0, "middle": 2 / 3, "right": 1 / 3})


@pytest.mark.parametrize(
    ("example", "ask", "words"),
    [
        ("fever", lambda s: s.option_values("Test", {"Reading": "high"}), "comes after 'Test'"),
        ("fever", lambda s: s.option_values("Test", {"Test": "yes"}), "comes after 'Test'"),
        ("fever", lambda s: s.infer(do={"Flu": "yes"}), "no decision 'Flu'"),
        ("fever", lambda s: s.infer(do={"Test": "yse"}), "Did you mean 'yes'"),
        ("pigs-limid", lambda s: s.option_values(next(iter(s.policies))), "Impose the option"),
    ],
)
def test_what_has_no_answer_is_refused(example, ask, words):
    with pytest.raises(pondera.PonderaError, match=words):
        ask(pondera.solve(pondera.example(example)))
