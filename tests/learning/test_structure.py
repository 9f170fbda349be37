"""Searches against exhaustive ones, and the rules that every method keeps."""

import os
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import combinations
from math import log
from random import Random

import numpy as np
import polars as pl
import pytest
from structure_oracle import (
    every_network,
    family_score,
    links_of,
    model_of,
    parents_in,
    random_cases,
    rows_of,
    signature,
)

import pondera
from pondera.engine import threads
from pondera.learning import counting
from pondera.learning.constraints import Constraints
from pondera.learning.counting import Counter
from pondera.learning.graphs import members
from pondera.learning.independence import Independence
from pondera.learning.pc import PC

M = {"AB": None, "00": 40, "01": 10, "10": 10, "11": 40}
SEARCHES = ["order", "hc", "pc"]
NETWORKS = every_network("ABCD")


def scorer(frame, score):
    family = cache(partial(family_score, frame, score=score))
    return lambda links: sum(family(*pair) for pair in parents_in(links, frame.columns).items())


def with_blanks(frame, share):
    random = np.random.default_rng(0)
    kept = {name: pl.Series(random.random(len(frame)) >= share) for name in frame.columns}
    return frame.select(pl.when(kept[name]).then(name).alias(name) for name in frame.columns)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("score", ["sparse", "bic", "bdeu"])
def test_the_order_search_finds_the_best_of_all_networks(seed, score):
    frame = random_cases(seed, 4, 400, density=0.7)[1]
    total = scorer(frame, score)
    learned = pondera.learn(frame, score=score, restarts=3)
    assert total(links_of(learned)) == pytest.approx(max(map(total, NETWORKS)))


@pytest.mark.parametrize("seed", range(6))
def test_a_climb_ends_on_a_summit_that_tabu_and_restarts_never_lower(seed):
    frame = random_cases(seed, 4, 400, density=0.8)[1]
    total, climb = scorer(frame, "bic"), partial(pondera.learn, frame, method="hc", score="bic")
    plain, tabu, again = (links_of(climb(tabu=t, restarts=r)) for t, r in [(0, 0), (9, 0), (9, 5)])
    near = [other for other in NETWORKS if len({*map(frozenset, other ^ plain)}) == 1]
    assert max(map(total, near)) <= total(plain) + 1e-5
    assert total(plain) - 1e-5 <= total(tabu) <= total(again) + 1e-5


def test_tabu_and_restarts_pass_a_summit():
    frame = random_cases(2, 9, 2000)[1]
    total, climb = scorer(frame, "bic"), partial(pondera.learn, frame, method="hc", score="bic")
    for options in {"tabu": 20}, {"tabu": 0, "restarts": 20}:
        assert total(links_of(climb(**options))) > total(links_of(climb(tabu=0))) + 1


def test_equivalence_classes_against_all_networks_of_four_nodes():
    classes, empty = defaultdict(list), model_of([], "ABCD")
    for links in NETWORKS:
        classes[signature(links)].append(links)
    assert (len(NETWORKS), len(classes)) == (543, 185)  # as published by Gillispie and Perlman
    for alike in classes.values():
        pairs = pondera.compare(model_of(alike[0], "ABCD"), empty).pairs
        assert {pair[:2] for pair in pairs if pair.first == "->"} == frozenset.intersection(*alike)
        assert (
            pondera.compare(model_of(alike[0], "ABCD"), model_of(alike[-1], "DCBA")).distance == 0
        )


def test_the_distance_counts_each_pair_that_differs():
    collider = model_of([("A", "C"), ("B", "C"), ("C", "D")], "ABCD")
    other = model_of([("A", "C"), ("C", "B"), ("A", "D")], "ABCD")
    found = pondera.compare(collider, other)
    assert {pair[:2]: pair.verdict for pair in found.differences} == {
        ("A", "C"): "other direction",
        ("B", "C"): "other direction",
        ("A", "D"): "only in the second",
        ("C", "D"): "only in the first",
    }
    assert found.distance == 4


class Oracle(Independence):
    """Answers each test from a known graph."""

    def __init__(self, model):
        frame = pl.DataFrame({name: ["a", "b"] * 64 for name in model.nodes})
        super().__init__(Counter(pondera.prepare(frame)), 0)
        self.model, self.names = model, sorted(model.nodes)

    def p_values(self, jobs):
        named = (
            ([self.names[v] for v in known], self.names[o]) for known, some in jobs for o in some
        )
        return np.array([float(self.model.d_separated(k[-1], o, k[:-1])) for k, o in named])


