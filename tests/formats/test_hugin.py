"""Reading Hugin files. Every expected number is worked out apart from the reader."""

from math import exp, inf

import numpy as np
import pytest
from formats.hugin_files import (
    CHAIN,
    COUNT,
    FARM,
    FIELD,
    FUNCTIONS,
    GARDEN,
    GAUSSIAN,
    INTERVAL,
    LABELS,
    RECALL,
    read,
    with_model,
)
from scipy import stats

import pondera
from pondera import PonderaWarning
from pondera.formats import hugin
from pondera.formats.hugin.words import unquoted
from pondera.model import Boolean, Intervals, Kind, Numbered


def test_tables_have_the_child_fastest_and_hold_weights():
    model = read(GARDEN)
    assert model.column("Wet", {"Rain": "yes", "Hose": "off"})["yes"] == 0.8
    expected = 0.2 * (0.99 + 0.8) / 2 + 0.8 * 0.9 / 2
    assert pondera.infer(model)["Wet"]["yes"] == pytest.approx(expected)


def test_descriptions_and_unknown_attributes_are_kept():
    model = read(GARDEN)
    assert model.comment == '100% "wet"\nlawn'
    assert dict(model.properties) == {"hugin.node_size": "(100 50)", "colour": "green"}
    assert (model["Wet"].title, model["Wet"].position) == ("Gräs", (120, 40))
    assert model["Wet"].properties == (("hugin.shown", "true"),)
    assert ("potential.experience", "12") in model["Rain"].properties


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, newline):
    text = '%% é\nnet { }\nnode A { states = ("Søren" "b"); } % x\npotential (A) { }\n'
    assert hugin.read(text.replace("\n", newline).encode(encoding))["A"].states == ("Søren", "b")


@pytest.mark.parametrize(
    ("attributes", "domain"),
    [
        ('states = ("" ""); subtype = boolean;', Boolean()),
        ('states = ("" ""); subtype = number; state_values = (-1 2.5);', Numbered([-1, 2.5])),
        ('states = ("0" "1"); subtype = number; state_values = (1 2);', Numbered([1, 2])),
        (
            'states = ("x" ""); subtype = number; state_values = (1 2);',
            Numbered([1, 2], ["x", "2"]),
        ),
        (
            'states = ("0 - 1" "1 - 2"); subtype = interval; state_values = (0 5 infinity);',
            Intervals([0, 5, inf], ["0 - 5", "5 - inf"]),
        ),
        (
            "subtype = interval; state_values = (0 0 1);",
            Intervals([0, 0, 1], ["0", "0 - 1"], ["right", "left", "left"]),
        ),
    ],
)
def test_states_are_named_by_their_values_unless_their_labels_hold(attributes, domain):
    assert read(f"net {{ }} node A {{ {attributes} }} potential (A) {{ }}")["A"].domain == domain


@pytest.mark.parametrize(
    ("expression", "law"),
    [
        ("Normal (K, 9)", stats.norm(2, 3)),
        ("LogNormal (0.5, 4, -1)", stats.lognorm(2, -1, exp(0.5))),
        ("Beta (2, 3, 0, 4)", stats.beta(2, 3, 0, 4)),
        ("Gamma (K, 3)", stats.gamma(2, scale=3)),
        ("Weibull (K, 3, 0.5)", stats.weibull_min(2, 0.5, 3)),
        ("Exponential (K)", stats.expon(scale=0.5)),
        ("Uniform (0, 4)", stats.uniform(0, 4)),
        ("Triangular (0, 1, 4)", stats.triang(0.25, 0, 4)),
        ("PERT (0, 1, 4)", stats.beta(2, 4, 0, 4)),
        ("truncate (0, Normal (0, 4), 4)", stats.truncnorm(0, 2, 0, 2)),
        ("truncate (0, Normal (0, 4))", stats.truncnorm(0, inf, 0, 2)),
        ("truncate (Normal (0, 4), 4)", stats.truncnorm(-inf, 2, 0, 2)),
        ("if (B, 0, Normal (1, 0.5 ^ 2))", stats.norm(1, 0.5)),
    ],
)
def test_continuous_distributions_agree_with_scipy(expression, law):
    model = read(with_model(expression, INTERVAL))
    expected = np.diff(law.cdf([-inf, 1, 2.5, inf]))
    assert model.table("X")[0, 0, 0, 0] == pytest.approx(expected, abs=1e-12)
    assert read(hugin.write(model).text)["X"] == model["X"]


