from random import Random

import pytest

import pondera
from pondera.formats import native
from pondera.model import Parameter

KEYS = ("decision", "chance", "probability", "payoff")


def coin(name, heads=0.5, win=1, **branch):
    sides = {"heads": {"probability": heads, "payoff": win}, "tails": {"probability": "rest"}}
    return {"chance": name, **sides, **branch}


def forks(model):
    return [node.name for node in model if node.states]


def random_tree(rng, depth):
    """Names and branches depend mostly on the depth, so that many forks are alike."""
    tree = {"payoff": rng.randint(-9, 9)} if rng.random() < 0.6 else {}
    if depth == 0 or (depth < 4 and rng.random() < 0.2):
        return tree
    is_chance = (depth + (rng.random() < 0.15)) % 2
    labels = rng.sample("abc", 3) if rng.random() < 0.15 else rng.sample("ab", 2)
    tree["chance" if is_chance else "decision"] = f"F{depth if rng.random() < 0.85 else 0}"
    weights = [rng.choice([0, 1, 2]) + (label == "a") for label in labels]
    for label, weight in zip(labels, weights, strict=True):
        chance = {"probability": weight / sum(weights)} if is_chance else {}
        tree[label] = random_tree(rng, depth - 1) | chance
    return tree


def rolled_back(tree):
    after = [branch for key, branch in tree.items() if key not in KEYS]
    values = [branch.get("probability", 1) * rolled_back(branch) for branch in after]
    return tree.get("payoff", 0) + (max(values) if "decision" in tree else sum(values))


@pytest.mark.parametrize("seed", range(40))
def test_the_model_is_worth_what_the_tree_rolls_back_to(seed):
    tree = random_tree(Random(seed), 4 + seed % 2)
    model = pondera.from_tree(tree)
    assert native.read(native.write(model).text.encode()) == model
    assert pondera.solve(model).utility == pytest.approx(rolled_back(tree))


def test_alike_forks_share_a_node_and_keep_their_own_numbers():
    turned = dict(reversed(coin("Toss", 0.9, win=5).items()))
    model = pondera.from_tree({"decision": "Coin", "fair": coin("Toss"), "bent": turned, "no": {}})
    assert forks(model) == ["Coin", "Toss"]
    assert model.table("Toss").ravel() == pytest.approx([0.5, 0.5, 0.9, 0.1, 0, 0])
    assert model.table("Payoff of Toss").tolist() == [[1, 0], [5, 0], [0, 0]]


def test_namesakes_that_cannot_share_are_named_for_what_leads_to_them():
    treat = {"decision": "Treat", "no": {}, "yes": {}}
    result = {"chance": "Result", **{s: treat | {"probability": 0.5} for s in ("low", "high")}}
    model = pondera.from_tree({"decision": "Test", "no": treat, "yes": result})
    assert forks(model) == ["Test", "Treat (Test=no)", "Result", "Treat (after Result)"]


def test_a_made_up_name_never_takes_a_written_one():
    arms = {"x": coin("A"), "y": coin("A (A=x)"), "z": coin("Payoff of A (A=x)")}
    model = pondera.from_tree({"decision": "A", **arms})
    assert forks(model) == ["A", "A (A=x) 2", "A (A=x)", "Payoff of A (A=x)"]
    assert model.children("A (A=x)") == ("Payoff of A (A=x) 3",)


@pytest.mark.parametrize(
    "parameters", [{"p": 0.5, "w": 8}, [Parameter("p", 0.5), Parameter("w", 8)]]
)
def test_numbers_stay_parameters(parameters):
    model = pondera.from_tree(coin("Toss", "p", "w", payoff=-1), parameters=parameters)
    assert pondera.solve(model).utility == pytest.approx(3)
    model.set_parameter("p", 0.25)
    assert pondera.solve(model).utility == pytest.approx(1)


def test_payoffs_split_into_cost_and_effect_have_a_frontier():
    treated = coin("Cure", 0.5, {"effect": 4, "cost": 200}, payoff={"cost": 1000})
    result = pondera.cea(pondera.from_tree({"decision": "Treat", "no": {}, "yes": treated}))
    assert [(s.cost, s.effect) for s in result.strategies] == [(0, 0), (1100, 2)]


def test_declared_criteria_take_the_place_of_the_usual():
    money = pondera.Criterion("Money", weight=2)
    model = pondera.from_tree(coin("Toss", win={"Money": 3}, payoff=1), criteria=[money])
    assert pondera.solve(model).utility == pytest.approx(2 * (1 + 1.5))


def cells(model):
    return len(model.links) + sum(node.relation.values.size for node in model if node.relation)


def test_a_tree_deeper_than_the_stack_stays_linear():
    tree = {}
    for _ in range(1500):
        tree = {"decision": "Go", "stop": {"payoff": 1}, "on": tree}
    model = pondera.from_tree({"decision": "Arm", "left": tree, "right": tree})
    assert len(forks(model)) == 3001
    assert cells(model) < 5 * 3001


def test_sharing_stops_before_tables_outgrow_the_tree():
    def grown(depth, win):
        if depth == 0:
            return {"payoff": win}
        live = {label: grown(depth - 1, 2 * win + at) for at, label in enumerate("ab")}
        return {"decision": f"D{depth}", **{f"idle {at}": {} for at in range(18)}, **live}

    model = pondera.from_tree(grown(7, 1))  # as one table, its last payoffs would fill 20 ** 7
    assert cells(model) < 200_000


def within(branch):
    return {"decision": "Play", "no": {}, "yes": branch}


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ([], "at its root: a branch is a table"),
        ({"payoff": 1}, "at its root: it has no fork"),
        (within({"payof": 1}), "at Play=yes: there is no key 'payof'. Did you mean 'payoff'"),
        (within({"a": {}}), "at Play=yes: the branch 'a' leaves no fork"),
        (within({"chance": "X"}), "the fork 'X' has no branches"),
        (within({"chance": {}}), "the name of a fork must be text"),
        (within(coin("X", decision="Y")), "both 'decision' and 'chance'"),
        (within(coin("X", edge={})), "at Play=yes > X=edge: it has no 'probability'"),
        (within({"probability": 1}), "at Play=yes: only a branch of a chance fork"),
        (within(coin("X", 0, tails={"probability": 0})), "fork 'X', the probabilities sum to 0"),
        (within(coin("X", "p")), "at Play=yes: in the fork 'X', there is no parameter 'p'"),
        (within(coin("X", True)), "X=heads: True is not a number"),
        (within(coin("X", win="rest")), "X=heads: utilities do not sum to 1"),
        (within(coin("X", win=float("nan"))), "X=heads: nan is not a finite number"),
        (within(coin("X", win={"costs": 1})), "X=heads: .* Did you mean 'cost'"),
        (within(coin("X", payoff={"cost": 1})), "X=heads: say which criterion"),
        ({"decision": "D", 1: {}}, "the name of a branch must be text"),
        ({"decision": "D", "*": {}}, "cannot name a branch"),
    ],
)
def test_a_fault_is_named_with_its_path(tree, message):
    with pytest.raises(pondera.PonderaError, match=message):
        pondera.from_tree(tree)


def test_a_tree_that_contains_itself_is_refused():
    tree = within({})
    tree["yes"] = tree
    with pytest.raises(pondera.PonderaError, match="contains itself"):
        pondera.from_tree(tree)
