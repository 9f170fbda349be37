import re
from pathlib import Path

import pytest
from formats.test_native import MANUAL, round_trip
from formats.test_native_errors import assert_refused
from random_problems import model_of, random_problem

import pondera
from pondera.formats import native

START = """format = 1
kind = "dan"
[nodes.A]
states = ["no", "yes"]
[nodes.Dose]
edges = [0, 1, 2]
states = ["0.5", "1.5"]
[nodes.B]
states = ["low", "high"]
parents = ["A", "Dose"]
"""
TREE = 'format = 1\n[tree]\ndecision = "D"\nno = {}\n[tree.yes]\n'


@pytest.fixture
def full():
    return pondera.load(Path(__file__).parent / "every-asymmetry.toml")


def test_format_1_links(full):
    links = {(k.source, k.target): (dict(k.allows), k.reveals) for k in full.links}
    assert links == {
        ("Test", "Result"): ({"none": set(), "quick": {"low", "high"}}, {"quick", "full"}),
        ("Sign", "Result"): ({}, {"yes"}),
        ("Result", "Treat"): ({"low": {"no"}, "0.5": set()}, set()),
        ("Sign", "Treat"): ({}, set()),
        ("Sign", "Never"): ({"no": set(), "yes": set()}, set()),
    }
    assert [node.name for node in full if node.always_observed] == ["Sign"]
    assert full.table("Result").sum(axis=-1).round(9).tolist() == [[0, 0], [1, 1], [1, 0]]
    assert round_trip(full) == full


@pytest.mark.parametrize("kind", ["dan", "limid"])
@pytest.mark.parametrize("seed", range(25))
def test_any_comes_back_equal(kind, seed):
    model = model_of(random_problem(seed, kind, priced=True))
    assert round_trip(model) == model


def test_rows_that_cannot_occur_are_written_only_if_they_hold_something(full):
    full.set_column("Result", {"Test": "none", "Sign": "yes"}, [0.25, 0.25, 0.5])
    assert "[nodes.Result.table]\nnone.yes = [0.25, 0.25, 0.5]\nquick" in native.write(full).text
    assert round_trip(full) == full


def test_a_state_named_like_the_wildcard_is_only_a_state(full):
    full.rename_state("Test", "quick", "*")
    assert round_trip(full) == full


def test_a_row_for_any_state_also_fills_those_that_cannot_occur():
    model = native.read(f"{START}only_if.A = 'yes'\ntable.'*'.'*' = [1, 0]".encode())
    assert model.table("B")[..., 0].tolist() == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("always_observed = 'yes' #!", "true or false"),
        ("type = 'decision'\nalways_observed = true #!", "only a chance node"),
        ("type = 'decision'\nrevealed_by.A = 'yes' #!", "only a chance node"),
        ("revealed_by = 'A' #!", "a table by parent"),
        ("revealed_by.A = true #!", "a state in quotes"),
        ("revealed_by.A = 'yes'\nrevealed_by.dose = '0.5' #!", "Did you mean 'Dose'?"),
        ("only_if.B = 'low' #!", "Add it to 'parents'"),
        ("only_if.A = ['no', 'yess'] #!", "node 'B': 'A' has no state 'yess'"),
        ("only_if.Dose = '0.7' #!", "'Dose' has no state '0.7'"),
        ("allowed.A = 'no' #!", "must be a table"),
        ("allowed.A.no = 'low'\nallowed.A.yes = 'hihg' #!", "Did you mean 'high'?"),
        ("allowed.Dose.0.5 = 'low' #!", "Put a name in quotes"),
        ("only_if.A = 'yes'\nallowed.A.no = 'low' #!", "rules out A=no"),
        ("only_if.A = 'yes'\ntable.yes.'0.5' = [1, 0] #!", "A=yes, Dose=1.5: the row is missing"),
    ],
)
def test_faults_of_a_link(text, cause):
    assert_refused(START + text, cause)


def test_another_kind_says_which_one_restricts():
    assert_refused(START.replace('"dan"', '"limid"') + "only_if.A = 'yes' #!", "kind 'dan'")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TREE + "payof = 1 #!", "at D=yes: there is no key 'payof'"),
        (TREE + "chance = 'X' #!\na.probability = 0.5\nb.probability = 0.6", "sum to 1.1"),
        (TREE + "chance = 'X'\na.probability = 1\nb.payoff = 2 #!", "D=yes > X=b: it has no"),
        (TREE + "payoff.cost = 1\npayoff.effect = 'q' #!", "no parameter 'q'"),
        (TREE + "[nodes.A] #!", "both a tree and nodes"),
        ("kind = 'limid' #!\n" + TREE, "of the kind 'dan'"),
        ("format = 1\n[tree] #!", "it has no fork"),
        ("format = 1\ntree = 3 #!", "'tree' must be a table"),
    ],
)
def test_faults_of_a_tree(text, cause):
    assert_refused(text, cause)


def test_a_tree_keeps_the_rest_of_its_file():
    head = "name = 'N'\ncomment = 'C'\nproperties.by = 'Ann'\nparameters.fee = 2\n"
    model = native.read(f"{head}{TREE}payoff = 'fee'\n[cases.one]\nD = 'no'".encode())
    assert (model.name, model.comment, model.properties) == ("N", "C", (("by", "Ann"),))
    assert (model.table("Payoff of D").tolist(), model.cases) == ([0, 2], {"one": {"D": "no"}})
    assert round_trip(model) == model


def test_the_manual_s_network_markov_model_and_tree_are_finished():
    samples = re.findall(r"```toml\n(.*?)```", MANUAL.split("## Decision analysis")[1], re.DOTALL)
    network, markov, tree = (native.read(sample.encode()) for sample in samples)
    assert (markov.timing.horizon, markov.problems()) == (40, [])
    assert network.problems() == tree.problems() == []
    assert "cost of Outcome" in tree
