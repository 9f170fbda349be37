import pytest

import pondera
from pondera.formats import FORMATS, native
from pondera.model.rearranging import fragment, pasted, reverse_by_bayes, reverse_link


def stated():
    model = pondera.Model("stated")
    model.add_chance("A", {"no": 0.5, "yes": 0.5})
    model.add_chance("B", {"low": 0.2, "mid": 0.3, "high": 0.5})
    model.add_chance("Y", ["no", "yes"], parents=["A", "B"])
    model.add_constraint("P(Y=yes | A=yes, B=*) >= 0.6")
    model.set_synergy(["A", "B"], "Y", "-", state="yes")
    model.set_synergy(["A", "B"], "Y", "+")
    model.set_sign("A", "Y", "+")
    model.set_sign("B", "Y", "-")
    return model


def summary(model):
    """Return the statements in brief, once a file is seen to keep them."""
    assert native.read(native.write(model).text.encode()) == model
    signs = [f"{source}{sign}{target}" for (source, target), sign in model.signs.items()]
    synergies = [f"{one.sign.join(one.parents)} {one.state}" for one in model.synergies]
    return [*signs, *synergies, *model.constraints]


BOUND = "P(Y=yes | A=yes, B=*) >= 0.6"


@pytest.mark.parametrize(
    ("edit", "left"),
    [
        (lambda m: m.set_sign("A", "Y", "?"), ["B-Y", "A-B yes", "A+B None", BOUND]),
        (lambda m: m.set_synergy(["B", "A"], "Y", None), ["A+Y", "B-Y", "A-B yes", BOUND]),
        (
            lambda m: m.remove_constraint("P(Y=yes|A=yes,B=*)>=.6"),
            ["A+Y", "B-Y", "A-B yes", "A+B None"],
        ),
        (
            lambda m: m.rename_node("A", "a=1"),
            ["a=1+Y", "B-Y", "a=1-B yes", "a=1+B None", 'P(Y=yes | "a=1"=yes, B=*) >= 0.6'],
        ),
        (
            lambda m: m.rename_state("Y", "yes", "y"),
            ["A+Y", "B-Y", "A-B y", "A+B None", "P(Y=y | A=yes, B=*) >= 0.6"],
        ),
        (lambda m: m.set_states("A", ["yes", "no"]), ["A-Y", "B-Y", "A+B yes", "A-B None", BOUND]),
        (lambda m: m.set_states("Y", ["yes", "no"]), ["A-Y", "B+Y", "A-B yes", "A-B None", BOUND]),
        (
            lambda m: m.set_states("B", ["low", "high", "top"]),
            ["A+Y", "B-Y", "A-B yes", "A+B None", BOUND],
        ),
        (lambda m: m.set_states("Y", ["no", "maybe"]), ["A+Y", "B-Y", "A+B None"]),
        (lambda m: m.remove_link("B", "Y"), ["A+Y", "P(Y=yes | A=yes) >= 0.6"]),
        (lambda m: m.remove_node("A"), ["B-Y"]),
        (lambda m: reverse_link(m, "A", "Y"), ["Y+A", "B-Y"]),
        (lambda m: reverse_link(m, "B", "Y"), ["A+Y", "P(Y=yes | A=yes) >= 0.6"]),
    ],
)
def test_statements_follow_an_edit(edit, left):
    model = stated()
    edit(twin := model.copy())
    assert summary(twin) == left
    assert model == stated() != twin


@pytest.mark.parametrize("seed", range(4))
def test_the_sign_that_bayes_rule_keeps_is_true_of_the_new_tables(seed):
    model = stated()
    model.set_synergy(["A", "B"], "Y", None, "yes")
    model.add_chance("C", {"no": 0.3, "yes": 0.7})
    model.set_relation("A", None)
    model.add_link("C", "A")
    drawn = pondera.qualitative(model, 20, seed=seed).model(0)
    reverse_by_bayes(drawn, "A", "Y")
    assert dict(drawn.signs) == {("Y", "A"): "+"}
    assert pondera.influences(drawn)["Y", "A"].sign == "+"


def test_links_carry_their_signs():
    assert [link.sign for link in stated().links] == ["+", "-"]
    assert [k.sign for k in pondera.example("obesity").links if not k.is_directed] == ["+"]


def test_a_constraint_holds_in_every_state_of_a_new_parent():
    model = stated()
    model.add_constraint("P(B=low) < 0.3")
    model.add_link("A", "B")
    assert "P(B=low | A=*) < 0.3" in summary(model)


def test_a_constraint_follows_the_far_side_of_its_component():
    model = pondera.example("obesity")
    model.add_constraint("P(LD=yes | Ob=no, Th=yes) < 0.3")
    model.rename_node("Th", "T")
    model.add_chance("N", {"no": 0.5, "yes": 0.5})
    model.add_link("N", "DM")
    assert summary(model)[-1] == "P(LD=yes | Ob=no, T=yes, N=*) < 0.3"
    model.set_states("LD", ["yes", "no"])
    assert model.signs["LD", "DM"] == "-"
    model.remove_link("LD", "DM")
    assert summary(model) == ["Ob+DM", "T-DM", "Ob+T None"]


