"""What a saved ProbModelXML file holds, what it says it drops, and what it refuses."""

from math import inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import pondera
from pondera import Criterion, Intervals, Model, PonderaError, Uniform, noisy_max, noisy_min
from pondera.formats import pgmx
from pondera.model import PRE_RESOLUTION, Distribution

BETA = Distribution("beta", (("alpha", 1.0), ("beta", 3.0)))
DIRICHLET = Distribution("dirichlet", (("alpha", (1.0, 3.0)),))


def reread(model: Model) -> Model:
    written = pgmx.write(model)
    assert not written.dropped
    return pgmx.read(written.text.encode())


def tree(model: Model):
    return etree.fromstring(pgmx.write(model).text.encode())


@pytest.fixture
def umbrella() -> Model:
    model = Model("umbrella")
    model.add_chance("Rain", {"no": 0.7, "yes": 0.3}, position=(10.4, 20.6))
    model.add_decision("Take", ["no", "yes"], parents=["Rain"])
    model.add_utility("Comfort", parents=["Take", "Rain"], table=[[10, 0], [7, 6]])
    return model


def test_an_ordinary_model_saves_whole_and_without_a_warning(umbrella, tmp_path):
    pondera.save(umbrella, tmp_path / "other.pgmx")
    assert pondera.load(tmp_path / "other.pgmx") == umbrella


def test_the_file_has_the_form_that_openmarkov_needs(umbrella):
    umbrella.add_utility("Fee", table=-1)
    umbrella.set_table("Take", [[1, 0], [0, 1]])
    root = tree(umbrella)
    assert root.get("formatVersion") == "0.2.0"
    assert root.xpath("//Link/@directed") == ["true"] * 3
    assert root.xpath("//Coordinates/@x | //Coordinates/@y") == ["10", "21"]
    roles = ["conditionalProbability", "utility", "utility"]
    assert root.xpath("ProbNet/Potentials/Potential/@role") == roles
    assert root.xpath("Policies/Potential/@role") == ["policy"]
    comfort, fee = root.xpath("//Potential[UtilityVariable]")
    assert comfort.xpath("Variables/Variable/@name") == ["Take", "Rain"]
    assert comfort.findtext("Values") == "10.0 7.0 0.0 6.0"
    assert fee.find("Variables") is None


def test_a_name_like_a_time_slice_is_disguised():
    model = Model()
    model.add_chance("X [1]", {"a": 1})
    model.add_chance("X [1]_", ["a"], parents=["X [1]"], table=[[1]])
    assert tree(model).xpath("//Link/Variable/@name") == ["X [1]__", "X [1]_"]
    assert reread(model) == model
    renamed = pgmx.write(model).text.replace('"X [1]__"', '"Y"')
    assert pgmx.read(renamed.encode()).parents("X [1]_") == ("Y",)


def gated(recipe, grades, leak=(0.5, 0.25, 0.25)) -> Model:
    model = Model()
    model.set_parameter("p", 0.5, distribution=BETA if "p" in leak else None)
    model.add_chance("A", {"no": 0.5, "yes": 0.5})
    relation = recipe({"A": {"yes": [0.1, 0.2, 0.7]}}, leak, grades)
    model.add_chance("Y", ["a", "b", "c"], relation=relation)
    if "p" not in leak:
        model.remove_parameter("p")
    return model


@pytest.mark.parametrize(("recipe", "dual"), [(noisy_max, "AND / MIN"), (noisy_min, "OR / MAX")])
def test_reversed_grades_take_the_dual_law(recipe, dual):
    model = gated(recipe, list("cba"), ("p", 0.1, "rest"))
    assert tree(model).findtext(".//Model") == dual
    assert reread(model).table("Y") == pytest.approx(model.table("Y"))
    assert reread(model).parameters == model.parameters


def test_shuffled_grades_are_tabulated_with_a_note():
    model = gated(noisy_max, list("bac"))
    written = pgmx.write(model)
    assert written.dropped == ("the form of the relation, saved as a table, of 'Y'",)
    assert pgmx.read(written.text.encode()).table("Y") == pytest.approx(model.table("Y"))


def test_tabulating_may_not_lose_a_distribution():
    with pytest.raises(PonderaError, match=r"node 'Y'.* distribution of 'p'"):
        pgmx.write(gated(noisy_max, list("bac"), ("p", 0.1, "rest")))


