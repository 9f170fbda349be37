"""Explanations of an answer, against enumeration."""

import json
import random
import re
from itertools import accumulate, pairwise
from math import inf, log, log2, prod

import pytest
from chain_oracle import mass, random_chain
from oracle import random_case, random_findings

import pondera

YES_NO = ["yes", "no"]


def questions(count, most=6):
    """Yield a case, its model, possible findings, interventions, and a node that is in doubt."""
    for rng in map(random.Random, range(count)):
        case = random_case(rng, most)
        node = rng.choice(list(case.states))
        evidence, do = random_findings(rng, case, [n for n in case.states if n != node])
        evidence |= {n: rng.choice(s) for n, s in case.states.items() if rng.random() < 0.2}
        evidence = {n: f for n, f in evidence.items() if n != node and n not in do}
        if rng.random() < 0.2 and len(case.states[node]) > 1:
            evidence[node] = {state: rng.choice([0.5, 1, 3]) for state in case.states[node]}
        if total(case, evidence, do):
            yield case, case.to_model(), evidence, do, node


def total(case, evidence, do):
    return case.mass([], evidence, do)[()]


def posterior(case, node, evidence, do):
    masses = list(case.mass([node], evidence, do).values())
    return [m / sum(masses) for m in masses]


def without(evidence, name):
    return {other: finding for other, finding in evidence.items() if other != name}


def verdict(after, before):
    gaps = list(accumulate(a - b for a, b in zip(after[::-1], before[::-1], strict=True)))
    rises, falls = max(gaps) > 1e-12, min(gaps) < -1e-12
    word = [["equal", "lower"], ["higher", "incomparable"]][rises][falls]
    return word, pytest.approx(max(map(abs, gaps)), abs=1e-11)


def log_odds_gain(after, before, at):
    def log_odds(chances):
        rest = sum(chances[:at] + chances[at + 1 :])
        return -inf if not chances[at] else log(chances[at] / rest) if rest else inf

    return 0 if log_odds(after) == log_odds(before) else log_odds(after) - log_odds(before)


@pytest.mark.parametrize("is_split", [False, True])
def test_weights(monkeypatch, is_split):
    if is_split:  # as the batch is in a large network
        monkeypatch.setattr("pondera.engine.batch._ANOTHER_GROUP", -1e30)
    for case, model, evidence, do, node in questions(250):
        why = pondera.explain(model, evidence, node, do=do)
        now, prior = posterior(case, node, evidence, do), posterior(case, node, {}, do)
        assert [s.posterior for s in why.shifts.values()] == pytest.approx(now)
        assert [s.prior for s in why.shifts.values()] == pytest.approx(prior)
        at = case.states[node].index(why.state)
        assert now[at] - prior[at] == pytest.approx(
            max(a - b for a, b in zip(now, prior, strict=True))
        )
        first = pondera.explain(model, evidence, (node, "s0"), do=do)
        for name, finding in evidence.items():
            own, before = why.weights[name], posterior(case, node, without(evidence, name), do)
            alone = posterior(case, node, {name: finding}, do)
            assert (own.verdict, own.distance) == verdict(now, before)
            assert own.without == pytest.approx(before[at])
            assert own.weight == pytest.approx(log_odds_gain(now, before, at), abs=1e-9)
            assert own.alone == pytest.approx(log_odds_gain(alone, prior, at), abs=1e-9)
            assert first.weights[name][3:] == verdict(
                [1 - now[0], now[0]], [1 - before[0], before[0]]
            )
            assert why.chains.reaches(name) or own.verdict == "equal"
        json.dumps(why.to_dict(), allow_nan=False)
        assert why.claim in why.sentences()[0]


def test_conflict():
    def measure(case, evidence, do):
        apart = prod(total(case, {name: finding}, do) for name, finding in evidence.items())
        return pytest.approx(log(apart / total(case, evidence, do)), abs=1e-9)

    for case, model, evidence, do, node in questions(150):
        within = pondera.explain(model, evidence, node, do=do).conflict
        for found in pondera.conflict(model, evidence, do=do), within:
            assert found.measure == measure(case, evidence, do)
            for name in evidence:
                rest = measure(case, without(evidence, name), do)
                assert found.findings[name].conflict_without == rest


