"""Trees against a direct walk down their branches, in memory and through each file format."""

import pickle
import random
import re
from itertools import product

import numpy as np
import pytest

import pondera
from pondera import Delta, Function, Model, PonderaError, Sum, Tree, Uniform, noisy_or
from pondera.formats import native, pgmx

NAMES = ["*", "?", "0.5", "a b", "a}b", '"', "\\", "tree", "also", "label", "Größe", " x", "X [1]"]


class Grower:
    """Grows a tree together with a function that looks a configuration up in it."""

    def __init__(self, seed):
        self.random, self.shared, self.model = random.Random(seed), {}, Model()
        *self.parents, self.owner = self.random.sample(NAMES, 4)
        for name in self.parents:
            self.model.add_chance(name, self.states(), relation=Uniform())
        add = (self.model.add_chance, self.model.add_decision, None)[seed % 3]
        if add:
            add(self.owner, self.states(), parents=self.parents)
        else:
            self.model.add_utility(self.owner, parents=self.parents)
        tree, self.look_up = self.tree({name: self.model[name].states for name in self.parents}, 3)
        self.model.set_relation(self.owner, tree)

    def states(self):
        return self.random.sample(NAMES, self.random.randint(1, 4))

    def tree(self, states, depth):
        on, groups = self.random.choice(self.parents), {}
        for state in states[on]:
            groups.setdefault(self.random.randrange(3), []).append(state)
        grown = {tuple(group): self.branch(states, depth - 1) for group in groups.values()}
        by_state = {state: look_up for group, (_, look_up) in grown.items() for state in group}
        tree = Tree(on, {group: then for group, (then, _) in grown.items()})
        return tree, lambda given: by_state[given[on]](given)

    def branch(self, states, depth):
        if self.shared and self.random.random() < 0.2:
            label = self.random.choice(list(self.shared))
            return Tree.same_as(label), self.shared[label]
        is_tree = depth and self.random.random() < 0.5
        then, look_up = self.tree(states, depth) if is_tree else self.leaf()
        if self.random.random() < 0.3:
            self.shared[label := f"<{len(self.shared)}>"] = look_up
            then = Tree.labelled(label, then)
        return then, look_up

    def leaf(self):
        over = self.random.sample(self.parents, self.random.randint(0, 2))
        rows = {key: self.row() for key in product(*(self.model[name].states for name in over))}
        if not over and (states := self.model[self.owner].states) and self.random.random() < 0.5:
            state = self.random.choice(states)
            return Delta(state), lambda given: [s == state for s in states]
        return Tree.table(over, rows), lambda given: rows[tuple(given[name] for name in over)]

    def row(self):
        weights = [self.random.randint(1, 9) for _ in self.model[self.owner].states]
        return [weight / sum(weights) for weight in weights] or self.random.randint(-9, 9)

    def expected(self):
        keys = product(*(self.model[name].states for name in self.parents))
        return np.ravel([self.look_up(dict(zip(self.parents, key, strict=True))) for key in keys])


@pytest.mark.parametrize("seed", range(90))
def test_a_tree_gives_what_its_branches_say_and_survives_files_and_edits(seed):
    grown = Grower(seed)
    model, (first, second, _) = grown.model, grown.parents
    table = model.table(grown.owner)
    np.testing.assert_allclose(table.ravel(), grown.expected())
    for format_ in (native, pgmx):
        assert format_.read(format_.write(model).text.encode()) == model
    assert pickle.loads(pickle.dumps(model)) == model
    model.rename_node(grown.owner, "owner")
    for name in (first, "owner"):
        for state in model[name].states:
            model.rename_state(name, state, f"new {state}")
    model.rename_node(first, "first")
    model.set_states(second, model[second].states[::-1])
    np.testing.assert_allclose(model.table("owner"), table[:, ::-1])


@pytest.fixture
def ward():
    model = Model()
    model.set_parameter("p", 0.25)
    model.add_chance("Stage", {"I": 0.5, "II": 0.3, "III": 0.2})
    model.add_chance("Smoker", {"no": 0.5, "yes": 0.5})
    model.add_chance("Dies", ["no", "yes"], parents=["Stage", "Smoker"], relation=Uniform())
    model.add_utility("Gain", parents="Stage", table=[-4, 0, 8])
    model.add_utility("Worth", parents=["Gain"])
    return model


