import re
from functools import partial
from zipfile import ZipFile

import pytest
from calculating import changed, formulas_of, recalculate, sheets_of

import pondera
from pondera import Cohort, Criterion, Distribution, PonderaError
from pondera.model.expressions.operations import FUNCTIONS
from pondera.views.workbook import book, write_workbook
from pondera.views.workbook.cohort import CohortSheets

pytestmark = pytest.mark.xdist_group("programs")  # in turn with others that may install one


def markov(options=("no", "yes"), name="test", **parameters):
    model = pondera.Model(name, kind="mid")
    model.set_criterion(Criterion("cost", "cost"))
    model.set_criterion(Criterion("health", "effect"))
    model.set_timing(horizon=6, cycle="3 months", counting="half", discount=0.035)
    for key, value in parameters.items():
        model.set_parameter(key, value)
    if options:
        model.add_decision("Plan", list(options))
    return model


def ranking():
    """Each plan's cost and effect is a parameter, with a name that looks like an address."""
    costs, effects = [0, 100, 300, 400, 500, 100], [1, 1.5, 1.6, 2, 1.9, 1.5]
    values = {f"c{at}": c for at, c in enumerate(costs)} | {
        f"C{at}": e for at, e in enumerate(effects)
    }
    model = markov("abcdef", **values)
    model.add_utility("Pay", parents="Plan", table=[*values][:6], criterion="cost")
    model.add_utility("Gain [0]", parents="Plan", table=[*values][6:], criterion="health")
    return model


def screened():
    """A test before the choice, a tunnel, a life table on a parameter, and a transition's cost."""
    model = markov((), start=60, hit=0.9, onset=0.2, price=300)
    model.add_chance("Risk", {"low": 0.7, "high": 0.3})
    table = {"low": [0.8, 0.2], "high": ["rest", "hit"]}
    model.add_chance("Test", ["negative", "positive"], parents="Risk", table=table)
    model.add_decision("Plan", ["no", "yes"], parents="Test")
    model.add_numeric("Age [0]", "start", unit="years")
    model.add_numeric("Age [1]", relation=pondera.Shift(), unit="years")
    bands = {f"[{age}, {age + 1})": age / 2000 for age in range(55, 70)} | {"[70, inf)": 0.1}
    model.add_numeric("Death [1]", relation=pondera.Tree("Age [1]", bands))
    model.add_chance("State [0]", {"well": 1, "ill": 0, "dead": 0})
    model.add_numeric("Stay [0]", 0)
    moves = {
        ("well", "high", "no"): ["rest", "onset", "{Death [1]}"],
        ("well", "*", "*"): ["rest", "onset / 4", "{Death [1]}"],
        ("ill", "*", "*"): [0.1, "rest", "{Death [1]} + {Stay [0]} / 50"],
        ("dead", "*", "*"): "dead",
    }
    parents = ["State [0]", "Risk", "Plan", "Death [1]", "Stay [0]"]
    model.add_chance("State [1]", ["well", "ill", "dead"], parents=parents, table=moves)
    clock = pondera.Tree("State [1]", {"ill": pondera.Shift(), "*": 0})
    model.add_numeric("Stay [1]", parents=["State [1]", "Stay [0]"], relation=clock)
    model.add_utility("Drug", parents="Plan", table=[0, "price"], criterion="cost")
    onset = {("well", "ill"): 90, ("*", "*"): 0}
    model.add_utility(
        "Onset [1]", parents=["State [0]", "State [1]"], table=onset, criterion="cost"
    )
    model.add_utility("Life [0]", parents="State [0]", table=[1, 0.5, 0], criterion="health")
    return model


EXPRESSIONS = [
    *(
        f"{name}({', '.join(['x', 'x + 1' if 'gamma' in name else 'y'][: operation.arity])})"
        for name, operation in FUNCTIONS.items()
        if name not in ("position", "state")
    ),
    *(f"{name}(y)" for name in ("floor", "ceil", "round", "rint", "cbrt", "signum", "abs")),
    *(f"(x {sign} y) + 2 * (x {sign} x)" for sign in ("<", "<=", ">", ">=", "==", "!=")),
    *("-x ** 2", "(-x) ** 2", "x ** y ** 2", "x - (y - x)", "x / (y / 3 * x)", "y % x", "x - 3"),
    *("log(gamma_tail(x, 60 * x + 9))", "log(gamma_tail(200 * x, 400 * x + 9)) / 1e3", "y ** 0"),
    *("-expm1(-x)", "3 * -expm1(-x * 2)", "-x + 1", "2 ** -x"),
    *("x if y > 0 else y", "x > 0 and y > 0", "x < 0 or y > 0", "not y > 0", "-2 * x - -y"),
]