def test_every_node_with_blanks_is_named(umbrella):
    umbrella.set_column("Comfort", {"Take": "no"}, "?")
    umbrella.add_chance("Wind", ["no", "yes"])
    with pytest.raises(PonderaError, match=r"node 'Comfort', given Take=no.* Nor can 'Wind'"):
        pgmx.write(umbrella)


@pytest.mark.parametrize("state", ["bell\x07", "half\ud800", "\uffff"])
def test_a_character_that_xml_lacks_is_refused(state):
    model = Model()
    model.add_chance("X", {state: 1})
    with pytest.raises(PonderaError, match="node 'X': XML cannot hold"):
        pgmx.write(model)


def test_a_comment_that_would_change_is_noted(umbrella):
    umbrella.describe("Rain", comment="SymbolLT")
    [note] = pgmx.write(umbrella).dropped
    assert note.endswith("comment of 'Rain'")


def test_the_first_case_is_written_even_when_empty(umbrella):
    umbrella.set_case("cloudy", {"Rain": {"no": 0.2, "yes": 0.6}, "Take": "yes"})
    assert [len(case) for case in tree(umbrella).find("Evidence")] == [0, 1]
    assert reread(umbrella) == umbrella


def test_a_pre_resolution_likelihood_is_refused(umbrella):
    umbrella.set_case(PRE_RESOLUTION, {"Rain": {"no": 0.2, "yes": 0.6}})
    with pytest.raises(PonderaError, match="node 'Rain' has a likelihood"):
        pgmx.write(umbrella)


@pytest.mark.parametrize("state", "abcd")
def test_an_interval_that_is_found_also_gives_a_number_inside_it(state):
    domain = Intervals([-inf, 0, 0, 1e20, inf], list("abcd"), ["left", "right", *["left"] * 3])
    model = Model()
    model.add_chance("X", domain, relation=Uniform())
    model.set_case("seen", {"X": state})
    [value] = tree(model).xpath("//Finding/@numericValue")
    assert domain.find(float(value)) == domain.states.index(state)
    assert reread(model) == model


def weights(model: Model) -> list[float | None]:
    return [criterion.weight for criterion in reread(model).criteria.values()]


def test_a_cost_without_a_weight_is_minimised_alone_and_never_mixed(umbrella):
    umbrella.set_criterion(Criterion("money", "cost"))
    umbrella.set_criterion(Criterion("health"))
    assert weights(umbrella) == [-1, 1]
    umbrella.add_utility("Life", table=1, criterion="health")
    assert weights(umbrella) == [1, 1]


def test_a_lone_criterion_may_not_pass_for_the_default(umbrella):
    umbrella.set_criterion(Criterion("---", "cost", weight=1))
    with pytest.raises(PonderaError, match="Rename it"):
        pgmx.write(umbrella)


def test_a_certain_parameter_keeps_its_name_and_details_in_every_cell(umbrella):
    umbrella.set_parameter("p", 0.3, range=(0.1, 0.5), unit="a year", source="a survey")
    umbrella.set_table("Rain", ["rest", "p"])
    umbrella.add_chance("Wind", {"no": 0.699, "yes": "p"})
    assert reread(umbrella) == umbrella


def test_unused_parameters_and_certain_vectors_are_noted(umbrella):
    umbrella.set_parameter("spare", 1)
    umbrella.set_parameter("w", [0.25, 0.75])
    umbrella.set_table("Rain", ["w[0]", "w[1]"])
    written = pgmx.write(umbrella)
    assert written.dropped == ("the parameters 'spare', 'w'",)
    assert pgmx.read(written.text.encode()).table("Rain").tolist() == [0.25, 0.75]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["p", "rest"], ["rest", "p"]], "cannot share a draw"),
        ([["w[0]", "rest"], [1, 0]], "cannot share a draw"),
        ([["odd[0]", "rest"], [1, 0]], "no 'multivariate_normal' distribution"),
    ],
)
def test_draws_that_a_file_would_change_are_refused(umbrella, rows, cause):
    umbrella.set_parameter("p", 0.25, distribution=BETA)
    umbrella.set_parameter("w", [0.25, 0.75], distribution=DIRICHLET)
    joint = Distribution("multivariate_normal", mean=[0.25], covariance=[[0.01]])
    umbrella.set_parameter("odd", [0.25], distribution=joint)
    umbrella.add_chance("Wind", ["no", "yes"], parents=["Rain"], table=rows)
    with pytest.raises(PonderaError, match=f"node 'Wind'.*{cause}"):
        pgmx.write(umbrella)