def test_they_are_copied_and_pasted():
    model = stated()
    twice = pasted(model, fragment(model, ["A", "Y"]), 10)
    assert set(summary(twice)) - set(summary(model)) == {"A 2+Y 2", "P(Y 2=yes | A 2=yes) >= 0.6"}


def test_instances_have_those_of_their_class():
    part, model = stated(), pondera.Model()
    part.set_interface(inputs="A", outputs="Y")
    model.add_chance("X", {"no": 0.5, "yes": 0.5})
    model.add_instance("i", part, bind={"A": "X"})
    model.add_chance("Z", ["no", "yes"], parents="i.Y")
    model.set_sign("i.Y", "Z", "+")
    assert summary(model)[:3] == ["X+i.Y", "i.B-i.Y", "i.Y+Z"]
    part.rename_node("Y", "W")
    part.set_states("W", ["yes", "no"])
    model.set_class(part)
    assert summary(model)[:3] == ["X-i.W", "i.B+i.W", "i.W-Z"]
    with pytest.raises(pondera.PonderaError, match="class"):
        model.set_sign("X", "i.W", "+")


def test_an_input_with_a_sign_needs_the_same_high_end():
    part, model = stated(), pondera.Model()
    part.set_interface(inputs="A")
    model.add_chance("X", {"no": 0.5, "yes": 0.5}, high="first")
    with pytest.raises(pondera.PonderaError, match="same high end"):
        model.add_instance("i", part, bind={"A": "X"})


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m.set_sign("A", "B", "+"), "Add the link first"),
        (lambda m: m.set_sign("A", "Y", "up"), "a sign is"),
        (lambda m: m.set_synergy(["A"], "Y", "+"), "of two parents"),
        (lambda m: m.set_synergy(["A", "B"], "Y", "+", "yess"), "Did you mean 'yes'"),
        (lambda m: m.set_states("B", ["mid", "low", "high"]), "rests on the order"),
        (lambda m: m.add_constraint("P(Y=yes) < 0.5"), r"leaves out the parent 'A'.*A=\*"),
        (lambda m: m.add_constraint("P(A=yes | Y=no) < 0.5"), "only its parents"),
        (lambda m: m.add_constraint("P(A=yes) < P(B=low)"), "one node or component"),
        (lambda m: m.add_constraint("P(A=ja) < 1"), "no state 'ja'"),
        (lambda m: m.add_constraint("P(Q=a) < 1"), "no node 'Q'"),
        (lambda m: m.add_constraint("U(A) < 1"), "is a chance node"),
        (lambda m: m.add_constraint("P(A=yes)"), "needs a comparison"),
        (lambda m: m.add_constraint("P(A=yes < 1"), "closing bracket"),
        (lambda m: m.add_constraint("0 < 1"), "no probability"),
        (lambda m: m.add_constraint("P(A=yes) < 1e999"), "too large"),
        (lambda m: m.remove_constraint("P(A=yes) < 1"), "no constraint"),
    ],
)
def test_a_refused_edit_changes_nothing(edit, message):
    model = stated()
    with pytest.raises(pondera.PonderaError, match=message):
        edit(model)
    assert model == stated()


def test_a_file_gives_the_line_of_a_bad_statement(tmp_path):
    text = native.write(stated()).text.replace('A = "+"', 'Q = "+"')
    (tmp_path / "bad.toml").write_text(text)
    line = text[: text.index("signs")].count("\n") + 1
    with pytest.raises(pondera.PonderaError, match=f"line {line}: .*no node 'Q'"):
        pondera.load(tmp_path / "bad.toml")


def test_blanks_are_a_problem_only_without_statements():
    model = stated()
    assert model.problems() == []
    assert "Use qualitative" in model.problems_by_node()["Y"]
    model.set_parents("Y", [])
    assert len(model.problems()) == 1


@pytest.mark.parametrize("suffix", [suffix for suffix in FORMATS if suffix != ".toml"])
def test_other_formats_say_what_they_drop(suffix, tmp_path):
    model = stated()
    model.set_table("Y", {"*": {"*": [0.3, 0.7]}})
    with pytest.warns(pondera.PonderaWarning, match="signs, synergies and constraints of 'Y'"):
        pondera.save(model, tmp_path / f"m{suffix}")


@pytest.mark.parametrize("suffix", [".bif", ".net", ".pgmx", ".uai", ".xml"])
def test_they_refuse_where_statements_stand_for_numbers(suffix, tmp_path):
    with pytest.raises(pondera.PonderaError, match="numbers of 'Y'"):
        pondera.save(stated(), tmp_path / f"m{suffix}")
