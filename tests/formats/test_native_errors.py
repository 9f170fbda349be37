import pytest

from pondera.formats import native
from pondera.formats.base import FormatError

START = """format = 1
[nodes.A]
states = ["no", "yes"]
table = [0.5, 0.5]
[nodes.Dose]
states = ["0.5", "1.5"]
[nodes.Heat]
edges = [30, 37.5, 45]
states = ["36.5", "39.5"]
"""
B = '[nodes.B]\nstates = ["no", "yes"]\n'
ROWS = B + 'parents = ["A"]\n[nodes.B.table]\n'
GOOD = "no = [0.5, 0.5]\n"


def assert_refused(text, cause):
    """The line that ends in '#!' must be the one that is blamed."""
    with pytest.raises(FormatError) as caught:
        native.read(text.encode())
    assert cause in str(caught.value)
    assert caught.value.line == text[: text.index("#!")].count("\n") + 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#!", "Put 'format = 1'"),
        ("\nformat = 2 #!\nslices = 3", "Upgrade Pondera"),
        ('\nformat = "1" #!', "Write format = 1"),
        ("\nformat = true #!", "no format true"),
        ("format = 1\nnmae = 'x' #!", "Did you mean 'name'?"),
        ("format = 1\nname = 3 #!", "'name' must be text"),
        ("format = 1\nkind = 'influence diagram' #!", "Did you mean 'influence-diagram'?"),
        ("format = 1\nkind = 'bayesian-network' #!\nnodes.U.type = 'utility'", "no decisions"),
        ("format = 1\n[node.A] #!", "Did you mean 'nodes'?"),
        ("format = 1\n[[nodes]] #!\nname = 'A'", "an entry for each name"),
        ("format = 1\n[nodes]\nA = 3 #!", "node 'A': it must be a table"),
    ],
)
def test_faults_of_the_file(text, cause):
    assert_refused(text, cause)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (B + "table = [.5, .5] #!", "0.5 rather than .5"),
        (B + "table = [0.5,\xa00.5] #!", r"Type '\xa0' again"),
        (B + "title = \u201cRain\u201d #!", "Type '\u201c' again"),
        (B + "table = [0.5 0.5] #!", "Put a comma"),
        (B + "table = [0.5, #!\n\n", "not valid TOML"),
        (B + "states = [] #!\n", "Give each key once"),
        ("[nodes.Cost of test] #!", "Put a name in quotes"),
        ("[nodes.v1.2] #!\nstates = ['a']", "Put a name in quotes"),
        ("[nodes.''] #!\nstates = ['a']", "not empty"),
        ("[nodes.B] #!\ncomment = 'x'", "node 'B': it has no states"),
        ("[nodes.B]\nstates = [0, 1] #!", "names in quotes"),
        ("[nodes.B]\nstates = ['a', 'a'] #!", "'a' is listed twice"),
        ("[nodes.B]\nedges = [2, 1] #!", "rising numbers"),
        (B + "belongs = ['left'] #!", "only goes with 'edges'"),
        (B + "parent = ['A'] #!", "Did you mean 'parents'?"),
        (B + "parents = ['a'] #!", "Did you mean 'A'?"),
        (B + "parents = ['B'] #!", "B -> B form a cycle"),
        (B + "type = 'Decision' #!", "Did you mean 'decision'?"),
        ("[nodes.U]\ntype = 'utility'\nstates = ['a'] #!", "Remove its 'states'"),
        ("[nodes.U]\ntype = 'utility'\ncriterion = 'Cost' #!", "no criterion 'Cost'"),
        (B + "position = [1] #!", "two numbers"),
        (B + "position = [1, nan] #!", "finite"),
    ],
)
def test_faults_of_a_node(text, cause):
    assert_refused(START + text, cause)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROWS + GOOD + "yes = [0.5, 0.6] #!", "given A=yes: the probabilities sum to 1.1"),
        (ROWS + GOOD + "yes = [-0.2, 1.2] #!", "'no' is -0.2"),
        (ROWS + GOOD + "yes = [0,5, 0,5] #!", "give 2 probabilities"),
        (ROWS + GOOD + "yes = [nan, 1] #!", "not a finite number"),
        (ROWS + GOOD + "yes = [true, 0] #!", "true is not a cell"),
        (ROWS + GOOD + "yes = ['0,5', 0.5] #!", "decimals with a point"),
        (ROWS + GOOD + "yes = ['p', 'rest'] #!", "no parameter 'p'"),
        (ROWS + GOOD + "yess = [0.5, 0.5] #!", "Did you mean 'yes'?"),
        (ROWS + GOOD + "yes.no = 0.5\nyes.maybe = 0.5 #!", "'B' has no state 'maybe'"),
        (ROWS + GOOD + "yes.no.no = 1 #!", "is not a cell"),
        (ROWS + GOOD + "'*' = [0.5, 0.6] #!", "sum to 1.1"),
        (ROWS[:-1] + " #!\n" + GOOD, "given A=yes: the row is missing"),
        (B + "parents = ['Dose']\n[nodes.B.table]\n0.5 = [1, 0] #!", 'as in "0.5"'),
        (B + "parents = ['Heat']\n[nodes.B.table]\n36.5 = [1, 0] #!", 'as in "36.5"'),
        (B + "parents = ['A']\ntable = [ #!\n[1],\n[0.5, 0.5]\n]", "give 2 probabilities"),
        (B + "parents = ['A']\ntable = {\nno = [1, 0],\nyes = [1, 1] #!\n}", "sum to 2"),
        (B + "table = [1, 0]\nrelation = 'uniform' #!", "Keep one"),
        (B + "table = [1, 0]\nleak = 0.1 #!", "'leak' only goes with"),
        (B + "relation = 'unifrom' #!", "Did you mean 'uniform'?"),
        (B + "relation = 'sum' #!", "only a utility"),
        (B + "noisy_or = 0.8 #!", "must be a table"),
        (B + "noisy_or = { a = 0.8 } #!", "Did you mean 'A'?"),
        (B + "noisy_or = { Dose = 0.8 } #!", "which state of 'Dose'"),
        (B + "[nodes.B.noisy_or]\nDose.'0.5' = 0.1\nA = 1.5 #!", "given A=yes"),
        (B + "noisy_or = { A = true } #!", "true is not a cell"),
        (B + "noisy_or = { A = 0.8 }\nleak = 2 #!", "sum to 2"),
        (B + "noisy_or = { A = 0.8 }\npresent = 'ye' #!", "Did you mean 'yes'?"),
        (B + "parents = ['A', 'Dose']\nnoisy_or = { A = 0.8 } #!", "one effect for each parent"),
        (B + "[nodes.B.noisy_max]\nA.no = [1, 0]\nA.yes = [1, 1] #!", "sum to 2"),
    ],
)
def test_faults_of_a_relation(text, cause):
    assert_refused(START + text, cause)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[parameters.p] #!\nunit = 'kg'", "the key 'value' is missing"),
        ("[parameters]\nq = 1\np = 'high' #!", "a number or a list"),
        ("[parameters.p]\nvalue = 1\ndistribution = 'beta' #!", "one family"),
        ("[parameters]\nrest = 1 #!", "cannot name a parameter"),
        ("[criteria.Money]\nside = 'costs' #!", "Did you mean 'cost'?"),
        ("[cases.one]\nA = 'yes'\nDos = '0.5' #!", "Did you mean 'Dose'?"),
        ("[cases.one]\nA = 'yes'\nHeat = 50 #!", "Its range is [30, 45]"),
        ("[cases.one]\nA = { yes = 0.8 } #!", "leaves out 'no'"),
        ("[cases.one]\nDose = { 0.5 = 1, 1.5 = 0 } #!", "Put a name in quotes"),
    ],
)
def test_faults_of_parameters_criteria_and_cases(text, cause):
    assert_refused(START + text, cause)