@pytest.mark.parametrize(
    ("expression", "law"),
    [
        ("Binomial (3, 0.2)", stats.binom(3, 0.2)),
        ("Poisson (K)", stats.poisson(2)),
        ("Geometric (0.3)", stats.nbinom(1, 0.3)),
        ("NegativeBinomial (K, 0.3)", stats.nbinom(2, 0.3)),
        ("Distribution (1, 1, 1, 1)", stats.randint(0, 4)),
    ],
)
def test_counts_agree_with_scipy(expression, law):
    model = read(with_model(expression, COUNT))
    assert model.table("X")[0, 0, 0, 0] == pytest.approx([*law.pmf([0, 1, 2]), law.sf(2)])
    assert read(hugin.write(model).text)["X"] == model["X"]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("-K ^ 2", -4),
        ("K ^ 3 ^ 2", 512),
        ("K ^ -1 * 4", 2),
        ("8 - K - 1", 5),
        ("8 / K / 2 + +1", 3),
        ("mod (-7, K + 1)", 2),
        ("max (1, K, 0) + min (K) + log2 (8) + floor (1.5E0)", 8),
        ("if (or (B, K <> 2, not (K = 2)), 1, 7)", 7),
        ("if (B == false, #K + 5, 0)", 5),
        ("if (L == M, 1, 2)", 2),  # "a" and "b", though both come first
        ('if ("a" != if (B, M, L), 1, 2)', 2),
    ],
)
def test_arithmetic_and_logic(expression, value):
    model = read(with_model(expression, "", "utility"))
    assert model.table("X")[0, 0, 0, 0] == value
    assert np.array_equal(read(hugin.write(model).text).table("X"), model.table("X"))


def test_a_labelled_parent_gives_its_label_and_not_its_position():
    model = read(with_model('if (B, "c", M)', LABELS))
    assert model.table("X")[0, :, 0].argmax(axis=-1).tolist() == [[2, 0], [1, 0]]


def test_noisy_or_takes_inhibitors():
    model = read(with_model("NoisyOR (B, 0.25, true, 0.9)", "subtype = boolean;"))
    assert model.table("X")[0, 0, 0, :, 0] == pytest.approx([0.9, 0.225])


def test_model_nodes_have_their_own_order():
    model = read(with_model("1, 2, 3, K", "", "utility", "model_nodes = (B L);"))
    assert model.table("X")[:, 0, 1].tolist() == [[1, 3], [2, 3]]
    assert "model_nodes = (B L);" in hugin.write(model).text


@pytest.mark.parametrize(("setting", "low"), [("", 0.48), ("samples_per_interval = 4;", 0.5)])
def test_interval_parents_take_their_points(setting, low):
    model = read(f"""net {{ }}
        node A {{ subtype = interval; state_values = (0 1); }}
        node B {{ subtype = interval; state_values = (0 1 2); }}
        potential (A) {{ }} potential (B | A) {{ {setting} model_data = (2 * A); }}""")
    assert model.table("B")[0, 0] == pytest.approx(low)
    assert read(hugin.write(model).text)["B"] == model["B"]


def test_a_stored_table_that_differs_from_its_expression_is_reported():
    with pytest.warns(PonderaWarning, match="stored tables of 'X' differ"):
        model = read(with_model("K", "", "utility", f"data = ({'2 ' * 16});"))
    assert model.table("X").max() == 3