def arithmetic():
    model = markov(x=0.3, y=-2.5)
    for at, text in enumerate(EXPRESSIONS):
        model.add_utility(f"Pay {at}", parents="Plan", table=[0, text], criterion="cost")
    model.add_utility("Gain [0]", parents="Plan", table=[1, 2], criterion="health")
    return model


def trial(states=("well", "ill", "dead"), dose=1, **timing):
    c = Cohort(list(states), **timing)
    c.strategies(usual={"drug": 0}, new={"drug": dose})
    c.parameter("ratio", 0.7)
    c.parameter("shape", 1.3)
    return c


def priced(c, first="well", second="ill", care=4000):
    c.criterion("cost", discount=0.03, per_year={first: "900 * drug", second: care})
    c.criterion("effect", per_year={first: 0.9, second: 0.6})
    return c.build()


def tunnel(age=60, dose=1, care=4000, at_70=0.03):
    """Numbers with no name: the age, a setting, a cost and a life table."""
    c = trial(start="well", horizon=14, age=age, dose=dose)
    c.table("mortality", [55, 65, 70, 80], [0.01, 0.02, at_70, 0.08], at="age")
    c.curve("decline", "weibull", shape="shape", scale=8, clock="stay")
    c.leave("well", rates={"ill": "0.1 * ratio ** drug", "dead": "mortality"})
    c.leave("ill", rates={"dead": "mortality + decline"})
    c.absorbing("dead")
    return priced(c, care=care)


def curved(family, **arguments):
    c = trial(start="well", horizon=12)
    c.curve("onset", family, hazard_ratio="ratio ** drug", **arguments)
    c.leave("well", rates={"ill": "onset", "dead": 0.02})
    c.absorbing("ill", "dead")
    return priced(c)


CURVES = {
    "exponential": {"rate": "shape / 9"},
    "weibull": {"shape": "shape", "scale": 8},
    "gompertz": {"shape": "(shape - 2) / 9", "rate": 0.1},
    "lognormal": {"mu": "shape", "sigma": 0.8},
    "loglogistic": {"shape": "shape", "scale": 6},
    "generalised_gamma": {"mu": 1, "sigma": 0.5, "q": "shape"},  # falls below 1e-16
}


def partitioned():
    c = trial(("free", "worse", "dead"), horizon=8)
    c.curve("pfs", "exponential", rate=0.3, hazard_ratio="ratio ** drug")
    c.curve("os", "weibull", shape="shape", scale=9)
    c.partition({"free": "pfs", "worse": "os"})
    return priced(c, "free", "worse")


def unnamed(onset=0.2):
    c = trial(start="well", horizon=5)
    c.leave("well", {"ill": onset, "dead": 0.05, "well": "rest"})
    c.leave("ill", {"well": "0.3 / ratio * drug", "dead": 0.1, "ill": "rest"})
    c.absorbing("dead")
    return priced(c)


def complemented(ill=0.2):
    model = markov(ill=ill)
    model.set_parameter("well", 1 - ill, distribution=Distribution("complement", of="ill"))
    model.add_chance("State [0]", {"well": "well", "ill": "ill"})
    model.add_utility("Pay", parents="Plan", table=[0, 50], criterion="cost")
    model.add_utility("Life [0]", parents="State [0]", table=[1, 0.5], criterion="health")
    return model


def retiring():
    """The model says nothing of the retired, whom only an older cohort would have."""
    model = markov(rate=0.1)
    model.add_numeric("Age [0]", 40, unit="years")
    model.add_numeric("Age [1]", relation=pondera.Shift(), unit="years")
    model.add_chance("State [0]", {"working": 1, "retired": 0})
    moves = {"working": ["rest", "rate if {Age [0]} > 60 else 0"], "retired": "retired"}
    model.add_chance(
        "State [1]", ["working", "retired"], parents=["State [0]", "Age [0]"], table=moves
    )
    pension = {"working": "rate", "retired": "log({Age [0]} - 60)"}
    model.add_utility("Pay [0]", parents=["State [0]", "Age [0]"], table=pension, criterion="cost")
    model.add_utility("Gain [0]", parents="Plan", table=[1, 2], criterion="health")
    return model