def test_text_that_looks_like_keys_does_not_move_the_line():
    decoys = "comment = '''\n[nodes.B]\ntable = 1\n'''\nunit = \"] table = [\" # table = {\n"
    other = "[nodes.C]\nstates = ['a']\nparents = ['A']\ntable = [\n[1],\n[1]\n]\n"
    assert_refused(START + other + B + decoys + '"table" = [1, 1] #!', "sum to 2")


def test_text_that_is_not_utf_8_gives_its_line():
    with pytest.raises(FormatError, match="not UTF-8") as caught:
        native.read('format = 1\nname = "Größe"'.encode("latin-1"))
    assert caught.value.line == 2


@pytest.mark.parametrize("value", ["[" * 5000, "9" * 5000])
def test_values_too_long_for_the_parser_are_a_users_error(value):
    with pytest.raises(FormatError, match="TOML"):
        native.read(f"format = 1\nname = {value}".encode())


def test_a_table_that_cannot_fit_is_refused_with_its_size():
    parents = [f"P{at}" for at in range(50)]
    roots = "".join(f"nodes.{name}.states = ['a', 'b']\n" for name in parents)
    row = ".".join(["'*'"] * 50)
    assert_refused(f"format = 1\n{roots}{B}parents = {parents}\ntable.{row} = [1, 0] #!", "PiB")