@pytest.mark.parametrize("seed", range(25))
def test_pc_recovers_the_class_from_true_independences(seed):
    model = random_cases(seed, 7, 1, density=0.45)[0]
    names = sorted(model.nodes)
    pc = PC(Oracle(model), Constraints(names, 7), 0.05, 7)
    pc.finish()
    links = {
        (names[p], name) for name, m in zip(names, pc.parents, strict=True) for p in members(m)
    }
    assert signature(links) == signature(links_of(model))


def test_the_tree_of_tan_has_the_most_information():
    frame = random_cases(5, 5, 500, density=0.8)[1]
    total = scorer(frame, "entropy")
    naive = {("E", feature) for feature in "ABCD"}
    assert links_of(pondera.learn(frame, method="naive", target="E")) == naive
    trees = [links for links in NETWORKS if len(links) == len({b for _, b in links}) == 3]
    learned = links_of(pondera.learn(frame, method="tan", target="E"))
    assert learned - naive in trees
    assert total(learned) == pytest.approx(max(total(naive | tree) for tree in trees))


@pytest.mark.parametrize("method", [*SEARCHES, "tan"])
@pytest.mark.parametrize("blank", [0, 0.2])
def test_the_order_of_rows_and_columns_does_not_matter(method, blank):
    frame = with_blanks(
        pondera.sample(pondera.example("asia"), 1000, seed=11).cast(pl.String), blank
    )
    shuffled = frame.sample(fraction=1, shuffle=True, seed=1).select(frame.columns[::-1])
    options = {"method": method, "target": "lung" if method == "tan" else None}
    one, other = (pondera.learn(cases, **options) for cases in (frame, shuffled))
    assert links_of(one) == links_of(other) != set()
    for name in one.nodes:
        assert one.table(name) == pytest.approx(other.table(name), abs=1e-12)


@pytest.mark.parametrize("method", SEARCHES)
def test_a_weight_counts_as_that_many_rows(method):
    frame = random_cases(7, 6, 2000)[1]
    grouped = frame.group_by(frame.columns).len()
    whole = pondera.learn(frame, method=method)
    assert pondera.learn(grouped, method=method, weights="len") == whole


def test_a_tie_is_broken_alike_in_every_process():
    assert pondera.Learner(rows_of(M), score="bic").proposals()[1].gain == pytest.approx(
        -126.262716 + 143.234606, abs=2e-6
    )
    code = (
        "import pondera, polars\n"
        f"cases = polars.DataFrame({rows_of(M).to_dict(as_series=False)})\n"
        "model = pondera.learn(cases, method='hc', score='bic')\n"
        "print([(link.source, link.target) for link in model.links])"
    )
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        run = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
        assert run.stdout.strip() == b"[('A', 'B')]"


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("method", SEARCHES)
def test_no_method_breaks_a_constraint(seed, method):
    frame, random = random_cases(seed, 7, 500, density=0.7)[1], Random(seed)
    order = random.sample(frame.columns, 7)
    tiers, pairs = [order[:2], order[5:]], random.sample(list(combinations(order, 2)), 8)
    required, forbidden = pairs[:2], [pair[:: random.choice([1, -1])] for pair in pairs[2:]]
    options = {"required": required, "forbidden": forbidden, "tiers": tiers, "max_parents": 2}
    learned = pondera.learn(frame, method=method, restarts=None if method == "pc" else 2, **options)
    links = links_of(learned)
    assert links >= set(required)
    assert links.isdisjoint([*forbidden, *((b, a) for a in tiers[0] for b in tiers[1])])
    assert max(len(node.parents) for node in learned) <= 2


@pytest.mark.parametrize("method", ["order", "hc"])
@pytest.mark.parametrize(
    "allow", [a for n in range(3) for a in combinations(["add", "remove", "reverse"], n)]
)
def test_a_starting_network_gets_only_the_edits_that_are_allowed(method, allow):
    frame = random_cases(3, 6, 1000, most_states=2, density=0.7)[1]
    start = {("A", "B"), ("B", "C"), ("C", "D"), ("D", "E"), ("E", "F"), ("A", "F"), ("B", "E")}
    model = pondera.learn(frame, required=start, max_parents=2, method="hc")
    for link in links_of(model) - start:
        model.remove_link(*link)
    links = links_of(pondera.learn(frame, method=method, model=model, start=True, allow=allow))
    before, after = ({*map(frozenset, some)} for some in (start, links))
    done = {
        "add": after - before,
        "remove": before - after,
        "reverse": {(b, a) for a, b in links} & start,
    }
    assert {verb for verb, made in done.items() if made} <= set(allow)
    assert (links != start) == bool(allow)


