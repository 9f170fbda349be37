"""The expression language against Python's own arithmetic, one number at a time."""

import math
import operator
import pickle
import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import pondera
from pondera import Function, Model, PonderaError
from pondera.model import expressions
from pondera.model.expressions.operations import FUNCTIONS

DRAWS = {"p": np.array([0.0, 0.5, -2.5, 3.0]), "q": np.array([2.0, 0.0, -1.0, 0.25])}
BINARY = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
    "**": math.pow,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
# Only functions that every library rounds alike, as a last digit can tip a comparison.
EXACT = {
    "abs": abs,
    "sqrt": math.sqrt,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda x: math.floor(Fraction(x) + Fraction(1, 2)),
    "-": operator.neg,
    "!": operator.not_,
    "not ": operator.not_,
}


def grown(inner):
    return (
        st.tuples(st.sampled_from(sorted({*BINARY, "and", "or", "min"} - {"**"})), inner, inner)
        | st.tuples(st.just("**"), inner, st.sampled_from([0.0, 1.0]))
        | st.tuples(st.sampled_from(list(EXACT)), inner)
        | st.tuples(st.just("if"), inner, inner, inner)
    )


def text_of(term):
    if not isinstance(term, tuple):
        return str(term)
    name, *parts = term[0], *(f"({text_of(part)})" for part in term[1:])
    if name == "if":
        return "{} if {} else {}".format(*parts)
    return f"min({', '.join(parts)})" if name == "min" else f" {name} ".join(["", *parts][-2:])


def value_of(term, values):
    if not isinstance(term, tuple):
        return values.get(term, term)
    name, first, *others = term
    if name == "if":
        return value_of(first if value_of(others[0], values) else others[1], values)
    left = value_of(first, values)
    if name in ("and", "or"):
        return float(bool(left if bool(left) == (name == "or") else value_of(others[0], values)))
    if not others:
        return float(EXACT[name](left))
    return float((BINARY | {"min": min})[name](left, value_of(others[0], values)))


def expected(term, values):
    try:
        return value_of(term, values)
    except (ValueError, ZeroDivisionError):
        return math.nan


def evaluated(text):
    return expressions.evaluate(expressions.resolved(expressions.parse(text), {}, DRAWS), DRAWS)


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.recursive(st.sampled_from(["p", "q", 0.0, 1.0, 2.5, 3.0]), grown, max_leaves=10))
def test_values_match_python_and_the_printed_text_means_the_same(term):
    parsed = expressions.parse(text_of(term))
    assert expressions.parse(str(parsed)) == parsed
    rows = [dict(zip(DRAWS, row, strict=True)) for row in np.transpose([*DRAWS.values()]).tolist()]
    found = np.broadcast_to(evaluated(str(parsed)), len(rows))
    np.testing.assert_array_equal(found, [expected(term, row) for row in rows])


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - {"position", "state"}))
def test_each_function_matches_the_standard_library(name):
    others = {"abs": abs, "min": min, "max": max, "round": round, "rint": round}
    others |= {"toDegrees": math.degrees, "toRadians": math.radians, "signum": lambda x: 1}
    others |= {"normal_cdf": stats.norm.cdf, "gamma_cdf": lambda a, x: stats.gamma.cdf(x, a)}
    others |= {"gamma_tail": lambda a, x: stats.gamma.sf(x, a)}
    known = (vars(math) | others | {"IEEEremainder": math.remainder, "mod": lambda a, b: a % b})[
        name
    ]
    arguments = (0.7, 0.4)[: FUNCTIONS[name].arity]
    found = evaluated(f"{name}({', '.join(map(str, arguments))})")
    assert found.tolist() == pytest.approx([known(*arguments)], rel=1e-14)


