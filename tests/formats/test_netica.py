"""Netica files, read and written."""

import re

import numpy as np
import pytest
from formats.random_models import networks, seeded
from hypothesis import assume, given
from scipy import stats

import pondera
from pondera import Intervals, Model, Numbered, PonderaError
from pondera.formats import native, netica
from pondera.formats.base import FormatError
from pondera.model.relations import Function, Table

HERE = "/* here */"


def node(name, more="", kind="NATURE", discrete="TRUE", **lists):
    fields = "".join(f"{key} = ({text}); " for key, text in lists.items())
    return f"node {name} {{ kind = {kind}; discrete = {discrete}; {fields}{more} }};\n"


def file(*nodes):
    return f"// ~->[DNET-1]->~\nbnet Net {{\n{''.join(nodes)}}};\n"


def read(*nodes):
    return netica.read(file(*nodes).encode())


def again(model):
    return netica.read(netica.write(model).text.encode())


def equation(text):
    return f'equation = "{text}";'


RAIN = node("Rain", states="yes, no", probs=".2, .8")
HOSE = node("Hose", states="full, half", levels="10, 5", probs=".5, .5")
PRICE = node("Price", 'value = 3; title = "A price";', "CONSTANT", "FALSE")


@pytest.mark.parametrize(
    "probs",
    [
        "((.99, .01), (.8, .2)), // yes; }\n ((.9, .1), (0, 1))",
        ".99, .01, .8, .2, .9, .1, 0, 1",
        "((.99), (.8)), ((.9), (0))",
    ],
)
def test_the_child_is_fastest_and_its_last_number_may_be_left_out(probs):
    model = read(RAIN, HOSE, node("Wet", states="a, b", parents="Rain, Hose", probs=probs))
    assert model.table("Wet").ravel() == pytest.approx([0.99, 0.01, 0.8, 0.2, 0.9, 0.1, 0, 1])


def test_falling_levels_keep_each_number_with_its_interval():
    model = read(
        node("T", "evidence = #0;", discrete="FALSE", levels="INFINITY, 5, 0", probs=".1, .9"),
        node("U", kind="UTILITY", discrete="FALSE", parents="T", functable="7, 2"),
    )
    assert model.column("T") == {"[0, 5)": 0.9, "[5, inf)": 0.1}
    assert (model.column("U", {"T": 5}), model.cases["findings"]) == (7, {"T": "[5, inf)"})


def test_a_function_table_takes_names_places_and_numbers():
    lists = {"states": "low, high", "levels": "0, 1, 2", "functable": "high, #0, 1.5, 0.5"}
    model = read(RAIN, HOSE, node("T", discrete="FALSE", parents="Rain, Hose", **lists))
    assert model.table("T")[..., 1].tolist() == [[1, 0], [1, 0]]


def test_states_without_identifiers():
    model = read(
        node("A", statetitles='"Year 1", "(a, b)"'),
        node("B", levels="2, 4"),
        node("C", "numstates = 2;"),
        node("D", states="a, b", levels="1, 1", statetitles=', "B"'),
    )
    states = [("Year 1", "(a, b)"), ("2", "4"), ("#0", "#1"), ("a", "b")]
    assert [one.states for one in model] == states


def test_what_has_no_numbers_is_unfinished():
    blank = node("B", states="a, b", parents="P", probs="1, 0, *, @undef")
    assert len(read("param P { discrete = TRUE; states = (a, b); };", blank).problems()) == 2


def test_a_stored_policy_is_not_imposed():
    model = read(
        RAIN,
        node("D", kind="DECISION", states="a, b", parents="Rain", functable="a, a"),
        node("U", kind="UTILITY", discrete="FALSE", parents="Rain, D", functable="5, 0, 0, 1"),
    )
    assert pondera.solve(model).utility == pytest.approx(0.2 * 5 + 0.8)


def test_findings_notes_and_layout_are_read_and_written():
    more = 'title = "a\\\n   \\| //b"; visual V1 { center = (3, 4); f = font {size= 9;}; };'
    model = read(
        node("A", f'{more} numcases = 4; user U1 {{ by = "me"; }};', states="a, b", probs="1, 0"),
        node("B", "evidence = #1; value = 1.5;", discrete="FALSE", levels="0, 1, 2"),
        node("C", states="a, b", likelihood=".5, 1"),
        node("N", 'title = "A note";', "CONSTANT", "FALSE"),
    )
    assert (model["A"].title, model["A"].position) == ("a //b", (3, 4))
    assert {("by", "me"), ("netica.numcases", "4")} < set(model["A"].properties)
    assert model.cases == {"findings": {"B": 1.5, "C": {"a": 0.5, "b": 1}}}
    assert again(model) == model