def example(name):
    return lambda: pondera.example(name)


def same(**values):
    return values, {"parameters": values}


WEIBULL = (0.3740968, -5.490935, -0.0367022, 0.768536, -0.5)
# The model, its options, the cells that are changed, and the options that do the same in cea.
CASES = {
    "hiv": (
        example("hiv"),
        {"wtp": 9e3},
        {"relative_risk": 0.7, "discount_effect": 0.02},
        {"parameters": {"relative_risk": 0.7}, "discount": {"effect": 0.02}},
    ),
    "hip": (example("hip"), {}, {"weibull_4": -0.5}, {"parameters": {"weibull": WEIBULL}}),
    "sick-sicker": (example("sick-sicker"), {}, *same(hr_B=0.95, cost_A=300.0)),
    "both sexes": (example("hip"), {"evidence": {}, "horizon": 9}, *same(revision_cost=9e4)),
    "ranking": (
        ranking,
        {},
        {"p_c2": 120.0, "p_C4_": 3.0, "p_c0": 110.0},
        {"parameters": {"c2": 120, "C4": 3, "c0": 110}},
    ),
    "screened": (screened, {}, *same(start=68.9, hit=0.6)),
    "subgroup": (screened, {"evidence": {"Test": "positive"}}, *same(hit=0.6)),
    "arithmetic": (arithmetic, {}, *same(x=0.8, y=3.5)),
    "tunnel": (tunnel, {}, *same(ratio=0.0, shape=1.0)),
    "partitioned": (partitioned, {}, *same(ratio=0.1, shape=2.5)),
    "retiring": (retiring, {}, *same(rate=0.3)),
    **{name: (partial(curved, name, **a), {}, *same(shape=2.0)) for name, a in CURVES.items()},
}
FROM_A = pondera.example("hiv").parameters["from_A"].value


def slower():
    model = pondera.example("hiv")
    model.set_values({"from_A": (1 - 0.1 - sum(FROM_A[2:]), 0.1, *FROM_A[2:])})
    return model