def test_changes():
    for case, model, evidence, do, _ in questions(100):
        for other in {}, dict(list(evidence.items())[:1]):
            moved = pondera.changes(
                model, evidence, against=other, do=do, against_do=do, threshold=0
            )
            for name in case.states:
                cases = (posterior(case, name, known, do) for known in (evidence, other))
                assert moved[name][:2] == verdict(*cases)


def test_mutual_information():
    def entropy(case, nodes, evidence, do):
        masses = [m for m in case.mass(nodes, evidence, do).values() if m]
        return -sum(m / sum(masses) * log2(m / sum(masses)) for m in masses)

    for case, model, evidence, do, node in questions(150):
        ranking = pondera.rank_observations(model, evidence, node, do=do)
        assert set(case.states) - {node, *evidence, *do} <= set(ranking)
        assert list(ranking.values()) == sorted(ranking.values(), reverse=True)
        for name, bits in ranking.items():
            one, other, both = (
                entropy(case, n, evidence, do) for n in ([node], [name], [node, name])
            )
            assert (bits, ranking.entropy) == pytest.approx((one + other - both, one), abs=1e-11)


def test_chains_are_the_nodes_of_all_simple_paths():
    def paths(model, kept, path, end):
        if path[-1] == end:
            yield path
            return
        for other in kept & {*model.parents(path[-1]), *model.children(path[-1])} - set(path):
            yield from paths(model, kept, [*path, other], end)

    def is_open(model, path, seen):
        triples = zip(path, path[1:], path[2:], strict=False)
        return all({a, c} <= set(model.parents(b)) for a, b, c in triples if b in seen)

    for rng in map(random.Random, range(300)):
        model = pondera.Model()
        for at in range(9):
            parents = rng.sample(list(model.nodes), min(at, rng.choice([0, 1, 1, 2, 2])))
            model.add_chance(f"n{at}", YES_NO, parents=parents)
            model.set_relation(f"n{at}", pondera.Uniform())
        end, *seen = rng.sample(list(model.nodes), 4)
        chains = pondera.explain(model, dict.fromkeys(seen, "yes"), end).chains
        above = model.ancestors(end, *seen) | set(seen)
        kept = {end} | {n for n in above if not model.d_separated(n, end, set(seen) - {n})}
        links = set()
        for name in seen:
            own = list(paths(model, kept, [name], end)) if name in kept else []
            assert chains.reaches(name) == bool(own)
            free = {n for path in own if is_open(model, path, seen) for n in path[1:-1]}
            assert free <= set(chains.between(name)) <= set(chains.nodes)
            assert chains.is_direct(name) == ([name, end] in own)
            assert chains.reaches(name) == bool(chains.between(name) or chains.is_direct(name))
            links |= {frozenset(pair) for path in own for pair in pairwise(path)}
        assert set(map(frozenset, chains.links)) == links
        assert set(chains.nodes) == {end}.union(*links)


def test_no_finding_is_said_to_act_through_one_that_blocks_it():
    findings = {"xray": "yes", "smoke": "no", "dysp": "yes"}
    chains = pondera.explain(pondera.example("asia"), findings, "lung").chains
    assert chains.between("xray") == ("either",)
    assert chains.between("smoke") == ("bronc", "either", "dysp")
    assert ("smoke", "bronc") in chains.links


def test_chain_graphs_with_and_without_a_set_member():
    for seed in range(60):
        chain = random_chain(seed, zeros=0)
        node, *others = list(chain.states)
        do = {others.pop(): "x"} if seed % 2 else {}
        evidence, worlds = dict.fromkeys(others[:3], "x"), chain.worlds(do)
        why = pondera.explain(chain.model(), evidence, (node, "x"), do=do)
        apart = prod(mass(worlds, {name: "x"}) for name in evidence)
        assert why.conflict.measure == pytest.approx(log(apart / mass(worlds, evidence)), abs=1e-9)
        for name, own in why.weights.items():
            rest = without(evidence, name)
            assert own.without == pytest.approx(
                mass(worlds, rest | {node: "x"}) / mass(worlds, rest)
            )
            assert why.chains.reaches(name) or not own.weight