VALUES = {
    "1 + 2 * 3 - 4 / 2": 5,
    "8 - 4 - 2": 2,
    "-2 ** 2": -4,
    "2 ^ 3 ^ 2": 512,
    "2 * 3 ^ 2": 18,
    "2 ** -1": 0.5,
    "-7 % 3": -1,
    "round(2.5) + round(-2.5)": 1,
    "round(0.49999999999999994)": 0,
    "!0 == 2": 0,
    "not 0 == 2": 1,
    "1 || 0 && 0": 1,
    "1 if 0 else 2 if 0 else 3": 3,
    "max(1, 5, 3) + 1.0E-1 + .4": 5.5,
    "1 if 1 else 1 / 0": 1,
    "0 and log(-1)": 0,
}


@pytest.mark.parametrize("text", VALUES)
def test_operators_bind_as_documented(text):
    assert evaluated(text).tolist() == [VALUES[text]]


@pytest.mark.parametrize("text", ["1 / (1 / 0)", "min(1 / 0, 1)", "log(-1) > 0", "log(0) ** 0"])
def test_no_later_step_hides_a_value_that_is_not_finite(text):
    assert np.isnan(evaluated(text)).all()


@pytest.fixture
def clinic():
    model = Model()
    model.set_parameter("price", 3)
    model.add_chance("Test", {"negative": 0.75, "positive": 0.25})
    model.add_decision("Dose", ["0", "5", "20"], parents="Test")
    model.add_utility("U", parents=["Test", "Dose"])
    return model


# By text, the cause and the character at fault.
ERRORS = {
    "2 * prise": ("Did you mean 'price'?", 5),
    "1 + {Dosis}": ("no parent 'Dosis'. Did you mean 'Dose'?", 5),
    "Test == 'positiv'": ("Did you mean 'positive'?", 9),
    "Test < 'positive'": ("can only be compared", 8),
    "1 + sqr(2)": ("Did you mean 'sqrt'?", 5),
    "pow(2)": ("must number 2, not 1", 1),
    "max(2)": ("2 or more", 1),
    "2 * price[1]": ("price[1] does not exist", 5),
    "price[0.5]": ("numbered 0, 1, 2", 7),
    "(1 + 2": ("ends too soon", 7),
    "1 if 2": ("ends too soon", 7),
    "0 < Dose < 9": ("Join two comparisons", 10),
    "Dose = 5": ("Compare with '=='", 6),
    "Body mass": ("braces around a name", 6),
    "{Dose": ("Close it", 1),
    "0,5": ("decimals with a point", 2),
    "1e999": ("too large", 1),
    "__import__('os')": ("no function '__import__'", 1),
    "and(1, 0)": ("stands between two conditions", 1),
    "#Stage": ("write position", 1),
    "price.real": ("'.' cannot stand here", 6),
    "-" * 101 + "1": ("more than 100 operations", 1),
}


@pytest.mark.parametrize("text", ERRORS, ids=lambda text: text[:20])
def test_an_error_gives_the_cause_and_the_position(clinic, text):
    cause, position = ERRORS[text]
    with pytest.raises(PonderaError, match=rf"(?s){re.escape(cause)}.*\^ character {position}$"):
        Function(text).bound(clinic.family("U"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "too soon"), ("1+" * 10_001, "20,000"), (2, "text")],
    ids=["empty", "long", "number"],
)
def test_what_is_no_expression_is_refused(text, cause):
    with pytest.raises(PonderaError, match=cause):
        Function(text)


def test_the_deepest_expression_survives_every_walk(clinic):
    clinic.set_relation("U", Function("(" * 5000 + "Dose" + ")" * 5000 + " + 1" * 100))
    clinic.rename_node("Dose", "D")
    assert pickle.loads(pickle.dumps(clinic)) == clinic
    assert Function(str(clinic["U"].relation.expression)) == clinic["U"].relation
    assert clinic.table("U")[0].tolist() == [100, 105, 120]


def test_a_function_reads_states_as_names_numbers_and_positions(clinic):
    clinic.set_relation("U", Function("price * Dose if 'positive' == Test else Test - 1"))
    assert clinic.table("U").tolist() == [[-1, -1, -1], [0, 15, 60]]
    family = clinic.family("U", {"price": np.array([1.0, 2.0])})
    assert clinic["U"].relation.tabulate(family)[:, 1].tolist() == [[0, 5, 20], [0, 10, 40]]


