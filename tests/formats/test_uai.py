"""UAI's model and evidence files."""

from math import exp
from pathlib import Path

import numpy as np
import pytest
from chain_oracle import random_chain

import pondera
from pondera.formats.cases import add_cases, encoded_cases
from pondera.formats.saving import encoded
from pondera.inference.partition import log_partition
from pondera.loading import decoded
from pondera.model import Kind

PATH = Path("model.uai")
WET = "BAYES\n3\n2 2 2\n3\n3 0 1 2\n1 0\n1 1\n8 .99 .01 .8 .2 .9 .1 0 1\n2 .2 .8\n2 .5 .5\n"


def opened(text):
    return decoded(text.encode(), PATH)


def whole(model):
    return pondera.joint(model, list(model.nodes)).table


def test_the_last_variable_is_the_child_and_the_fastest():
    model = opened(WET)
    assert model.kind is Kind.BAYESIAN_NETWORK
    assert model.column("2", {"0": "0", "1": "1"}) == {"0": 0.8, "1": 0.2}


def test_tables_that_are_not_distributions_keep_their_product():
    model = opened("BAYES 2  2 2  2  1 0  2 0 1  2 .5 .5  4 .2 .1 0 0")
    assert whole(model) == pytest.approx(np.array([[2 / 3, 1 / 3], [0, 0]]))
    assert exp(log_partition(model)) == pytest.approx(0.15)


def test_constants_repeated_scopes_and_free_variables_all_count():
    model = opened("MARKOV 3  2 2 3  3  0  2 0 1  2 1 0  1 10  4 1 2 3 4  4 5 6 7 8")
    assert exp(log_partition(model)) == pytest.approx(10 * 3 * (5 + 14 + 18 + 32))


@pytest.mark.parametrize("seed", range(20))
def test_a_markov_network_comes_back_with_its_numbers(seed):
    model = random_chain(seed, zeros=0, most_components=1).model()
    model.rename_node(next(iter(model.nodes)), 'é # "x"\n')
    data, remark = encoded(model, PATH)
    assert "names and states" in remark
    assert whole(back := decoded(data, PATH)) == pytest.approx(whole(model))
    assert encoded(back, PATH) == (data, "")


@pytest.mark.parametrize("name", ["asia", "noisy-or"])
def test_a_bayesian_network_comes_back_with_its_numbers(name):
    model = pondera.example(name)
    back = decoded(encoded(model, PATH)[0], PATH)
    assert back.kind is Kind.BAYESIAN_NETWORK
    assert whole(back) == pytest.approx(whole(model))


def test_what_would_change_its_meaning_is_not_saved():
    with pytest.raises(pondera.PonderaError, match=r"no decisions.*'Therapy'"):
        encoded(pondera.example("decide-therapy"), PATH)
    chain = pondera.example("asia")
    chain.add_link("lung", "bronc", directed=False)
    with pytest.raises(pondera.PonderaError, match=r"no arrows.*'lung'"):
        encoded(chain, PATH)
    with pytest.raises(pondera.PonderaError, match="chain graph"):
        encoded(chain, Path("model.bif"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("BAYES", "CREDAL", "line 1.*BAYES or MARKOV"),
        ("2 2 2", "2 0 2", "line 3.*size of variable 1"),
        ("2 2 2", "2000000 2 2", "line 3.*limit"),
        ("2 2 2", "1000 1000 1000", "line 5.*limit"),
        ("3 0 1 2", "3 0 1 3", "line 5.*from 0 to 2"),
        ("3 0 1 2", "3 0 0 2", "line 5.*twice"),
        ("1 1\n", "1 0\n", "line 7.*no variable of its own"),
        ("8 .99", "7 .99", "line 8.*Make it 8"),
        ("2 .2 .8", "2 -.2 .8", "line 9.*not logarithms"),
        ("2 .2 .8", "2 nan .8", "line 9.*not a finite number"),
        (".5 .5", ".5", "line 10.*cut short"),
        (".5 .5", ".5 .5 1", "line 10.*after the last table"),
        (WET, "BAYES 2 1 1 2 2 0 1 2 1 0 1 1 1 1", "cycle"),
    ],
)
def test_a_fault_has_its_line(old, new, message):
    with pytest.raises(pondera.PonderaError, match=message):
        opened(WET.replace(old, new))


@pytest.mark.parametrize(
    ("text", "cases"),
    [
        ("2 0 1 2 0", [{"0": "1", "2": "0"}]),
        ("2\n0 1\n2 0\n", [{"0": "1", "2": "0"}]),
        ("1\n2 0 1 2 0\n", [{"0": "1", "2": "0"}]),
        ("2\n1 0 1\n1 2 0\n", [{"0": "1"}, {"2": "0"}]),
        ("2\n1 0 0\n0\n", [{"0": "0"}, {}]),
        ("0", [{}]),
    ],
)
def test_evidence_in_each_layout_is_read_and_written(text, cases):
    model, again = opened(WET), opened(WET)
    add_cases(model, text.encode(), Path("model.uai.evid"))
    add_cases(again, encoded_cases(model, ".evid"), Path("model.evid"))
    assert list(model.cases.values()) == list(again.cases.values()) == cases


@pytest.mark.parametrize("text", ["", "1 3 0", "1 0 2", "2 0 1 0 0", "2 0 1 2"])
def test_faulty_evidence_is_refused(text):
    with pytest.raises(pondera.PonderaError, match=r"model\.evid"):
        add_cases(opened(WET), text.encode(), Path("model.evid"))
