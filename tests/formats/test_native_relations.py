"""Trees, functions and deltas as people write them in native files."""

import pytest

import pondera
from pondera.formats import native
from pondera.formats.base import FormatError

HEAD = """format = 1
parameters.p = 0.25
nodes.A = { states = ["a", "b", "c"], table = [0.5, 0.25, 0.25] }
nodes.B = { states = ["no", "yes"], delta = "yes" }
nodes.V = { type = "utility", parents = ["A"], table = [-2, "8 * p", 6] }
"""
CHANCE = HEAD + '[nodes.C]\nstates = ["no", "yes"]\nparents = ["A", "B"]\n'
UTILITY = HEAD + '[nodes.U]\ntype = "utility"\nparents = ["V", "A"]\n'


def read(text):
    model = native.read(text.encode())
    assert native.read(native.write(model).text.encode()) == model
    return model


def test_a_tree_holds_rows_states_tables_and_trees():
    model = read(
        CHANCE
        + """[nodes.C.tree.A]
a = { also = ["c"], tree.B = { no = "no", yes.same_as = "x" } }
b = { label = "x", parents = ["B"], table = { no = [0.5, 0.5], yes = ["1 - p", "p"] } }
"""
    )
    assert model.table("C")[..., 1].tolist() == [[0, 0.25], [0.5, 0.25], [0, 0.25]]


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        ("function = \"abs(V) * (A != 'c')\"", 1.5),
        ("delta = 3", 3),
        ('tree.V = { "(-inf, 0)" = "p", "[0, inf)" = { function = "V * V" } }', 10.125),
        ('tree.A = { a.relation = "product", "*".delta = 1 }', -0.5),
    ],
)
def test_a_utility_may_be_computed(keys, value):
    assert pondera.solve(read(UTILITY + keys)).utility == pytest.approx(value)


FAULTS = {
    "no branch for 'b', 'c' of 'A'": CHANCE + "tree.A.a = 'no' #!",
    "'A' has no state 'd'": CHANCE + "tree.A.a = 'no'\ntree.A.d = 'no' #!",
    "sum to 0.5": CHANCE + "tree.A.a = 'no'\ntree.A.b = [0.5, 0] #!",
    "no state 'ye'": CHANCE + "tree.A.a = 'no'\ntree.A.b = 'ye' #!",
    "true is not a cell": CHANCE + "tree.A.a = [true, 0] #!",
    "'a' is not one of its parents": CHANCE + "tree.a.a = 'no' #!",
    "branches on one parent": CHANCE + "tree.A.a = 'no' #!\ntree.B.no = 'no'",
    "Did you mean 'table'": CHANCE + "tree.A.a.tabel = [1, 0] #!",
    "the branch is empty": CHANCE + "tree.A.a.label = 'x' #!",
    "does not go with 'same_as'": CHANCE + "tree.A.a.same_as = 'x'\ntree.A.a.delta = 'no' #!",
    "only a table lists": CHANCE + "tree.A.a = { delta = 'no', parents = ['B'] } #!",
    "is labelled 'x'": CHANCE + "tree.A.'*'.same_as = 'x' #!",
    "at most 50 levels": CHANCE + "tree.A.a = { " * 51 + "delta = 'no'" + " }" * 51 + " #!",
    "at most 80 deep": CHANCE + "tree.A.a." * 200 + "delta = 'no' #!",
    "must be a table": CHANCE + "tree = 3 #!",
    "'delta' must be text": CHANCE + "delta = 1 #!",
    "is not an interval": UTILITY + "tree.V.low = 1 #!",
    "Did you mean 'V'": UTILITY + "function = '2 * v' #!",
    "'function' must be text": UTILITY + "function = 2 #!",
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_gives_its_line_and_cause(cause):
    text = FAULTS[cause]
    with pytest.raises(FormatError) as caught:
        native.read(text.encode())
    assert cause in str(caught.value)
    assert caught.value.line == text.count("\n", 0, text.index("#!")) + 1


def test_the_deepest_tree_is_saved_within_the_parsers_limit_on_keys():
    inner = pondera.Model("deep")
    for at in range(50):
        inner.add_chance(f"p{at}", {"a": 0.5, "b": 0.5})
    tree = [0.1, 0.9]
    for name in inner.nodes:
        tree = pondera.Tree(name, {"a": tree, "b": [0.3, 0.7]})
    inner.add_chance("x", ["no", "yes"], parents=list(inner.nodes), relation=tree)
    model = pondera.Model()
    model.add_instance("one", inner)
    assert native.read(native.write(model).text.encode()) == model