def test_a_factor_has_only_the_parents_in_use_and_every_draw(ward):
    ward.set_relation("Dies", Tree("Stage", {"I": "no", "*": ["rest", "p"]}))
    family = ward.family("Dies", {"p": np.array([0.1, 0.2])})
    [(scope, values)] = family.node.relation.decompose(family, {}).pieces
    assert scope == ("Stage", "Dies")
    assert values[..., 1].tolist() == [[0, 0.1, 0.1], [0, 0.2, 0.2]]
    assert family.node.relation.parameters == {"p"}


def test_a_leaf_may_be_a_gate_or_uniform(ward, tmp_path):
    ward.set_relation("Dies", Tree("Stage", {"I": noisy_or({"Smoker": 0.5}), "*": Uniform()}))
    assert pondera.infer(ward)["Dies"]["yes"] == pytest.approx(0.5 * 0.25 + 0.5 * 0.5)
    for format_ in (native, pgmx):
        assert format_.read(format_.write(ward).text.encode())["Dies"] == ward["Dies"]


def test_thresholds_choose_by_a_utility_and_spare_the_branches_not_taken(ward):
    branches = {"[0, 0]": 1, "(-inf, 0)": Sum(), "(0, 10]": Function("16 / Gain")}
    ward.set_relation("Worth", Tree("Gain", branches))
    assert pondera.solve(ward).utility == pytest.approx(0.5 * -4 + 0.3 * 1 + 0.2 * 2)
    for format_ in (native, pgmx):
        assert format_.read(format_.write(ward).text.encode())["Worth"] == ward["Worth"]


@pytest.mark.parametrize(
    ("branches", "cause"),
    [
        ({"[-9, 0)": 1, "(0, 9]": 2}, "given Gain=0: its tree has no branch for this value"),
        ({"(-inf, inf)": Function("1 / Gain")}, "given Gain=0: 1 / {Gain} is not a finite"),
    ],
)
def test_a_value_that_is_reached_must_have_a_number(ward, branches, cause):
    ward.set_relation("Worth", Tree("Gain", branches))
    with pytest.raises(PonderaError, match=re.escape(f"node 'Worth', {cause}")):
        pondera.solve(ward)


def test_an_inner_tree_need_cover_only_the_states_that_reach_it(ward):
    inner = Tree.labelled("late", Tree("Stage", {"II": "no", "III": "yes"}))
    ward.set_relation("Dies", Tree("Stage", {"I": "no", "*": inner}))
    assert ward.table("Dies")[:, 0, 1].tolist() == [0, 0, 1]
    ward.set_relation("Dies", Tree("Stage", {"I": Tree.same_as("late"), "*": inner}))
    with pytest.raises(PonderaError, match="given Stage=I: its tree has no branch"):
        ward.table("Dies")


def loop(label, other):
    return Tree.labelled(label, Tree("Smoker", {"no": "no", "yes": Tree.same_as(other)}))


FAULTS = {
    "'Dies': its tree has no branch for 'II', 'III' of 'Stage'": {"I": "no"},
    "more than one branch for 'II' of 'Stage'": {("I", "II"): "no", ("II", "III"): "yes"},
    "given Stage=II or III: its tree has no branch for 'yes' of 'Smoker'": {
        "I": "no",
        "*": Tree("Smoker", {"no": "no"}),
    },
    "'Stage' has no state 'IV'": {"IV": "no", "*": "no"},
    "is left for '*'": {("I", "II", "III"): "no", "*": "no"},
    "needs some of": {(): "no", "*": "no"},
    "given Stage=I, Smoker=yes: the probabilities sum to 0.5": {
        "I": Tree.table("Smoker", [[1, 0], [0, 0.5]]),
        "*": "no",
    },
    "'Smokes' is not one of its parents": {"*": Tree.table("Smokes", [[1, 0], [0, 1]])},
    "labelled 'erly'. Did you mean 'early'?": {
        "I": Tree.labelled("early", "no"),
        "*": Tree.same_as("erly"),
    },
    "more than one branch of its tree is labelled 'a'": {
        "I": Tree.labelled("a", "no"),
        "II": Tree.labelled("a", "yes"),
        "III": Tree.same_as("a"),
    },
    "go round: 'b' -> 'a' -> 'b'": {"I": loop("a", "b"), "*": loop("b", "a")},
    "needs branches": {},
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_tree_is_refused(ward, cause):
    with pytest.raises(PonderaError, match=re.escape(cause)):
        Tree("Stage", FAULTS[cause]).bound(ward.family("Dies"))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (["[0, 1]", "[1, 2]"], "the branches [0, 1] and [1, 2] on 'Gain' overlap"),
        (["(1, 1]"], "is empty"),
        (["low"], "'Gain' is a number, and 'low' is not an interval"),
    ],
)
def test_faulty_thresholds_are_refused(ward, keys, cause):
    with pytest.raises(PonderaError, match=f"'Worth': .*{re.escape(cause)}"):
        ward.set_relation("Worth", Tree("Gain", dict.fromkeys(keys, 0)))


