import pytest

import pondera
from pondera.formats import native


@pytest.fixture
def model():
    model = pondera.Model(kind="dan")
    model.add_decision("Test", ["no", "quick", "full"])
    model.add_chance("Result", ["no", "maybe", "yes"], table=[0.5, 0.25, 0.25])
    model.restrict("Test", "Result", {"no": [], "quick": ["no", "maybe"]})
    model.reveal("Test", "Result", ["quick", "full"])
    return model


def link_of(model):
    [link] = model.links
    assert native.read(native.write(model).text.encode()) == model
    return link.source, link.target, dict(link.allows), link.reveals


def test_restricting_adds_the_link_and_revealing_keeps_its_restriction(model):
    allows = {"no": set(), "quick": {"no", "maybe"}}
    assert link_of(model) == ("Test", "Result", allows, {"quick", "full"})


def test_a_link_follows_its_ends_new_names(model):
    *_, allows, reveals = link_of(model)
    model.rename_node("Test", "Exam")
    model.rename_node("Result", "Test")
    assert link_of(model) == ("Exam", "Test", allows, reveals)


def test_a_renamed_state_moves_only_at_its_own_end(model):
    model.rename_state("Test", "no", "skip")
    assert link_of(model)[2] == {"skip": set(), "quick": {"no", "maybe"}}
    model.rename_state("Result", "no", "quick")
    model.rename_state("Test", "quick", "fast")
    assert link_of(model)[2:] == ({"skip": set(), "fast": {"quick", "maybe"}}, {"fast", "full"})


def test_reordering_states_changes_nothing(model):
    before = link_of(model)
    for node in list(model):
        model.set_states(node.name, node.states[::-1])
    assert link_of(model) == before


def test_a_lost_state_of_the_source_is_forgotten_and_a_new_one_is_plain(model):
    model.set_states("Test", ["no", "full"])
    model.set_states("Test", ["no", "quick", "full"])
    assert link_of(model)[2:] == ({"no": set()}, {"full"})


def test_a_new_state_of_the_target_is_not_allowed_where_others_are_listed(model):
    model.set_states("Result", ["no", "yes", "void"])
    assert link_of(model)[2] == {"no": set(), "quick": {"no"}}


def test_a_restriction_goes_with_the_last_state_that_it_forbids(model):
    model.set_states("Result", ["no", "maybe"])
    assert link_of(model)[2] == {"no": set()}


def test_lifting_both_leaves_a_plain_link(model):
    model.restrict("Test", "Result", {})
    model.reveal("Test", "Result", [])
    assert link_of(model) == ("Test", "Result", {}, set())
    model.set_kind("limid")


def test_a_link_that_is_removed_and_added_again_is_plain_but_a_copy_keeps_all(model):
    before, copy = link_of(model), model.copy()
    model.remove_link("Test", "Result")
    model.add_link("Test", "Result")
    assert (link_of(model)[2:], link_of(copy)) == (({}, set()), before)


def test_removing_the_source_leaves_no_trace(model):
    model.remove_node("Test")
    assert (model.links, model["Result"].conditions) == ((), frozenset())


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda m: m.restrict("Test", "Result", {"quik": []}), "Did you mean 'quick'"),
        (lambda m: m.restrict("Test", "Result", {"no": "mabye"}), "Did you mean 'maybe'"),
        (lambda m: m.restrict("Test", "Result", ["no"]), "map states of 'Test'"),
        (lambda m: m.restrict("Result", "Test", {"no": []}), "form a cycle"),
        (lambda m: m.reveal("Test", "Result", "ful"), "Did you mean 'full'"),
        (lambda m: m.describe("Test", always_observed=True), "only a chance node"),
        (lambda m: m.set_kind("influence-diagram"), "only a decision analysis network"),
    ],
)
def test_a_refused_edit_changes_nothing(model, edit, cause):
    before = model.copy()
    with pytest.raises(pondera.PonderaError, match=cause):
        edit(model)
    assert model == before