# The model, the cells that are changed, and the model that those make of it.
REBUILT = {
    "older": (tunnel, {"Starting_age": 66.0}, partial(tunnel, age=66)),
    "setting": (tunnel, {"drug_new": 2.0}, partial(tunnel, dose=2)),
    "reward": (tunnel, {"cost_in_each_state": 70.0}, partial(tunnel, care=70)),
    "life table": (tunnel, {"Tables!B9": 0.3}, partial(tunnel, at_70=0.3)),
    "probability": (unnamed, {"State_to_ill": 0.6}, partial(unnamed, 0.6)),
    "complement": (complemented, {"ill": 0.6}, partial(complemented, 0.6)),
    "dirichlet": (example("hiv"), {"from_A_1": 0.1}, slower),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbooks")
    (given := folder / "given").mkdir()
    for name, (make, options, cells, _) in CASES.items():
        write_workbook(make(), stored := folder / f"{name}.xlsx", **options)
        changed(stored, given / f"{name} before.xlsx", {})
        changed(stored, given / f"{name} after.xlsx", cells)
    for name, (make, cells, _) in REBUILT.items():
        write_workbook(make(), stored := folder / f"{name} stored.xlsx")
        changed(stored, given / f"{name}.xlsx", cells)
    changed(folder / "hiv.xlsx", given / "short.xlsx", {"from_A_0": 0.1, "cycle_shown": 3})
    changed(folder / "tunnel.xlsx", given / "too old.xlsx", {"Starting_age": 85.0})
    changed(folder / "hip.xlsx", given / "negative.xlsx", {"rerevision_risk": 0.9})
    recalculate(given.iterdir(), folder)
    return folder


def near(values):
    return [pytest.approx(v, rel=1e-9, abs=1e-12) if type(v) is float else v for v in values]


def results(path):
    """Return the first table's rows by strategy."""
    cells = {at: v for at, v in sheets_of(path)["Results"].items() if at[1].isdigit()}
    top = next(int(at[1:]) for at, value in cells.items() if value == "strategy")
    headings = {at[0]: value for at, value in cells.items() if int(at[1:]) == top}
    headings |= {"C": "cost", "D": "effect"}
    rows = [int(at[1:]) for at, value in cells.items() if at[0] == "A" and type(value) is float]
    return {cells[f"B{n}"]: {h: cells.get(f"{c}{n}") for c, h in headings.items()} for n in rows}


def assert_agrees(path, result):
    rows, expected = results(path), result.to_columns()
    assert [*rows] == expected["strategy"]
    found = {key: [row[key] for row in rows.values()] for key in next(iter(rows.values()))}
    for key in ("cost", "effect"):
        assert found[key] == pytest.approx(expected[key], rel=1e-12, abs=1e-12)
    assert found["status"] == expected["status"]
    assert found["ICER"] == near(expected["icer"])
    assert found["extra cost"] == near(expected["incremental_cost"])
    assert found["versus"] == [
        i and v for i, v in zip(expected["icer"], expected["versus"], strict=True)
    ]
    assert found.get("NMB", []) == pytest.approx(expected.get("net_monetary_benefit", []))
    assert set(found["check"]) == {"ok"}


@pytest.mark.parametrize("name", CASES)
def test_calc_gets_the_results_of_cea_before_and_after_a_change(folder, name):
    make, options, _, change = CASES[name]
    before, after = pondera.cea(make(), **options), pondera.cea(make(), **options, **change)
    assert before.to_columns() != after.to_columns()
    assert_agrees(folder / f"{name} before.xlsx", before)
    assert_agrees(folder / f"{name} after.xlsx", after)


@pytest.mark.parametrize("name", CASES)
def test_every_stored_value_is_what_its_formula_gives(folder, name):
    stored, computed = (sheets_of(folder / f"{name}{end}.xlsx") for end in ("", " before"))
    for sheet, cells in stored.items():
        assert computed[sheet] == dict(zip(cells, near(cells.values()), strict=True)), sheet


@pytest.mark.parametrize("name", REBUILT)
def test_a_changed_number_gives_the_model_that_is_built_with_it(folder, name):
    make, _, remake = REBUILT[name]
    before, after = pondera.cea(make()), pondera.cea(remake())
    assert before.to_columns() != after.to_columns()
    assert_agrees(folder / f"{name}.xlsx", after)


@pytest.mark.parametrize("name", ["short", "negative", "too old"])
def test_a_change_that_spoils_the_probabilities_is_flagged(folder, name):
    assert all(r["check"].startswith("INVALID") for r in results(folder / f"{name}.xlsx").values())


def test_the_matrices_show_the_chosen_cycle(folder):
    reduced = pytest.approx(0.509 * 512 / 1258)  # from B to C, in the first two years only
    assert reduced not in sheets_of(folder / "short.xlsx")["Matrices"].values()
    assert reduced in sheets_of(folder / "hiv.xlsx")["Matrices"].values()


def test_a_reward_for_a_move_leaves_the_matrix_square(folder):
    assert not [
        v for v in sheets_of(folder / "sick-sicker.xlsx")["Matrices"].values() if "was" in str(v)
    ]


def test_formulas_name_parameters_and_the_cells_beside_them(folder):
    assert {"relative_risk*from_A_1", "1-(D7+E7+F7)"} <= {*formulas_of(folder / "hiv.xlsx")}


def test_a_life_table_is_held_once_and_a_tunnel_is_summed_as_a_range(folder):
    assert [*sheets_of(folder / "tunnel.xlsx")["Tables"].values()].count(0.08) == 1
    formulas = formulas_of(folder / "tunnel.xlsx")
    assert len([f for f in formulas if f.startswith("LOOKUP(")]) == 2 * 14
    assert [f for f in formulas if "SUMPRODUCT(" in f and "Transitions_1!" in f]


def test_a_tunnel_is_shown_in_the_order_of_its_stays(folder):
    rows = [v for v in sheets_of(folder / "tunnel.xlsx")["Matrices"].values() if "Stay" in str(v)]
    assert rows == [f"ill (Stay {n})" for n in range(1, 14)] * 2


def test_a_partition_shows_no_moves_between_states(folder):
    sheets = sheets_of(folder / "partitioned.xlsx")
    moves = {v for v in sheets["Transitions_1"].values() if "→" in str(v)}
    assert moves == {"all → free", "all → worse", "all → dead"}
    assert "Matrices" not in sheets


@pytest.mark.parametrize("name", CASES)
def test_formulas_use_nothing_that_excel_needs_a_prefix_for(folder, name):
    old = "ABS ACOS AND ASIN ATAN ATAN2 COS COSH COUNT DEGREES EXP GAMMADIST IF INDEX INT LN LOG "
    old += "LOG10 LOOKUP MATCH MAX MIN MOD NA NORMSDIST RADIANS ROUND SIGN SIN SINH SQRT SUM "
    old += "SUMPRODUCT SUMSQ TAN TANH"
    text = " ".join(formulas_of(folder / f"{name}.xlsx"))
    assert {*re.findall(r"(\w+)\(", text)} <= {*old.split()}
    assert not re.search(r"\^0(?![.\d])", text)  # Excel has no 0^0


def test_too_many_cells_are_refused_with_the_cycle_and_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(book, "MOST_MOVES", 100)
    with pytest.raises(PonderaError, match=r"50 transition cells.* by cycle 6 of 14.*'Stay'"):
        write_workbook(tunnel(), tmp_path / "wide.xlsx")


def test_draws_are_labelled_values(tmp_path):
    model = pondera.example("hiv")
    write_workbook(model, tmp_path / "plain.xlsx")
    write_workbook(model, path := tmp_path / "drawn.xlsx", draws=5, seed=3)
    cells = sheets_of(path)["PSA_values"]
    assert "values, not formulas" in cells["A1"]
    expected = pondera.psa(model, 5, seed=3).cost[:, 1]
    assert [cells[f"C{row}"] for row in range(5, 10)] == pytest.approx(expected, rel=1e-14)
    assert formulas_of(path) == formulas_of(tmp_path / "plain.xlsx")


def test_names_and_comments_stay_text(tmp_path):
    texts = ["=6*7", "{=6*7}", "<b>bold</b> & co", "<r><t>rich</t></r>", "mailto:someone"]
    model = markov(texts, name="=2+2")
    model.set_parameter("price", 1, source="=3+3", unit="<i>")
    model.add_utility("=4+4 [0]", parents="Plan", table=["price", 2, 3, 4, 5], criterion="cost")
    model.add_utility("Gain [0]", parents="Plan", table=[1, 2, 3, 4, 5], criterion="health")
    write_workbook(model, path := tmp_path / "text.xlsx")
    shown = {str(value).strip() for cells in sheets_of(path).values() for value in cells.values()}
    assert {*texts, "=2+2", "=3+3", "=4+4", "<i>"} <= shown
    assert not [f for f in formulas_of(path) if any(t in f for t in ("6*7", "2+2", "3+3", "4+4"))]
    with ZipFile(path) as file:
        assert not [part for part in file.namelist() if "worksheets/_rels" in part or "vba" in part]


def with_choice_in_every_cycle():
    model = markov(())
    model.add_decision("Screen [0]", ["no", "yes"])
    model.add_utility("Pay [0]", parents="Screen [0]", table=[0, 1], criterion="cost")
    return model


@pytest.mark.parametrize(
    ("make", "options", "reason"),
    [
        (example("asia"), {}, "follows a Markov cohort"),
        (with_choice_in_every_cycle, {}, "'Screen' would be optimised in every cycle"),
        (
            example("hiv"),
            {"evidence": {"State [3]": "B"}, "policies": {"Therapy": "combination"}},
            "later slice",
        ),
        (example("hiv"), {"draws": 10**9}, "at most 100,000 draws"),
    ],
)
def test_a_refusal_gives_the_reason_and_leaves_the_old_file(tmp_path, make, options, reason):
    (path := tmp_path / "old.xlsx").write_text("old")
    with pytest.raises(PonderaError, match=reason):
        write_workbook(make(), path, **options)
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("old.xlsx", "old")]


def test_totals_that_differ_from_cea_are_not_written(tmp_path, monkeypatch):
    amounts = CohortSheets._amounts
    monkeypatch.setattr(CohortSheets, "_amounts", lambda *given: amounts(*given)[1:])
    with pytest.raises(PonderaError, match="and cea gives"):
        write_workbook(pondera.example("hiv"), tmp_path / "wrong.xlsx")
    assert not [*tmp_path.iterdir()]