def utility(text, **lists):
    return node("U", equation(text), "UTILITY", "FALSE", parents="Rain, Hose", **lists)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rain == yes ? Price * H : -1", [30, 15, -1, -1]),
        ("Rain && H > 7 ? 1 : no != Rain || H == half ? 2 : 3", [1, 2, 3, 2]),
        ("-H ^ 2 + !Rain // a remark", [-100, -25, -99, -24]),
        ("clip (6, 8, H) + avg (1, 2, H % 4 + 1)", [10, 7 + 2 / 3, 10, 7 + 2 / 3]),
    ],
)
def test_an_equation_gives_a_value(text, expected):
    model = read(RAIN, HOSE, PRICE, utility(f"U (Rain, H) = {text}", inputs=", H"))
    for one in (model, again(model), native.read(native.write(model).text.encode())):
        assert one.table("U").ravel() == pytest.approx(expected)
        assert isinstance(one["U"].relation, Function)


def test_an_equation_is_used_only_if_it_gives_the_stored_table():
    text = "U (Rain, Hose) = Price * Hose"
    model = read(RAIN, HOSE, PRICE, utility(text, functable="30, 15, 30, 15"))
    model.set_values({"Price": 1})
    assert model.table("U").ravel().tolist() == [10, 5, 10, 5]
    model = read(RAIN, HOSE, PRICE, utility(text, functable="30, 15, 30, 16"))
    assert isinstance(model["U"].relation, Table)
    assert ("netica.equation", text) in again(model)["U"].properties
    model.rename_node("Hose", "Pipe")
    assert "'netica.equation'" in netica.write(model).dropped[0]


@pytest.mark.parametrize(
    ("call", "law"),
    [
        ("NormalDist (X, 2, 3)", stats.norm(2, 3)),
        ("LognormalDist (X, 0.5, 2)", stats.lognorm(2, scale=np.exp(0.5))),
        ("GammaDist (X, 2, 3)", stats.gamma(2, scale=3)),
        ("WeibullDist (X, 2, 3)", stats.weibull_min(2, scale=3)),
        ("ExponentialDist (X, 2)", stats.expon(scale=0.5)),
        ("Beta4Dist (X, 2, 3, 0, 5)", stats.beta(2, 3, 0, 5)),
        ("TriangularDist (X, 2, 1.5)", stats.triang(0.5, 0.5, 3)),
        ("Triangular3Dist (X, 2, 1.5, 0.5)", stats.triang(0.75, 0.5, 2)),
        ("TriangularEnd3Dist (X, 2, 0, 5)", stats.triang(0.4, 0, 5)),
    ],
)
def test_a_density_is_rescaled_within_the_levels(call, law):
    model = read(node("X", equation(f"p (X | ) = {call}"), discrete="FALSE", levels="0, 1, 2, 4"))
    shares = np.diff(law.cdf([0, 1, 2, 4]))
    assert model.table("X") == pytest.approx(shares / shares.sum())
    assert again(model)["X"].relation == model["X"].relation


def test_equations_of_discrete_nodes():
    def child(name, text, **lists):
        return node(name, equation(text), parents="Rain", **lists)

    model = read(
        RAIN,
        child("N", "P (N | Rain) = PoissonDist (N, 2)", levels="0, 1, 2"),
        child("B", "P (B | Rain) = BernoulliDist (B, Rain ? .9 : .3)", states="True, False"),
        child("W", "P (W | Rain) = W == a ? (Rain ? .6 : .2) : .2", states="a, b, c"),
        child("S", "S (Rain) = Rain == no ? a : b", states="a, b"),
        child("T", "T (Rain) = !Rain", states="True, False"),
    )
    assert model.table("N")[0] == pytest.approx([0.2, 0.4, 0.4])
    assert model.table("B")[:, 0] == pytest.approx([0.9, 0.3])
    assert model.table("W")[:, 0] == pytest.approx([0.6, 1 / 3])
    assert model.table("S")[:, 0].tolist() == model.table("T")[:, 0].tolist() == [0, 1]


def faulty(more="", **lists):
    return file(RAIN, HERE, node("X", more, **{"states": "a, b", **lists}))


def density(text):
    return faulty(equation(f"P (X | ) = {text}"), discrete="FALSE", levels="0, 1, 2")