def test_a_function_of_utilities_is_taken_before_the_expectation():
    model = Model()
    model.add_chance("Coin", {"heads": 0.5, "tails": 0.5})
    model.add_utility("Gain", parents="Coin", table=[4, -2])
    model.add_utility("U", relation=Function("abs({Gain}) * (3 if {Coin} == 'tails' else 1)"))
    assert pondera.solve(model).utility == 5


def test_a_value_that_is_not_finite_names_the_node_and_the_states(clinic):
    clinic.set_relation("U", Function("Test / (Dose - 5)"))
    with pytest.raises(PonderaError, match=r"'U', given Test=negative, Dose=5: .* not a finite"):
        clinic.table("U")


def test_a_name_that_a_parent_and_a_parameter_share_must_be_marked(clinic, tmp_path):
    clinic.set_parameter("Dose", 2)
    with pytest.raises(PonderaError, match="both a parent and a parameter"):
        clinic.set_relation("U", Function("Dose"))
    clinic.set_relation("U", Function("$Dose * {Dose}"))
    pondera.save(clinic, tmp_path / "m.toml")
    assert pondera.load(tmp_path / "m.toml").table("U")[0].tolist() == [0, 10, 40]


def test_renaming_follows_into_a_function(clinic):
    clinic.set_relation("U", Function("Dose * (Test != 'negative')"))
    clinic.rename_node("Dose", "mg} a day")
    clinic.rename_state("Test", "negative", 'a "no"')
    clinic.set_states("Test", ["positive", 'a "no"'])
    assert clinic["U"].relation.text(clinic.family("U")) == r'{mg\} a day} * ({Test} != "a \"no\"")'
    assert clinic.table("U").tolist() == [[0, 5, 20], [0, 0, 0]]


BREAKING = {
    "uses the parent 'Dose'": lambda m: m.remove_node("Dose"),
    "uses the state '20' of 'Dose'": lambda m: m.set_states("Dose", ["0", "5"]),
    "'positive' would go from 1 to 0": lambda m: m.set_states("Test", ["positive", "negative"]),
    "'low' would go from 5 to 1": lambda m: m.rename_state("Dose", "5", "low"),
    "'price' is used by 'U'": lambda m: m.remove_parameter("price"),
    'no state "1"': lambda m: m.set_relation("Test", Function("'1'")),
}


@pytest.mark.parametrize("cause", BREAKING)
def test_an_edit_that_would_break_a_function_is_refused(clinic, cause):
    clinic.set_relation("U", Function("Dose * Test + price * (Dose == '20')"))
    before = clinic.copy()
    with pytest.raises(PonderaError, match=cause):
        BREAKING[cause](clinic)
    assert clinic == before


def test_a_cell_may_be_any_expression_over_parameters():
    model = Model()
    model.set_parameter("p", 0.9)
    model.set_parameter("rr", 0.1)
    model.add_chance("X", {"a": "p", "b": "rr", "c": "1 - p - rr"})  # which rounds below zero
    assert model.table("X").tolist() == [0.9, 0.1, 0]
    model.set_table("X", ["p * rr", "1/4", "rest"])
    family = model.family("X", {"p": np.array([0.5, 1.0])})
    np.testing.assert_allclose(model["X"].relation.tabulate(family)[:, 2], [0.7, 0.65])


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("1 / (price - 3)", "is not a finite number"),
        ("{Test}", "only numbers, parameters and numeric"),
        ("rest / 2", "must fill its cell alone"),
        ("1 - prize", "Did you mean 'price'"),
    ],
)
def test_a_faulty_cell_names_its_column(clinic, cell, cause):
    with pytest.raises(PonderaError, match=f"'U', given Test=positive, Dose=5: .*{cause}"):
        clinic.set_table("U", {("*", "*"): 0, ("positive", "5"): cell})


def test_plain_cells_do_not_load_the_parser():
    program = (
        "import sys; from pondera.model.formula import parse;"
        "[*map(parse, ['rest', 'p', 'w[1]'])]; print('lark' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