AWKWARD = [
    " a ",
    "a\nb",
    "\t",
    "\r\n",
    "X [1]",
    "X [1]_",
    "<&\"'>",
    "]]>",
    "1",
    "大",
    "pondera.name",
]
TEXTS = st.sampled_from(AWKWARD) | st.text(
    st.characters(exclude_categories=["Cc", "Cs", "Cn"]), min_size=1, max_size=4
)
NUMBERS = st.floats(-1e300, 1e300)
PROPERTIES = st.lists(st.tuples(TEXTS, TEXTS), max_size=2).map(tuple)
DESCRIPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "position": st.tuples(st.floats(-1e4, 1e4), st.floats(-1e4, 1e4)),
        "comment": TEXTS,
        "unit": TEXTS,
        "precision": st.floats(0, 1),
        "properties": PROPERTIES,
    },
)


def names(most, least=1):
    return st.lists(TEXTS, min_size=least, max_size=most, unique=True)


def columns(draw, *shape):
    cells = np.random.default_rng(draw(st.integers(0, 99))).dirichlet([1] * shape[-1], shape[:-1])
    return cells.reshape(shape)


def uncertain_row(draw, model, size):
    name, row = f"p{len(model.parameters)}", columns(draw, size).tolist()
    if draw(st.booleans()):
        dirichlet = Distribution("dirichlet", (("alpha", tuple(row)),))
        model.set_parameter(name, row, distribution=dirichlet, source=draw(TEXTS))
        return [f"{name}[{at}]" for at in range(size)]
    model.set_parameter(name, row[0], distribution=BETA)
    return [name, *(f"rest({at})" for at in range(1, size))]


def add_node(draw, model, name):
    discrete = [node.name for node in model if node.states]
    parents = draw(st.permutations(discrete))[: draw(st.integers(0, 3))]
    sizes = [len(model[parent].states) for parent in parents]
    form = draw(st.sampled_from(["table", "uncertain", "uniform", "gate", "decision", "utility"]))
    states = draw(names(3))
    domain = Intervals([-inf, *range(len(states))], states) if draw(st.booleans()) else states
    if form == "utility":
        cells = np.reshape([draw(NUMBERS) for _ in np.ndindex(*sizes)], sizes)
        criterion = draw(st.sampled_from([None, *model.criteria]))
        model.add_utility(name, parents=parents, table=cells, criterion=criterion)
        return
    (model.add_decision if form == "decision" else model.add_chance)(name, domain, parents=parents)
    if form == "uniform":
        model.set_relation(name, Uniform())
    elif form == "gate":
        effects = {p: columns(draw, n, len(states)) for p, n in zip(parents, sizes, strict=True)}
        recipe = draw(st.sampled_from([noisy_max, noisy_min]))
        model.set_relation(name, recipe(effects, columns(draw, len(states))))
    elif form != "decision" or draw(st.booleans()):
        model.set_table(name, columns(draw, *sizes, len(states)))
    if form == "uncertain":
        where = {parent: draw(st.sampled_from(model[parent].states)) for parent in parents}
        model.set_column(name, where, uncertain_row(draw, model, len(states)))


@st.composite
def models(draw):
    model = Model(draw(st.just("") | TEXTS), comment=draw(TEXTS), properties=draw(PROPERTIES))
    for name in draw(names(2, least=0)):
        side = draw(st.sampled_from(["cost", "effect"]))
        model.set_criterion(Criterion(name, side, draw(TEXTS), draw(NUMBERS), draw(NUMBERS)))
    for name in draw(names(6)):
        add_node(draw, model, name)
        model.describe(name, **draw(DESCRIPTIONS))
    for case in draw(st.lists(st.just(PRE_RESOLUTION) | TEXTS, max_size=2)):
        seen = [node for node in model if node.states and draw(st.booleans())]
        model.set_case(case, {node.name: draw(st.sampled_from(node.states)) for node in seen})
    return model


@settings(derandomize=True, deadline=None, max_examples=150)
@given(models())
def test_random_models_with_awkward_names_come_back_equal(model):
    assert reread(model) == model