def test_a_model_gives_states_and_positions_but_not_links():
    model = pondera.Model()
    model.add_chance("A", ["1", "0", "2"], position=(5, 7))
    model.add_chance("B", ["0", "1"], position=(9, 9))
    learned = pondera.learn(rows_of(M), model=model)
    assert (learned["A"].position, links_of(learned)) == ((5, 7), {("A", "B")})
    assert learned.column("A") == pytest.approx(
        {"1": 50.5 / 101.5, "0": 50.5 / 101.5, "2": 0.5 / 101.5}
    )
    assert learned.column("B", {"A": "2"}) == {"0": 0.5, "1": 0.5}


@pytest.mark.parametrize("method", SEARCHES)
def test_a_constant_column_and_a_lone_row_or_column_are_harmless(method):
    frame = rows_of(M).with_columns(K=pl.lit("same"))
    learned = pondera.learn(frame, method=method, prior=0)
    assert (links_of(learned), learned.column("K")) == ({("A", "B")}, {"same": 1})
    assert links_of(pondera.learn(frame[:1], method=method)) == set()
    assert pondera.learn(frame.select("A"), method=method).column("A") == {"0": 0.5, "1": 0.5}


@pytest.mark.parametrize("method", ["order", "hc"])
def test_structural_em_finds_a_chain_of_which_no_row_is_whole(method):
    model = pondera.Model()
    model.add_chance("A", {"no": 0.5, "yes": 0.5})
    for parent, child in "AB", "BC", "CD":
        model.add_chance(child, ["no", "yes"], parents=parent, table=[[0.9, 0.1], [0.2, 0.8]])
    frame = pondera.sample(model, 4000, seed=1).select(
        pl.when(pl.int_range(4000) % 4 != at).then(name).alias(name)
        for at, name in enumerate("ABCD")
    )
    learned = pondera.learn(frame, method=method)
    assert pondera.compare(model, learned).distance == 0
    assert pondera.infer(learned, {"B": "yes"})["C"]["yes"] == pytest.approx(0.8, abs=0.03)


def test_a_link_is_as_strong_as_the_share_of_resamples_that_score_it():
    cells = {"00": 31, "01": 19, "10": 19, "11": 31}
    tables = np.random.default_rng(0).multinomial(100, np.array([*cells.values()]) / 100, 20_000)
    tables = tables.reshape(-1, 2, 2)
    expected = tables.sum(1, keepdims=True) * tables.sum(2, keepdims=True) / 100
    share = ((tables * np.log(tables / expected)).sum((1, 2)) > log(100) / 2).mean()
    frame = rows_of({"AB": None, **cells})
    for cases, weights in (frame, None), (frame.group_by("A", "B").len(), "len"):
        found = pondera.link_strengths(cases, 400, method="hc", score="bic", weights=weights)
        [link] = found.links
        assert (link.strength, link.direction) == (pytest.approx(share, abs=0.075), 0.5)
        assert [len(found.model(threshold).links) for threshold in (0.3, 0.9)] == [1, 0]


def test_strengths_depend_on_neither_the_executor_nor_the_order_of_rows():
    frame = random_cases(1, 5, 3000)[1]
    found = pondera.link_strengths(frame, 12)
    with ThreadPoolExecutor(3) as executor:
        assert pondera.link_strengths(frame.reverse(), 12, executor=executor).links == found.links
    assert signature(links_of(found.model())) == signature(
        links_of(pondera.learn(frame, score="bic"))
    )
    few = [pondera.link_strengths(frame[:100], 12, seed=seed).links for seed in (0, 1)]
    assert few[0] != few[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "hill"}, "no method 'hill'"),
        ({"score": "bdu"}, "Did you mean 'bd"),
        ({"scor": "bic"}, "Did you mean 'score'"),
        ({"method": "pc", "score": "bic"}, "no option 'score'"),
        ({"method": "pc", "significance": 5}, "Write 5% as 0.05"),
        ({"method": "tan"}, "needs a 'target'"),
        ({"required": [("A", "B"), ("B", "A")]}, "closes a cycle"),
        ({"required": ("A", "B"), "tiers": ["B", "A"]}, "also forbidden"),
        ({"forbidden": [("A", "b")]}, "Did you mean 'B'"),
        ({"tiers": ["A", ["A", "B"]]}, "in two tiers"),
        ({"start": True}, "give it as 'model'"),
        ({"alpha": 2}, "belongs to the scores"),
    ],
)
def test_a_wrong_option_is_named(options, cause):
    with pytest.raises(pondera.PonderaError, match=cause):
        pondera.learn(rows_of(M), **options)


