"""Learning step by step, as in the tutorial's section 2.3, on cases drawn from its network."""

import pytest
from structure_oracle import links_of, rows_of

import pondera

M = {"AB": None, "00": 40, "01": 10, "10": 10, "11": 40}


@pytest.fixture(scope="module")
def asia():
    return pondera.sample(pondera.example("asia"), 10_000, seed=1)


def texts(proposals):
    return [one.text for one in proposals]


@pytest.mark.parametrize("options", [{"method": "hc", "score": "k2", "tabu": 0}, {"method": "pc"}])
def test_taking_each_first_proposal_is_automatic_learning(asia, options):
    learner, phases = pondera.Learner(asia, **options), []
    while proposals := learner.proposals():
        phases.append(learner.phase)
        learner.apply(proposals[0])
    assert learner.model() == pondera.learn(asia, **options)
    expected = (
        ["independence", "colliders", "orientation"] if "score" not in options else ["search"]
    )
    assert list(dict.fromkeys(phases)) == expected


@pytest.mark.parametrize("method", ["hc", "pc"])
def test_each_step_can_be_undone(asia, method):
    def state():
        return learner.links, learner.undirected, learner.blocked, str(learner.proposals())

    learner, before = pondera.Learner(asia, method=method), []
    for step in (
        lambda: learner.block(learner.proposals()[0]),
        lambda: learner.apply(learner.proposals()[1]),
        lambda: learner.set_links([*learner.links, ("asia", "xray")]),
        learner.complete_phase,
        learner.finish,
    ):
        before.append(state())
        step()
    for expected in reversed(before):
        learner.undo()
        assert state() == expected
    with pytest.raises(pondera.PonderaError, match="nothing to undo"):
        learner.undo()


def test_a_reversal_does_not_slip_past_a_forbidden_link():
    start = pondera.learn(rows_of(M))
    options = {"model": start, "start": True, "forbidden": [("B", "A")]}
    learner = pondera.Learner(rows_of(M), **options)
    assert texts(learner.proposals(only_positive=False)) == ["remove A -> B"]
    with pytest.raises(pondera.PonderaError, match="forbidden"):
        learner.apply(("reverse", "A", "B"))
    for method in "hc", "order":
        learned = pondera.learn(rows_of(M), method=method, restarts=5, **options)
        assert links_of(learned) == {("A", "B")}


def test_an_edit_that_is_not_allowed_is_listed_only_on_request(asia):
    learner = pondera.Learner(asia, required=[("lung", "either"), ("tub", "either")])
    assert "add either -> tub" not in texts(learner.proposals(99))
    listed = {one.text: one.obstacle for one in learner.proposals(99, only_allowed=False)}
    assert listed["add either -> tub"]
    assert min(one.gain for one in learner.proposals(99)) > 0
    assert min(one.gain for one in learner.proposals(99, only_positive=False)) < 0


def test_a_blocked_edit_is_not_made_until_it_is_unblocked():
    learner = pondera.Learner(rows_of(M))
    for one in learner.proposals():
        learner.block(one)
    assert learner.finish().links == ()
    learner.unblock(("add", "B", "A"))
    assert links_of(learner.finish()) == {("B", "A")}


def test_a_link_whose_removal_is_blocked_outlasts_pc(asia):
    learner = pondera.Learner(asia, method="pc")
    learner.block(("remove", "smoke", "asia"))
    assert {"asia", "smoke"} in map(set, links_of(learner.finish()))


def test_links_drawn_by_hand_are_taken_whole_or_not_at_all(asia):
    learner = pondera.Learner(asia)
    triangle = [("asia", "tub"), ("asia", "xray"), ("tub", "xray")]
    learner.set_links(triangle)
    learner.set_links(link[::-1] for link in triangle)
    with pytest.raises(pondera.PonderaError, match="cycle"):
        learner.set_links([*learner.links, ("asia", "bronc"), ("bronc", "xray")])
    assert learner.links == sorted(link[::-1] for link in triangle)
