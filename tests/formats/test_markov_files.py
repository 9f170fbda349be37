"""Markov models in native files, and on their way through every format."""

from cProfile import Profile
from math import inf

import pytest
from formats.random_markov import markov_models
from formats.random_models import seeded
from formats.test_native_errors import assert_refused
from hypothesis import given

import pondera
from pondera.formats import bif, native, pgmx
from pondera.model import Kind, Model, Numeric, Timing
from pondera.model.relations import Hazard, SameAsPrevious, Shift, Tree
from pondera.model.span import Span

START = """format = 1
kind = "mid"
[nodes.Sex]
states = ["f", "m"]
table = [0.5, 0.5]
[nodes."Age [0]"]
type = "numeric"
delta = 60
"""
EVENT = '[nodes."E [1]"]\nstates = ["no", "yes"]\nparents = ["Age [0]", "Sex"]\n'
HAZARD = EVENT + '[nodes."E [1]".hazard]\n'
NUMBER = '[nodes."X [1]"]\ntype = "numeric"\n'
PARAMETER = "[parameters.b]\nvalue = [1, 2]\n"


def read(text):
    return native.read(text.encode())


@seeded
@given(markov_models(portable=False))
def test_a_native_file_holds_any_markov_model(model):
    assert read(native.write(model).text) == model


@seeded
@given(markov_models(portable=True))
def test_probmodelxml_holds_regressions_with_their_uncertainty(model):
    written = pgmx.write(model)
    assert (pgmx.read(written.text.encode()), written.dropped) == (model, ())


def test_timing_makes_a_model_markov():
    model = read('format = 1\n[timing]\nhorizon = 8\ncycle = "3 months"\ncounting = "half"')
    assert (model.kind, model.timing) == (Kind.MID, Timing(8, 3, "month", "half"))


def test_numbers_clocks_and_findings():
    text = '[nodes."Age [1]"]\ntype = "numeric"\nrange = "[0, inf)"\nparents = ["Age [0]"]\n'
    text += 'relation = "shift"\n[nodes."Age [2]"]\ntype = "numeric"\n'
    model = read(START + text + 'relation = "same_as_previous"\n[cases.old]\n"Age [0]" = 80')
    assert (model["Age [1]"].domain, model["Age [1]"].relation) == (Numeric(Span(0, inf)), Shift())
    assert (model["Age [2]"].relation, model.cases["old"]) == (SameAsPrevious(), {"Age [0]": 80})


def test_a_hazard():
    model = read(
        START + HAZARD + 'rate = "exp(Sex - 4)"\nshape = 2\nclock = "Age [0]"\nevent = "no"'
    )
    assert model["E [1]"].relation == Hazard("exp({Sex} - 4)", 2, clock="Age [0]", event="no")


def test_rows_have_no_key_for_a_numeric_parent():
    model = read(START + EVENT + 'table = { f = [0.9, 0.1], m = ["rest", "{Age [0]} / 100"] }')
    assert [str(cell) for cell in model["E [1]"].relation.cells()[1]] == ["rest", "{Age [0]} / 100"]


