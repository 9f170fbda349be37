"""Random small influence diagrams, against rolling back their whole decision tree."""

from collections import Counter
from itertools import combinations, permutations
from random import Random

import pytest
from diagrams import Diagram
from hypothesis import given, settings
from oracle import random_findings, seeds

import pondera
from pondera.decisions import risk
from pondera.lowering import utility


def close(value):
    return pytest.approx(value, rel=1e-9, abs=1e-9)


def solved(seed, **options):
    """Return a diagram whose findings are possible, the findings, and its solution."""
    while True:
        rng = Random(seed := seed + 1)
        diagram = Diagram(rng, **options)
        policies = {d: diagram.impose(rng, d) for d in diagram.decisions if rng.random() < 0.2}
        free = [name for name in diagram.decisions if name not in policies]
        early = set(diagram.case.states) - {*free, *diagram.model.descendants(*free)}
        evidence, _ = random_findings(rng, diagram.case, sorted(early))
        if diagram.rollback(evidence)[0] > 0:
            return (
                diagram,
                evidence,
                pondera.solve(diagram.model, evidence=evidence, policies=policies),
            )
        with pytest.raises(pondera.ImpossibleEvidence):
            pondera.solve(diagram.model, evidence=evidence, policies=policies)


@pytest.fixture(params=["whole tables", "piece by piece"])
def either_way(request, monkeypatch):
    """Small models never need the methods for large ones, so force those too."""
    if request.param == "piece by piece":
        monkeypatch.setattr(utility, "_WORTH_A_CHAIN", 0)
        monkeypatch.setattr(risk, "_AT_ONCE", 0)


@pytest.mark.usefixtures("both_ways", "either_way")
@given(seeds)
def test_the_strategy_is_optimal_and_earns_what_it_claims(seed):
    diagram, evidence, solution = solved(seed)
    total, best = diagram.rollback(evidence)
    assert solution.utility == close(best / total)
    worlds = diagram.worlds_under(solution, evidence)
    assert sum(mass * diagram.payoff(world) for world, mass in worlds) == close(best)


@pytest.mark.usefixtures("either_way")
@given(seeds)
def test_posteriors_utilities_and_risk_after_a_later_finding(seed):
    diagram, evidence, solution = solved(seed)
    later, _ = random_findings(
        Random(seed), diagram.case, [n for n in diagram.case.states if n not in evidence][-2:]
    )
    worlds = list(diagram.worlds_under(solution, {**evidence, **later}))
    if not worlds:
        with pytest.raises(pondera.ImpossibleEvidence):
            solution.infer(later)
        return
    total, outcome = sum(mass for _, mass in worlds), solution.infer(later)
    posteriors, means, totals = Counter(), Counter(), Counter()
    for world, mass in worlds:
        posteriors.update(dict.fromkeys(world.items(), mass / total))
        means.update({name: mass / total * u for name, u in diagram.utilities(world).items()})
        totals[diagram.payoff(world)] += mass / total
    assert {(n, s): p for n in outcome for s, p in outcome[n].items() if p} == close(
        dict(posteriors)
    )
    assert outcome.utilities == close(dict(means))
    profile = solution.risk_profile(later)
    assert dict(zip(profile.values, profile.probabilities, strict=True)) == close(dict(totals))
    assert profile.mean == close(outcome.utility)


@given(seeds)
def test_every_branch_of_the_tree_has_its_rolled_back_value(seed):
    diagram, evidence, solution = solved(seed, most=5)
    known = {node: finding for node, finding in evidence.items() if isinstance(finding, str)}
    stack = [(solution.tree().root, known)]
    while stack:
        branch, path = stack.pop()
        mass, best = diagram.rollback(evidence, start=path)
        assert branch.value == (close(best / mass) if mass else None)
        for later in branch.branches:
            stack.append((later, {**path, later.node: later.state}))
            if later.probability is None:
                assert later.is_optimal == (later.value == close(branch.value))
            else:
                assert later.probability == close(
                    diagram.rollback(evidence, start=stack[-1][1])[0] / mass
                )


@given(seeds)
def test_the_course_makes_the_policies_choices_and_asks_no_idle_question(seed):
    diagram, evidence, solution = solved(seed)
    for world, _ in diagram.worlds_under(solution, evidence):
        course = solution.strategy.course()
        actions = dict(course.actions)
        while course.question:
            assert len({then for _, then in course.answers}) == len(course.answers) > 1
            [course] = [then for states, then in course.answers if world[course.question] in states]
            actions.update(course.actions)
        assert actions == {name: world[name] for name in solution.policies}
        assert solution.strategy.choices.items() <= world.items()


@given(seeds)
@settings(max_examples=400)
def test_unordered_decisions_are_solved_only_if_every_order_agrees(seed):
    rng = Random(seed)
    diagram = Diagram(rng, ordered=False, most=6)
    policies = {d: diagram.impose(rng, d) for d in diagram.decisions if rng.random() < 0.15}
    orders = [
        order
        for order in permutations(diagram.decisions)
        if not any(b in diagram.model.ancestors(a) for a, b in combinations(order, 2))
    ]
    try:
        outcome = pondera.solve(diagram.model, policies=policies).utility
    except pondera.PonderaError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert len(orders) > 1
        assert outcome.startswith("no path orders the decisions")
    else:
        assert [diagram.rollback({}, order)[1] for order in orders] == close(
            [outcome] * len(orders)
        )


@given(seeds)
def test_the_value_of_information_is_the_gain_from_one_more_link(seed):
    rng = Random(seed)
    pairs = []
    while not pairs:
        diagram = Diagram(rng)
        pairs = [
            (node, decision)
            for node in diagram.case.rows
            for decision in diagram.decisions
            if decision not in diagram.model.ancestors(node)
        ]
    node, decision = rng.choice(pairs)
    value = pondera.value_of_information(diagram.model, node, before=decision).value
    without = diagram.rollback({})[1]
    diagram.case.parents[decision] = [node, *diagram.case.parents[decision]]
    assert value == close(diagram.rollback({})[1] - without)
