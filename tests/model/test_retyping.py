"""Types, bins and d-separation, without a browser."""

from itertools import combinations, permutations
from math import inf

import numpy as np
import pytest
from scipy import stats

import pondera
from pondera import Boolean, Intervals, Numbered
from pondera.editor.bins import Bins
from pondera.editor.query import NOT_EXACTLY, Query
from pondera.explaining.separation import separated
from pondera.model.domain import Labelled, Numeric
from pondera.model.retyping import retype, set_domain, with_edges


@pytest.mark.parametrize("kinds", [*permutations([Labelled, Boolean, Numbered, Intervals], 2)])
def test_a_change_of_type_keeps_the_numbers_and_the_findings(kinds):
    model = pondera.example("asia")
    model.set_case("seen", {"either": "yes"})
    before = pondera.infer(model, model.cases["seen"])
    for kind in kinds:
        retype(model, "either", kind)
        assert type(model["either"].domain) is kind
        after = pondera.infer(model, model.cases["seen"])
        assert after["lung"] == pytest.approx(before["lung"])
        assert after["dysp"] == pytest.approx(before["dysp"])
    if kinds[-1] is Boolean:
        assert model["either"].states == ("no", "yes")


def test_an_expression_outlives_bins_and_types_and_so_does_a_childs():
    model = pondera.Model()
    model.add_numeric("X", "Normal(1, sd=2)")
    model.add_chance("High", Boolean(), parents=["X"], relation="X > 3")
    retype(model, "X", Intervals)
    for edges in [-inf, 3, inf], [-inf, 0, 1, 3, 4, inf], [-inf, -1, 2, 3, 5, inf]:
        set_domain(model, "X", Intervals(edges))
        assert model.table("X") == pytest.approx(np.diff(stats.norm(1, 2).cdf(edges)))
    assert pondera.infer(model)["High"]["true"] == pytest.approx(stats.norm.sf(1), abs=0.1)
    retype(model, "X", Numeric)
    assert not model.problems()
    assert str(model["X"].relation.expression) == "Normal(1, sd=2)"


def test_a_change_that_an_expression_does_not_fit_changes_nothing():
    model = pondera.Model()
    model.add_chance("X", Numbered([0, 1]), relation="Binomial(1, 0.5)")
    model.add_chance("Twice", Numbered([0, 2, 4]), parents=["X"], relation="2 * X")
    before = model.copy()
    for name, values in ("X", [1, 2]), ("X", [0, 1, 3]), ("Twice", [0, 1]):
        with pytest.raises(pondera.PonderaError, match=r"node '(X|Twice)'"):
            set_domain(model, name, Numbered(values))
        assert model == before
    set_domain(model, "X", Numbered([0, 2, 1]))
    assert pondera.infer(model)["Twice"]["2"] == 0.5


def test_a_change_of_type_keeps_the_numbers_that_states_stand_for():
    model = pondera.Model()
    model.add_chance("Dose", {"none": 0.5, "2.5": 0.25, "10": 0.25})
    model.add_chance("On", Numbered([1, 0]), table=[0.25, 0.75])
    retype(model, "Dose", Numbered)
    retype(model, "On", Boolean)
    assert model["Dose"].domain.values == (0, 2.5, 10)
    assert model.column("On") == {"false": 0.75, "true": 0.25}


def test_intervals_come_back_from_their_labels():
    model, bins = pondera.Model(), Intervals([-inf, 0.5, 7], belongs=["left"] * 3)
    model.add_chance("X", bins, table=[0.25, 0.75])
    retype(model, "X", Labelled)
    retype(model, "X", Intervals)
    assert (model["X"].domain, model.table("X").tolist()) == (bins, [0.25, 0.75])


def test_bins_keep_their_closed_sides_and_other_bins_their_names():
    bins = Bins(Intervals([0, 4, 8, inf], ["a", "b", "c"], ["right", "left", "left", "left"]))
    bins.split(1)
    bins.split(3)
    assert bins.domain().states == ("a", "(4, 6]", "(6, 8]", "(8, 10]", "(10, inf)")
    bins.merge(1)
    assert bins.domain().states[:2] == ("a", "(4, 8]")
    bins.make_equal(-0.1, 0.2, 3, below=True, above=False)
    assert bins.edges == [-inf, -0.1, 0, 0.1, 0.2]
    for edges in [], [1], [2, 1, 3]:
        with pytest.raises(pondera.PonderaError, match="rising"):
            with_edges(bins.intervals, edges)


@pytest.mark.parametrize("seed", range(12))
def test_the_separated_nodes_are_those_whose_findings_would_change_nothing(seed):
    random, model = np.random.default_rng(seed), pondera.Model()
    links = [pair for pair in combinations("ABCDEF", 2) if random.random() < 0.35]
    for name in "ABCDEF":
        parents = [source for source, target in links if target == name]
        table = random.dirichlet([1, 1], [2] * len(parents))
        model.add_chance(name, ["no", "yes"], parents=parents, table=table)
    name, hard, soft = random.permutation([*"ABCDEF"]).tolist()[:3]
    findings = {hard: "yes", soft: {"no": 0.2, "yes": 0.9}}
    chance = pondera.infer(model, findings)[name]["yes"]
    idle = {
        other
        for other in model.nodes.keys() - {name, hard}
        if abs(pondera.infer(model, {**findings, other: "no"})[name]["yes"] - chance) < 1e-12
    }
    assert separated(model, name, findings) == idle


def test_a_decision_is_not_separated_from_what_an_earlier_one_knew():
    model = pondera.Model()
    model.add_chance("Sign", {"no": 0.5, "yes": 0.5})
    model.add_decision("First", ["no", "yes"], parents=["Sign"])
    model.add_decision("Second", ["no", "yes"], parents=["First"])
    assert separated(model, "Second", {"First": "no"}) == set()
    model.set_kind("limid")
    assert separated(model, "Second", {"First": "no"}) == {"Sign"}


def test_a_network_too_dense_for_exact_inference_gets_an_offer_and_no_numbers():
    model, roots = pondera.Model(), [f"R{at}" for at in range(16)]
    for root in roots:
        model.add_chance(root, dict.fromkeys("abcdefgh", 0.125))
    table = np.random.default_rng(1).dirichlet([5, 5], (8, 8))
    for pair in combinations(roots, 2):
        model.add_chance("".join(pair), ["no", "yes"], parents=pair, table=table)
    model.set_case("case 1", {name: "yes" for name in model.nodes if name not in roots})
    refused = Query().scene(model)
    assert refused.captions[1] == NOT_EXACTLY
    assert "method=" not in refused.captions[0]
    assert np.isnan([bar.share for card in refused.cards for bar in card.bars]).all()
    assert "Approximate" in Query(method="loopy").scene(model).captions[0]


@pytest.mark.parametrize("kind", [Numbered, Intervals])
def test_the_states_that_a_node_starts_with_give_way_until_numbers_go_by_them(kind):
    model = pondera.Model()
    model.add_chance("New", ["absent", "present"])
    model.add_decision("Treat", ["no", "yes"])
    model.add_utility("Cost", parents="Treat", table=[0, 5])
    for name in "New", "Treat":
        retype(model, name, kind)
    assert model["New"].states == (("0", "1") if kind is Numbered else ("[0, 1)", "[1, 2]"))
    assert model["Treat"].states == ("no", "yes")