def test_a_finding_keeps_its_weight_when_the_posterior_rounds_to_one():
    model = pondera.Model()
    model.add_chance("Class", {"yes": 0.5, "no": 0.5})
    signs = [f"sign {at}" for at in range(130)]
    for name in signs:
        model.add_chance(name, YES_NO, parents="Class", table=[[0.9, 0.1], [0.0009, 0.9991]])
    why = pondera.explain(model, dict.fromkeys(signs, "yes") | {"sign 7": "no"}, "Class")
    assert why.shifts["no"].posterior == 0
    assert why.weights["sign 0"].weight == pytest.approx(log(1000))
    assert why.weights["sign 7"].weight == pytest.approx(log(0.1 / 0.9991))
    assert why.conflict.culprits == ["sign 7"]


def test_a_ladder_has_too_many_paths_to_list():
    model, below = pondera.Model(), []
    for at in range(600):
        for name in (rung := [f"left {at}", f"right {at}"]):
            model.add_chance(name, YES_NO, parents=below)
            model.set_relation(name, pondera.Uniform())
        below = rung
    chains = pondera.explain(model, {"left 599": "yes"}, "left 0").chains
    assert set(model.nodes) - set(chains.nodes) == {"right 599"}


def test_high_turns_verdicts_and_the_threshold_silences_them():
    model = pondera.Model()
    model.add_chance("A", {"yes": 0.3, "no": 0.7})
    model.add_chance("B", YES_NO, parents="A", table=[[0.9, 0.1], [0.2, 0.8]])
    assert pondera.changes(model, {"B": "yes"})["A"].verdict == "lower"
    assert pondera.changes(model, {"B": "yes"}, threshold=0.5)["A"].verdict == "equal"
    model.describe("A", high="first")
    assert pondera.changes(model, {"B": "yes"})["A"][:2] == (
        "higher",
        pytest.approx(0.27 / 0.41 - 0.3),
    )
    assert pondera.explain(model, {"B": "yes"}, "A").weights["B"].verdict == "higher"


def test_standing_findings_and_choices_are_taken_for_granted():
    asia = pondera.example("asia")
    asia.set_case("in-every-query", {"smoke": "yes"})
    why = pondera.explain(asia, {"xray": "yes"}, "lung")
    assert (list(why.weights), why.shifts["yes"].prior) == (["xray"], pytest.approx(0.1))
    assert why.changes["lung"].before["yes"] == pytest.approx(0.1)
    repeated = pondera.explain(asia, {"xray": "yes", "smoke": "yes"}, "lung")
    assert (repeated.weights, repeated.shifts) == (why.weights, why.shifts)
    overruled = pondera.explain(asia, {"smoke": "no"}, ("lung", "yes"))
    assert overruled.weights["smoke"].without == pytest.approx(0.055)
    diagram, seen = pondera.example("decide-test"), {"Dec:Test": "yes", "Test": "positive"}
    why = pondera.explain(diagram, seen, ("Disease", "present"))
    assert list(why.weights) == ["Test"]
    assert why.shifts["present"].posterior == pytest.approx(
        pondera.infer(diagram, seen, targets="Disease")["Disease"]["present"]
    )
    assert list(pondera.rank_observations(diagram, {}, "Disease")) == []
    assert pondera.rank_observations(diagram, {"Dec:Test": "yes"}, "Disease")["Test"] > 0
    with pytest.raises(pondera.PonderaError, match="what is decided"):
        pondera.explain(diagram, {"Test": "positive"}, "Disease")


def test_sentences():
    asia = pondera.example("asia")
    told = pondera.explain(asia, {"xray": "yes", "smoke": "no"}, ("lung", "yes")).sentences()
    assert told[0] == "The findings raise the probability of lung=yes from 0.0550 to 0.1423."
    assert told[1].startswith("xray=yes speaks for it, by way of either, and multiplies")
    assert told[2].startswith("smoke=no speaks against it, directly, and divides its odds by 5.762")
    assert told[3].startswith("As a whole the findings conflict")
    told = pondera.explain(asia, {"either": "no", "xray": "yes"}, ("lung", "yes")).sentences()
    assert told[1].startswith("either=no rules it out")
    assert told[2] == "Given the other findings, xray=yes adds nothing."