FAULTS = {
    "time delay": faulty(parents="Rain", delays="(1)"),
    "'define' is not read": file(HERE, "define node Base { kind = NATURE; };"),
    "kind 'ADVERSARY'": faulty(kind="ADVERSARY"),
    "already declared, on line 3": file(RAIN, HERE, RAIN),
    "no node 'Ran'": faulty(parents="Ran"),
    "form a cycle": faulty(parents="X"),
    "3 numbers, and it needs 4": faulty(parents="Rain", probs="1, 0, 1"),
    "the others pass 1": faulty(probs="1.5"),
    "'nan' is not a finite": faulty(probs="nan, *"),
    "'#2' is not one of its states": faulty(functable="#2"),
    "'c' is not one of its states": faulty("evidence = c;"),
    "2 states and 1 levels": faulty(levels="1"),
    "given twice": faulty("states = (c, d);"),
    "with its semicolon": faulty("title = a comment = b;"),
    "at most 1,000": faulty("numstates = 1e9;", states=""),
    "limit of 32": faulty("a b {" * 99),
    "more after the end": file() + HERE + file().splitlines()[1],
    "must start with": faulty(equation("Y () = a")),
    "it has no levels": faulty(equation("X () = 1")),
    "'NoisyMaxTableDist' is not read": density("NoisyMaxTableDist (X, 1)"),
    "first argument must be X": density("NormalDist (0, 1)"),
    "arithmetic on distributions": density("NormalDist (X, 0, 1) + NormalDist (X, 2, 1)"),
    "written out": density("exp (-X)"),
    "uses 'm'": density("NormalDist (X, m, 1)"),
    "stops too early": density("1 +"),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_gives_its_line_and_cause(cause):
    with pytest.raises(FormatError) as caught:
        netica.read((text := FAULTS[cause]).encode())
    assert cause in str(caught.value)
    assert caught.value.line == text[: text.index(HERE)].count("\n") + 1


@seeded
@given(networks())
def test_a_network_comes_back_with_its_names_and_numbers(model):
    texts = [
        model.name,
        model.comment,
        *(one.name + one.comment + "".join(one.states) for one in model),
    ]
    texts += [text for one in (model, *model) for _, text in one.properties]
    assume(not re.search(r"[\x00-\x08\x0e-\x1f]", "".join(texts)))
    twin = again(model)
    assert (twin.name, twin.comment, len(twin)) == (model.name, model.comment, len(model))
    for one in model:
        for part in ("domain", "parents", "relation", "position", "comment", "title"):
            assert getattr(twin[one.name], part) == getattr(one, part)


def test_control_characters_are_refused_as_the_file_would_not_open():
    with pytest.raises(PonderaError, match="cannot hold the character"):
        netica.write(Model(comment="\x1b[32m"))


def test_long_names_are_cut_to_netica_s_limit():
    model = Model()
    for end in "ab":
        model.add_chance("_" + "x" * 40 + end, {"y" * 40 + "a": 0.5, "y" * 40 + "b": 0.5})
    assert f"node {'x' * 22}_2 {{" in netica.write(model).text
    assert again(model) == model


def test_continuous_nodes_are_written_as_equations():
    model = Model()
    model.set_parameter("größe", 2)
    model.add_chance("The year", {"dry": 0.3, "very wet": 0.7})
    flows = {"dry": "Normal(4, variance=9)", "very wet": "Normal(7, sd=größe)"}
    model.add_numeric("Flow", relation=pondera.by_states("The year", flows))
    model.add_numeric("Level", "1 + 2 * {Flow}")
    level = pondera.infer(again(model))["Level"]
    assert level.mean == pytest.approx(1 + 2 * 6.1)
    assert level.sd == pytest.approx(2 * np.sqrt(0.3 * 9 + 0.7 * 4 + 0.21 * 9))
    model.add_numeric("Noise", "Normal(0, sd=1) * Normal(0, sd=1)")
    with pytest.raises(PonderaError, match="no equation for 'Noise'"):
        netica.write(model)


def test_what_netica_would_read_otherwise_is_written_as_a_table():
    model = Model()
    model.add_chance("Count", Numbered([0, 1]), relation="Poisson(2)")
    model.add_chance("Age", Intervals([0, 1, 2], None, ["left"] * 3), table=[0.5, 0.5])
    text, dropped = netica.write(model)
    assert "equation" not in text
    assert ["'Count'" in dropped[0], "'Age'" in dropped[1]] == [True, True]