@pytest.mark.parametrize("expression", ["", '1, if (true, "HR_Syntax_Error:", "2 +")', "1, "])
def test_unfinished_expressions_stay_unfinished(expression):
    model = read(with_model(expression, COUNT, more="model_nodes = (L);"))
    assert list(model.problems_by_node()) == ["X"]
    assert read(hugin.write(model).text)["X"] == model["X"]


def test_gaussians_take_a_variance():
    posterior = pondera.infer(read(GAUSSIAN), {"A": "p"})["D"]
    assert (posterior.mean, posterior.sd) == pytest.approx((-5, 5))
    assert pondera.infer(read(GAUSSIAN), {"A": "q"})["D"].sd == pytest.approx(2)


def test_a_constant_function_is_a_parameter_that_others_follow():
    model = read(FUNCTIONS)
    assert model.table("N")[0] == pytest.approx(exp(-0.5))
    model.set_values({"rate": 1})
    assert read(hugin.write(model).text).table("N")[0] == pytest.approx(exp(-2))


def test_functions_of_one_name_in_two_classes_stay_apart():
    def cls(name, value, more=""):
        return f"""class {name} {{ function f {{ }} utility U {{ }} {more}
            potential (f) {{ model_data = ({value}); }}
            potential (U | f) {{ model_data = (f); }} }}"""

    model = read(cls("Inner", 1) + cls("Outer", 10, "instance I : Inner () { }"))
    assert pondera.solve(model).utility == 11


def test_ordered_decisions_forget_nothing_and_a_starting_policy_binds_no_one():
    model = read(RECALL)
    assert (model.kind, pondera.solve(model).utility) == (Kind.INFLUENCE_DIAGRAM, 10)


def test_unordered_decisions_make_a_limid():
    model = read(RECALL.replace("Second | First", "Second"))
    assert (model.kind, pondera.solve(model).utility) == (Kind.LIMID, 6)


@pytest.mark.parametrize("model", [lambda: read(FARM + FIELD), lambda: read(FARM, Field=FIELD)])
def test_instances_take_bound_nodes_and_keep_unbound_priors(model):
    model = model()
    assert (model.name, model.outputs) == ("Farm", ("North.Crop",))
    assert model.instances["North"].position == (5, 6)
    north, south = 0.25 * 0.1 + 0.75 * 0.8, 0.5 * 0.1 + 0.5 * 0.8
    assert pondera.infer(model)["Sale"]["true"] == pytest.approx(north * south)


def test_classes_nest_and_are_found_beside_the_file(tmp_path):
    region = "class Region { instance F : Farm (; Best = N) { } outputs = (Best); }"
    for name, text in {"Field": FIELD, "Farm": FARM, "Region": region}.items():
        (tmp_path / f"{name}.oobn").write_text(text)
    model = pondera.load(tmp_path / "Region.oobn")
    assert pondera.infer(model)["F.North.Crop"]["good"] == pytest.approx(0.625)
    assert read(hugin.write(model).text) == model


def test_clones_are_slice_0_and_the_transition_starts_at_slice_1():
    model = read(CHAIN)
    assert (model.kind, model.timing.horizon) == (Kind.MID, 2)
    assert list(model.nodes) == ["X [0]", "X [1]", "Y [1]"]
    posterior = pondera.infer(pondera.expand(model))
    assert posterior["Y [1]"]["a"] == pytest.approx(0.7 * 0.8 + 0.3 * 0.4)
    assert posterior["X [2]"]["a"] == pytest.approx(0.7 * 0.7 + 0.3 * 0.1)


@pytest.mark.parametrize(
    ("escaped", "text"), [(r"\303", "Ã"), (r"\303\251", "é"), (r"\001\351\001", "\x01é\x01")]
)
def test_octal_escapes_are_utf_8_or_else_windows_1252(escaped, text):
    assert unquoted(f'"{escaped}"') == text