def test_the_deepest_tree_works_and_its_shared_parts_are_visited_once(ward):
    tree = Tree("Stage", {"*": ["rest", "p"]})
    for level in range(49):
        label = str(level)
        tree = Tree("Smoker", {"no": Tree.labelled(label, tree), "yes": Tree.same_as(label)})
    ward.set_relation("Dies", tree)
    assert ward.table("Dies")[..., 1].tolist() == [[0.25] * 2] * 3
    for format_ in (native, pgmx):
        assert format_.read(format_.write(ward).text.encode())["Dies"] == ward["Dies"]
    with pytest.raises(PonderaError, match="at most 50 levels"):
        Tree("Stage", {"*": tree})


def test_a_tree_follows_states_and_parents_that_come_and_go(ward):
    by_smoker = Tree.table("Smoker", [[1, 0], [0.5, 0.5]])
    ward.set_relation("Dies", Tree("Stage", {"I": "no", "*": by_smoker}))
    ward.remove_node("Smoker")
    ward.set_states("Dies", ["yes", "no", "unknown"])
    ward.set_states("Stage", ["I", "III"])
    assert ward.table("Dies").tolist() == [[0, 1, 0], [0.25, 0.75, 0]]
    ward.set_states("Stage", ["I", "III", "IV"])
    assert "node 'Dies', given Stage=IV: the numbers are missing" in ward.problems()[0]
    assert native.read(native.write(ward).text.encode()) == ward


def test_an_edit_that_would_break_a_tree_is_refused(ward):
    ward.set_relation(
        "Dies", Tree("Stage", {"I": Tree.labelled("a", "no"), "*": Tree.same_as("a")})
    )
    with pytest.raises(PonderaError, match="'Dies': its tree branches on 'Stage'"):
        ward.remove_link("Stage", "Dies")
    with pytest.raises(PonderaError, match="would lose the branch labelled 'a'"):
        ward.set_states("Stage", ["II", "III"])


def test_a_delta_ignores_its_parents_and_follows_only_its_own_states(ward):
    ward.set_relation("Dies", Delta("yes"))
    ward.rename_state("Smoker", "yes", "daily")
    ward.rename_node("Dies", "Fate")
    ward.rename_state("Fate", "yes", "dead")
    family = ward.family("Fate")
    [(scope, values)] = family.node.relation.decompose(family, {}).pieces
    assert (family.node.relation, scope, values.tolist()) == (Delta("dead"), ("Fate",), [[0, 1]])
    ward.set_states("Fate", ["no", "other"])
    assert "the numbers are missing" in ward.problems()[0]


def test_a_delta_gives_a_utility_a_number(ward):
    ward.set_relation("Worth", Delta(7))
    assert pondera.solve(ward).utility == pytest.approx(7)
    with pytest.raises(PonderaError, match=r"'Worth': .* must be a finite number"):
        ward.set_relation("Worth", Delta("seven"))


@pytest.mark.parametrize("form", [dict, lambda rows: Tree("Stage", rows)], ids=["table", "tree"])
def test_an_empty_row_says_that_a_node_of_a_dan_does_not_exist(ward, form):
    rows = form({"I": {}, "*": {"*": [0.5, 0.5]} if form is dict else [0.5, 0.5]})
    ward.set_kind("dan")
    (ward.set_table if form is dict else ward.set_relation)("Dies", rows)
    ward.set_states("Dies", ["yes", "maybe"])
    assert ward.table("Dies")[:, 0].tolist() == [[0, 0], [1, 0], [1, 0]]
    for format_ in (native, pgmx):
        assert format_.read(format_.write(ward).text.encode())["Dies"] == ward["Dies"]
    with pytest.raises(PonderaError, match=r"given Stage=I.*sum to 0"):
        ward.set_kind("influence-diagram")


def test_bif_holds_a_tree_as_its_table(ward, tmp_path):
    ward.remove_node("Worth")
    ward.remove_node("Gain")
    ward.set_relation("Dies", Tree("Stage", {"I": "no", "*": ["1 - p", "p"]}))
    with pytest.warns(pondera.PonderaWarning, match="'Dies', which became plain tables"):
        pondera.save(ward, tmp_path / "ward.bif")
    assert pondera.load(tmp_path / "ward.bif").table("Dies").tolist() == ward.table("Dies").tolist()