@pytest.mark.parametrize("method", ["hc", "pc"])
def test_threads_change_nothing(method, monkeypatch):
    monkeypatch.setattr(counting, "_WORTH_THREADS", 0)
    monkeypatch.setattr(counting, "_TALL", 0)
    frame, learned = random_cases(8, 8, 1000)[1], []
    for count in 1, 3:
        monkeypatch.setattr(threads, "_chosen", count)
        learned.append(pondera.learn(frame, method=method))
    assert learned[0] == learned[1]
    assert learned[0].links


def test_a_direction_that_the_cases_leave_open_stays_as_it_started():
    asia = pondera.example("asia")
    learned = pondera.learn(pondera.sample(asia, 5000, seed=2), model=asia, start=True)
    assert {("smoke", "lung"), ("smoke", "bronc")} <= links_of(learned) <= links_of(asia)


@pytest.mark.parametrize("method", ["order", "hc"])
@pytest.mark.parametrize("score", ["k2", "bic", "entropy"])
def test_no_link_stays_that_gains_nothing(method, score):
    for seed in range(6):
        frame = random_cases(seed, 5, 60)[1].with_columns(K=pl.lit("same", pl.Enum(["same"])))
        links = links_of(pondera.learn(frame, method=method, score=score))
        total = scorer(frame, score)
        assert all(total(links) > total(links - {link}) + 1e-9 for link in links)


def test_noise_gives_no_link():
    cells = np.random.default_rng(0).integers(3, size=(1000, 20))
    frame = pl.DataFrame(cells, orient="row")
    assert pondera.learn(frame).links == pondera.link_strengths(frame, 20).model().links == ()


def test_structural_em_finds_no_link_among_counted_coins():
    coins = pl.DataFrame(np.random.default_rng(1).integers(2, size=(50_000, 4)), orient="row")
    counts = with_blanks(coins, 0.2).group_by(coins.columns).len()
    assert pondera.learn(counts, weights="len").links == ()


def test_many_variables_and_few_cases_give_hardly_a_link_by_chance():
    coins = pl.DataFrame(np.random.default_rng(1).integers(2, size=(50, 150)), orient="row")
    assert len(pondera.learn(coins).links) <= 1


@pytest.mark.parametrize("method", ["order", "hc"])
def test_a_search_ends_however_heavy_the_cases(method):
    frame = random_cases(1, 6, 500)[1]
    assert pondera.learn(frame, method=method, weights=[1e12] * 500).links


def test_pc_does_not_take_a_lack_of_cases_for_independence():
    random = np.random.default_rng(0)
    columns = [random.integers(40, size=5000)]
    for _ in range(2):
        columns.append(
            np.where(random.random(5000) < 0.7, columns[-1], random.integers(40, size=5000))
        )
    frame = pl.DataFrame(dict(zip("ABC", columns, strict=True)))
    with pytest.warns(pondera.PonderaWarning, match="could not make all the tests.*'A - C'"):
        assert len(pondera.learn(frame, method="pc", discretise="none").links) == 3


def test_the_averaged_network_has_the_directions_of_the_resamples():
    frame = pondera.sample(pondera.example("asia"), 2000, seed=1)
    start = model_of([("either", "lung"), ("either", "tub")], ["either", "lung", "tub"])
    options = {"model": start, "start": True, "allow": "reverse", "variables": "model"}
    found = pondera.link_strengths(frame, 5, **options)
    assert links_of(found.model()) == {("lung", "either"), ("tub", "either")}
    classifier = pondera.link_strengths(frame, 3, method="naive", target="lung").model()
    assert {link.source for link in classifier.links} == {"lung"}


def test_pc_makes_no_vast_table():
    column = np.random.default_rng(0).integers(100, size=2000)
    frame = pl.DataFrame(dict.fromkeys("ABCDE", column))
    with pytest.warns(pondera.PonderaWarning, match="as far as tables can hold"):
        learned = pondera.learn(frame, method="pc", discretise="none")
    assert max(len(node.parents) for node in learned) == 1


def test_undirected_links_are_not_taken_for_arrows():
    field = pondera.Model()
    for name in "AB":
        field.add_chance(name, ["no", "yes"])
    field.add_potential(["A", "B"], [[3, 1], [1, 3]])
    with pytest.raises(pondera.PonderaError, match="is undirected"):
        pondera.compare(field, field)
    with pytest.raises(pondera.PonderaError, match="is undirected"):
        pondera.learn(pondera.sample(field, 50, seed=1), model=field, start=True)