@pytest.mark.parametrize(
    ("evidence", "hypothesis", "message"),
    [
        ({"lung": "yes"}, "lung", "cannot be the hypothesis"),
        ({}, ("lung", "maybe"), "no state 'maybe'"),
        ({}, ["lung"], "or (node, state)"),
        ({"lung": "yes", "either": "no"}, "smoke", "probability zero"),
        ({"xray": {"yes": 0, "no": 0}}, "smoke", "probability zero"),
    ],
)
def test_refusals(evidence, hypothesis, message):
    for analysis in pondera.explain, pondera.rank_observations:
        with pytest.raises(pondera.PonderaError) as caught:
            analysis(pondera.example("asia"), evidence, hypothesis)
        assert analysis is not pondera.explain or message in str(caught.value)


def test_models_that_are_refused():
    with pytest.raises(pondera.PonderaError, match="Markov model"):
        pondera.conflict(pondera.example("hiv"), {})
    with pytest.raises(pondera.PonderaError, match="explain_decision"):
        pondera.changes(pondera.Model(kind="dan"))


def test_findings_that_stand_in_for_each_other_are_told_as_if_alone():
    asia = pondera.example("asia")
    why = pondera.explain(asia, {"tub": "yes", "lung": "yes"}, ("either", "yes"))
    assert why.sentences()[1:3] == [
        "Given the other findings, tub=yes and lung=yes each add nothing.",
        "Alone, tub=yes and lung=yes would each speak for it.",
    ]
    why = pondera.explain(asia, {"either": "yes", "xray": "no"}, ("lung", "yes"))
    assert "Alone, xray=no would speak against it." in why.sentences()


@pytest.mark.parametrize(
    "explained",
    [
        lambda m: pondera.explain_decision(m, "Therapy", evidence={"Test": "positive"}),
        lambda m: pondera.steps(m, "Disease", evidence={"Test": "positive"}),
        lambda m: pondera.steps(m),
        lambda m: pondera.sensitivity(m),
        lambda m: pondera.sensitivity(m, "Disease", "present").tornado(),
        lambda m: pondera.sensitivity(m).smallest_change(),
    ],
)
def test_decisions_steps_and_numbers_are_shown_by_titles_too(explained):
    model = pondera.example("decide-therapy")
    plain = explained(model)
    titles = {"Disease": "Illness", "Test": "Swab", "Therapy": "Pills", "Effectiveness": "Health"}
    for name, title in titles.items():
        model.describe(name, title=title)
    titled = explained(model)
    expected = re.sub("|".join(titles), lambda found: titles[found[0]], " ".join(plain.sentences()))
    assert " ".join(titled.sentences()) == expected != " ".join(plain.sentences())
    assert not re.search("|".join(titles), "\n".join(titled.sections()))
    assert next(iter(titled.to_columns().values())) == next(iter(plain.to_columns().values()))


def test_nodes_are_shown_by_their_titles_and_exported_by_their_names():
    asia, seen = pondera.example("asia"), {"xray": "yes"}
    for name, title in {"xray": "Film", "lung": "Cancer", "either": "Ill", "tub": "Ill"}.items():
        asia.describe(name, title=title)
    why = pondera.explain(asia, seen, "lung")
    assert "of Cancer=yes from" in why.sentences()[0]
    assert why.sentences()[1].startswith("Film=yes speaks for it, by way of Ill (either),")
    assert why.to_dict()["weights"]["xray"]["by_way_of"] == ["either"]
    moved = pondera.changes(asia, {}, against=seen)
    assert "Film=yes" in moved.basis
    assert "Cancer=no rose" in " ".join(moved.sentences())
    ranking = pondera.rank_observations(asia, seen, "lung")
    assert ranking.sentences()[0].startswith("Observing Ill (either) would tell most about Cancer")