def test_a_value_may_be_the_mean_of_its_distribution():
    model = read(START + '[parameters.b]\nvalue = "mean"\ndistribution.dirichlet.alpha = [1, 3]')
    assert model.parameters["b"].value == (0.25, 0.75)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[timing]\ncounting = 'half'\nhorizon = 2.5 #!", "in cycles, must be a whole number"),
        ("[timing]\nhorizon = '20 years' #!", "a number of cycles, without quotes"),
        ("[timing]\nhorizon = 2\ncycle = 1 #!", "a length with its unit"),
        ("[timing]\nhorizon = 2\ncycle = '1 yaer' #!", "Did you mean 'year'?"),
        ("[timing]\nhorizon = 2\ncounting = 'halve' #!", "Did you mean 'half'?"),
        ("[timing]\nhorizon = 2\ndiscount = 0.03 #!", "belongs to a criterion"),
        ("[timing]\nhorizn = 2 #!", "Did you mean 'horizon'?"),
        ("[criteria.c]\nside = 'cost'\ndiscount = 3 #!", "Write 3% as 0.03"),
        ("[criteria.c]\ndiscount = '3%' #!", "like 0.03 for 3%"),
        ("[criteria.c]\ndiscount = 0.1\ndiscount_per = 'month' #!", "per 'month'"),
        (NUMBER + "states = ['a'] #!", "Remove its 'states'"),
        (NUMBER + "range = [0, 1] #!", "an interval in quotes"),
        (NUMBER + "range = '[2, 1]' #!", "is empty"),
        (NUMBER + "delta = 'old' #!", "must be a number"),
        (NUMBER + "relation = 'shift' #!", "one slice earlier"),
        (NUMBER + "hazard = { rate = 1 } #!", "needs two states"),
        (EVENT + "range = '[0, 1]' #!", "only a number has a 'range'"),
        (EVENT + "table.f = [1, 0]\ntable.m = ['rest', '{Sex}'] #!", "numeric parents"),
        (EVENT + "tree.Sex.f = 'no'\ntree.Sex.m.relation = 'same_as_previous' #!", "no branch"),
        (EVENT + "hazard = 0.1 #!", "must be a table"),
        (EVENT + "hazard = { shape = 2 } #!", "'rate' is missing"),
        (HAZARD + "shape = 2\nrate = 'exp(x)' #!", "no parent or parameter 'x'"),
        (HAZARD + "rate = 1\nshape = true #!", "a number, or an expression"),
        (HAZARD + "rate = 1\nshape = '2 *' #!", "ends too soon"),
        (HAZARD + "rate = 1\nclock = 'Sex' #!", "must be a numeric parent"),
        (HAZARD + "rate = 1\nevent = 'Yes' #!", "Did you mean 'yes'?"),
        (NUMBER + '[nodes."Y [0]"]\nstates = ["a"]\nparents = ["X [1]"] #!', "a later slice"),
        ("[cases.one]\nSex = 'f'\n'Age [0]' = 'old' #!", "must be a finite number"),
        ("[cases.one]\n'Age [0]' = true #!", "is a number, not true"),
        ("[cases.one]\n'Age [0]' = { a = 1 } #!", "must be a finite number"),
        ("[parameters.b]\nunit = 'm'\nvalue = 'mean' #!", "no distribution to take the mean of"),
        (PARAMETER + "distribution.dirichlet.alpha = [1, -1] #!", "0 or more"),
        (PARAMETER + "distribution.dirichlet.alpha = [1, true] #!", "one family with its"),
        (
            PARAMETER + "[parameters.b.distribution.multivariate_normal] #!\n"
            "mean = [1, 2]\ncovariance = [[1, 0], [0.5, 1]]",
            "Make it symmetric",
        ),
    ],
)
def test_a_fault_gives_its_line_and_cause(text, cause):
    assert_refused(START + text, cause)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kind = 'dan'\n[timing] #!\nhorizon = 2", "only a Markov model has [timing]"),
        ("[criteria.c]\nside = 'cost'\ndiscount = 0.03 #!", "only a Markov model is discounted"),
    ],
)
def test_other_kinds_of_model_have_no_time(text, cause):
    assert_refused(f"format = 1\n{text}", cause)


def test_bif_refuses_a_markov_model():
    model = Model(kind="mid")
    model.add_chance("State [0]", {"well": 1, "dead": 0})
    with pytest.raises(pondera.PonderaError, match="BIF has no time slices"):
        bif.write(model)


@pytest.mark.parametrize("form", [native, pgmx])
def test_reading_a_tree_takes_calls_in_proportion_to_its_leaves(form):
    def calls(count):
        model = read(START + EVENT)
        shared = {f"[{-at - 1}, {-at})": Tree.same_as(f"l{at}") for at in range(count)}
        leaves = {f"[{at}, {at + 1})": Tree.labelled(f"l{at}", [1, 0]) for at in range(count)}
        model.set_relation("E [1]", Tree("Age [0]", shared | leaves))
        data, profile = form.write(model).text.encode(), Profile()
        assert profile.runcall(form.read, data) == model
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(1000) < 15 * calls(100)
