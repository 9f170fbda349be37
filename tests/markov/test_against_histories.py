"""Slice-by-slice evaluation against the list of all histories, and against the unrolled diagram."""

import numpy as np
import pytest
from decision_oracle import frontier, undominated
from markov_oracle import BASE, STATES, random_evidence, random_spec

import pondera
from pondera.economics.comparison import Comparison


def close(expected):
    return pytest.approx(np.array(expected, dtype=float), abs=1e-9)


def points(strategies):
    return np.array([(strategy.cost, strategy.effect) for strategy in strategies])


def as_function(strategy):
    def choose(decision, world):
        policy = strategy.policy(decision)
        known = {v if t is None else f"{v} [{t}]": value for (v, t), value in world.items()}
        return policy.options[policy.choices[tuple(STATES.index(known[n]) for n in policy.given)]]

    return choose


@pytest.mark.parametrize("seed", range(60))
def test_every_strategy_has_the_cost_and_effect_of_its_histories(seed, monkeypatch):
    if seed % 2:  # in the order that a larger model would get
        monkeypatch.setattr("pondera.markov.order._FEW_VARIABLES", 0)
    spec = random_spec(seed)
    evidence = random_evidence(spec, seed)
    result = pondera.cea(spec.model, evidence=evidence)
    expected = [spec.outcome(as_function(strategy), evidence) for strategy in result.strategies]
    assert points(result.strategies) == close(expected)
    outcomes = [spec.outcome(strategy, evidence) for strategy in spec.strategies()]
    for wtp in (0, 0.3, 1, 7):
        best = result.best(wtp)
        highest = max(wtp * effect - cost for cost, effect in outcomes)
        assert wtp * best.effect - best.cost == pytest.approx(highest, abs=1e-9)


@pytest.mark.parametrize("seed", range(60, 120))
def test_the_unrolled_diagram_has_the_same_strategies(seed):
    spec = random_spec(seed)
    evidence = random_evidence(spec, seed)
    result = pondera.cea(spec.model, evidence=evidence)
    diagram = pondera.expand(spec.model, evidence=evidence)
    assert diagram.kind == "influence-diagram"
    assert points(pondera.cea(diagram).frontier) == close(points(result.frontier))
    best = result.best(1)
    assert best.infer().utility == pytest.approx(best.objective.net(best.totals), abs=1e-9)
    # It keeps its parameters, even those on which a tree branches.
    values = {"p": 0.35, "price": -1, "start": 0.5}
    other = pondera.cea(spec.model, evidence={}, parameters=values).frontier
    assert points(pondera.cea(diagram, evidence={}, parameters=values).frontier) == close(
        points(other)
    )


@pytest.mark.parametrize("seed", range(120, 160))
def test_each_draw_has_the_totals_of_its_histories(seed, monkeypatch):
    if seed % 2:  # in as many stages as a long horizon would need
        monkeypatch.setattr("pondera.markov.program._SLOTS_IN_A_STAGE", 1)
        monkeypatch.setattr("pondera.markov.program._MOVES_IN_A_STAGE", 1)
    if seed % 3:  # as a crowded cohort would be
        monkeypatch.setattr("pondera.markov.lumping._WORTH_LUMPING", 0)
        monkeypatch.setattr("pondera.markov.columns._WORTH_SCATTERING", 1)
    spec, rng = random_spec(seed), np.random.default_rng(seed)
    evidence = {name: f for name, f in random_evidence(spec, seed).items() if name == "G"}
    draws = {"p": rng.random(3), "price": rng.normal(size=3), "start": np.array([0.25, 1, 1.5])}
    for model in (spec.model, pondera.expand(spec.model)):
        comparison = Comparison(model, draws, {"evidence": evidence})
        found = np.stack(comparison.evaluate(draws), axis=-1)
        if model is spec.model:
            strategies = comparison.basis.strategies
            expected = [
                [
                    spec.outcome(as_function(s), evidence, {n: draws[n][at] for n in BASE})
                    for s in strategies
                ]
                for at in range(3)
            ]
            assert found == close(expected)
        best = (found[..., 1] - found[..., 0]).max(axis=1)
        assert best == close([max(effect - cost for cost, effect in row) for row in expected])


@pytest.mark.parametrize("seed", range(160, 190))
def test_the_evolution_is_that_of_the_histories(seed):
    spec = random_spec(seed)
    evidence = random_evidence(spec, seed)
    strategies = pondera.cea(spec.model, evidence=evidence).strategies
    traces = {v: pondera.evolution(spec.model, v, evidence=evidence) for v in ("X", "C", "V")}
    for at, strategy in enumerate(strategies):
        worlds = spec.weighed(as_function(strategy), evidence)
        for variable, trace in traces.items():
            expected = [
                sum(
                    m * (w["X", t] == "a" if variable == "X" else w[variable, t]) for w, m in worlds
                )
                for t in trace.cycles
            ]
            assert trace.values[at, :, 0] == close(expected)
    sides = [pondera.evolution(spec.model, side, evidence=evidence) for side in ("cost", "effect")]
    assert np.hstack([side.totals for side in sides]) == close(points(strategies))


def test_the_kernel_gives_the_same_uncompiled(both_ways):
    spec = random_spec(3)
    outcomes = undominated(spec.outcome(strategy, {}) for strategy in spec.strategies())
    assert points(pondera.cea(spec.model).frontier) == close(frontier(outcomes)[0])
