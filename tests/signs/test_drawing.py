"""Every draw meets every statement, and the draws have the distribution that the manual states."""

from itertools import combinations

import numpy as np
import pytest
from scipy import integrate, signal, stats
from statement_oracle import Numbers, broken

import pondera
from pondera.model.rearranging import reverse_by_bayes
from pondera.signs import kernels, sampling
from pondera.signs.diagnostics import diagnosis

YES_NO = ["no", "yes"]


def family(parents=1, states=YES_NO, parent_states=YES_NO, **more):
    model, names = pondera.Model(), "ABCDEFGHIJKLMN"[:parents]
    for name in names:
        model.add_chance(name, dict.fromkeys(parent_states, 1 / len(parent_states)))
    model.add_chance("Y", states, parents=list(names), **more)
    return model


def stating(model, *statements):
    for one in statements:
        if isinstance(one, str):
            model.add_constraint(one)
        elif isinstance(one[0], str):
            model.set_sign(*one)
        else:
            model.set_synergy(*one)
    return model


def sound(model, n=2000):
    worlds = pondera.qualitative(model, n, seed=1)
    for draw in range(0, n, n // 5):
        assert broken(worlds.model(draw)) == []
    return worlds


def cell(worlds, state="yes", **given):
    return worlds.probability("Y", state, given)


def is_alike(one, other):
    return stats.ks_2samp(one, other).statistic < 0.035


@pytest.fixture
def only_walking(monkeypatch):
    return lambda: monkeypatch.setattr(sampling, "rejection", lambda *_: None)


def random_model(random):
    """A family, a utility or a component, with statements of every sort and some numbers."""
    model, kind = pondera.Model(), random.integers(3)
    for name in "ABZY":
        states = ["s0", "s1", "s2"][: random.choice([2, 2, 3])]
        high = str(random.choice(["first", "last"]))
        if name == "Y" and kind == 0:
            model.add_utility("Y", parents=["A", "B", "Z"])
        else:
            model.add_chance(name, states, high=high, parents=["A", "B"] if name == "Y" else [])
    if kind:
        model.add_link("Z", "Y", directed=kind == 1)
    if kind < 2:
        row = 0.5 if kind == 0 else [0.4, *[None] * (len(model["Y"].states) - 1)]
        model.set_column("Y", {"A": "s0", "B": "s1", "Z": "s0"}, row)
    for source in "ABZ":
        model.set_sign(source, "Y", str(random.choice(["+", "-", "0", "?"])))
    for pair in combinations("ABZ", 2):
        if random.random() < 0.4 and (kind < 2 or not model.synergies):  # or they may conflict
            state = "s1" if kind and random.random() < 0.5 else None
            model.set_synergy(pair, "Y", str(random.choice(["+", "-"])), state)
    quantity = "P(Y=s0" if kind else "U(Y"
    model.add_constraint(f"0.1 <= {quantity} | A=s1, B=*, Z=s1) <= 0.7")
    return model


@pytest.mark.filterwarnings("ignore:The sampler mixed badly")
@pytest.mark.parametrize("seed", range(24))
def test_every_draw_meets_every_statement(seed):
    worlds = pondera.qualitative(random_model(np.random.default_rng(seed)), 8, seed=seed)
    assert [broken(worlds.model(draw)) for draw in range(8)] == [[]] * 8


def test_the_oracle_notices_what_is_broken():
    model = family(2, table=[[0.9, 0.1], [0.5, 0.5], [0.4, 0.6], [0.3, 0.7]])
    stating(model, ("A", "Y", "+"), ("B", "Y", "0"), (("A", "B"), "Y", "+"))
    stating(model, (("A", "B"), "Y", "+", "yes"), "P(Y=yes | A=*, B=no) < 0.5")
    assert len(broken(model)) == 4


def test_obesity_gives_the_worked_figures():
    worlds = sound(pondera.example("obesity"), 20_000)
    findings = {}, {"Th": "yes"}, {"Th": "yes", "Ob": "yes"}, {"Ob": "yes"}
    prior, treated, both, obese = (worlds.distribution("Ch", "yes", e) for e in findings)
    assert [prior.mean, treated.mean, both.mean] == pytest.approx([0.549, 0.535, 0.536], abs=0.003)
    assert (prior.exceeds(treated), obese.exceeds(both)) == (1, 1)
    assert prior.exceeds(both) == pytest.approx(0.57, abs=0.015)


def test_a_signed_pair_is_the_order_statistics_of_two_columns():
    worlds = sound(stating(family(), ("A", "Y", "+")), 10_000)
    weights = np.random.default_rng(0).random((10_000, 2, 2))
    low, high = np.sort(weights[..., 1] / weights.sum(axis=-1), axis=1).T
    assert is_alike(cell(worlds, A="no"), low)
    assert is_alike(cell(worlds, A="yes"), high)


def test_drawing_again_in_stages_equals_starting_afresh():
    worlds = sound(stating(family(3), *((name, "Y", "+") for name in "ABC")), 8000)
    weights = np.random.default_rng(0).random((8000, 8, 2))
    ordered = np.sort(weights[..., 1] / weights.sum(axis=-1), axis=1)
    # Of the 48 orders that the cube allows, an atom is second, third, fourth or fifth in these.
    ranks = np.random.default_rng(1).choice([1, 2, 3, 4], 8000, p=np.array([16, 16, 12, 4]) / 48)
    assert is_alike(cell(worlds, A="yes", B="no", C="no"), ordered[np.arange(8000), ranks])


@pytest.mark.parametrize(
    ("model", "node", "state", "given"),
    [
        (pondera.example("obesity"), "DM", "yes", {"Th": "yes", "Ob": "no", "LD": "yes"}),
        (
            stating(family(2, list("lmh")), ("A", "Y", "+"), (("A", "B"), "Y", "-", "h")),
            "Y",
            "m",
            {"A": "no", "B": "no"},
        ),
    ],
)
def test_the_walk_has_the_distribution_of_rejection(model, node, state, given, only_walking):
    exact = pondera.qualitative(model, 8000, seed=1)
    only_walking()
    walked = sound(model, 8000)
    assert [w.mixing.components[0].method for w in (exact, walked)] == ["rejection", "walk"]
    assert is_alike(*(w.probability(node, state, given) for w in (exact, walked)))


def test_five_signed_parents_are_walked_and_mix_well():
    worlds = sound(stating(family(5), *((name, "Y", "+") for name in "ABCDE")), 6000)
    assert worlds.mixing.components[0].method == "walk"
    assert worlds.mixing.ess > 1500
    assert worlds.mixing.r_hat < 1.02
    weights = np.random.default_rng(0).random((6000, 32, 2))
    highest = (weights[..., 1] / weights.sum(axis=-1)).max(axis=1)
    assert is_alike(cell(worlds, **dict.fromkeys("ABCDE", "yes")), highest)


def test_a_zero_sign_is_as_if_the_link_were_not_there():
    worlds = sound(stating(family(2), ("A", "Y", "0"), ("B", "Y", "+")), 8000)
    without = pondera.qualitative(stating(family(), ("A", "Y", "+")), 8000, seed=2)
    assert (cell(worlds, A="no", B="yes") == cell(worlds, A="yes", B="yes")).all()
    assert is_alike(cell(worlds, A="no", B="yes"), cell(without, A="yes"))


def test_an_equality_is_the_limit_of_narrow_intervals():
    worlds = sound(stating(family(), "P(Y=yes | A=no) = P(Y=yes | A=yes)"), 10_000)
    mass = [integrate.quad(lambda p: max(p, 1 - p) ** -4, 0, end)[0] for end in (0.4, 1)]
    assert (cell(worlds, A="no") < 0.4).mean() == pytest.approx(mass[0] / mass[1], abs=0.015)


def test_so_is_one_that_is_not_linear():
    model = pondera.Model()
    model.add_chance("X", YES_NO)
    model.add_chance("Y", YES_NO)
    model.add_potential(["X", "Y"])
    near = pondera.qualitative(stating(model.copy(), "0.79 < P(Y=yes) < 0.81"), 8000, seed=1)
    exact = sound(stating(model, "P(Y=yes) = 0.8"), 8000)
    assert cell(exact) == pytest.approx(0.8, abs=1e-13)
    assert is_alike(cell(near, X="no"), cell(exact, X="no"))


@pytest.mark.parametrize(
    "statements",
    [
        [(("A", "B"), "Y", "0"), ("A", "Y", "+")],
        [(("A", "B"), "Y", "0", "h"), ("B", "Y", "-")],
        [("A", "Y", "+"), "P(Y=h | A=l, B=*) >= P(Y=h | A=h, B=*)"],
        ["P(Y=l | A=l, B=l) >= 1", ("A", "Y", "+")],
        ["P(Y=l | A=*, B=l) + 2 * P(Y=h | A=*, B=h) = 0.9"],
        ["1e-10 <= P(Y=h | A=l, B=l) <= 2e-10"],
    ],
)
def test_what_leaves_no_volume_is_met_exactly(statements):
    sound(stating(family(2, list("lmh"), list("lmh")), *statements), 200)


@pytest.mark.parametrize(
    "statement",
    [
        ("Th", "DM", "0"),
        ("Ob", "LD", "0"),
        ("DM", "LD", "-"),
        "P(DM=yes | Ob=yes, Th=*, LD=yes) = 0.8",
        "P(LD=yes, DM=yes | Ob=*, Th=no) <= 0.2",
    ],
)
def test_statements_within_a_component(statement):
    model = pondera.example("obesity")
    model.set_synergy(["Ob", "Th"], "DM", None)
    model.set_sign("Th", "DM", None)
    sound(stating(model, statement), 400)


def test_given_numbers_are_exact_and_blanks_share_the_rest():
    model = family(1, list("lmh"), table={"no": [0.5, "?", "?"], "yes": [0.1, 0.2, "?"]})
    worlds = sound(stating(model, ("A", "Y", "+")))
    assert cell(worlds, "l", A="no") == pytest.approx(0.5)
    assert cell(worlds, "h", A="yes") == pytest.approx(0.7)
    assert cell(worlds, "h", A="no").mean() == pytest.approx(0.25, abs=0.01)


def test_a_sign_between_equal_numbers_fixes_the_blank_between_them():
    table = {"l": [0.7, 0.3], "m": "?", "h": [0.7, 0.3]}
    worlds = sound(stating(family(1, YES_NO, list("lmh"), table=table), ("A", "Y", "+")))
    assert cell(worlds, A="m") == pytest.approx(0.3)


def test_a_stated_link_without_a_potential_gets_one():
    model = pondera.example("obesity")
    for potential in model.potentials:
        model.remove_potential(potential.nodes)
    assert sound(model).model(0).potentials[0].nodes == ("Ob", "LD", "DM")
    assert sound(model).distribution("Ch", "yes").mean == pytest.approx(0.549, abs=0.005)


@pytest.mark.parametrize(
    ("table", "statement", "ends"),
    [
        (None, ("A", "U", "+"), (0, 1)),
        ({"l": -20, "m": "?", "h": 80}, ("A", "U", "+"), (-20, 80)),
        ({"l": 5, "m": "?", "h": 5}, "0 <= U(U | A=m) <= 100", (0, 100)),
    ],
)
def test_the_range_of_blank_utilities(table, statement, ends):
    model = family(1, YES_NO, list("lmh"))
    model.add_utility("U", parents="A", table=table)
    worlds = sound(stating(model, statement), 200)
    values = [Numbers(worlds.model(i)).value("U", {"A": "m"}) for i in range(200)]
    assert (min(values), max(values)) == pytest.approx(ends, abs=0.15 * (ends[1] - ends[0]))
    assert f"between {ends[0]} and {ends[1]}" in str(worlds)


def test_one_utility_gives_no_range():
    model = family()
    model.add_utility("U", parents="A", table=[50, "?"])
    with pytest.raises(pondera.PonderaError, match="'U': its blank utilities have no range"):
        pondera.qualitative(model)


def test_only_the_statements_in_conflict_are_named():
    model = stating(family(2), ("A", "Y", "+"), ("B", "Y", "+"), (("A", "B"), "Y", "+"))
    stating(model, "P(Y=yes | A=no, B=no) >= 0.6", "P(Y=yes | A=yes, B=no) <= 0.5")
    with pytest.raises(pondera.PonderaError, match="no numbers can meet") as caught:
        pondera.qualitative(stating(model, "P(Y=yes | A=yes, B=yes) <= 0.99"), seed=1)
    named = ["of 'A' on 'Y'", ">= 0.6", "<= 0.5", "of 'B' on 'Y'", "synergy", "0.99"]
    assert [text in str(caught.value) for text in named] == [True] * 3 + [False] * 3


@pytest.mark.parametrize(
    ("model", "statements", "message"),
    [
        (family(table=[[0.2, 0.8], [0.5, 0.5]]), [("A", "Y", "+")], "and the numbers given"),
        (family(table=[[0.2, 0.8], [0.5, 0.5]]), [("A", "Y", "0")], "the sign 0 of 'A'"),
        (family(), [("A", "Y", "0"), "P(Y=no | A=no) > P(Y=no | A=yes)"], "these statements"),
        (family(), [("A", "Y", "+"), "P(Y=yes | A=no) > P(Y=yes | A=yes)"], "these statements"),
        (family(), ["P(Y=no | A=no) > 1.5"], "this statement"),
        (family(1, list("lmh"), table=[[0.7, 0.7, "?"], "?"]), [], "given A=no: .* pass 1"),
        (
            pondera.example("obesity"),
            ["P(DM=yes | Ob=no, Th=no, LD=no) > P(DM=yes | Ob=yes, Th=no, LD=yes)"],
            "no numbers were found",
        ),
        (pondera.example("obesity"), [(("Ob", "Th"), "DM", "0")], "Use narrow intervals"),
        (family(11), [(name, "Y", "+") for name in "ABCDEFGHIJK"], "the limit is 2,500"),
        (pondera.example("hiv"), [], "not the kind 'mid'"),
    ],
)
def test_refusals(model, statements, message):
    with pytest.raises(pondera.PonderaError, match=message):
        pondera.qualitative(stating(model, *statements), 10, seed=1)


def test_one_seed_gives_one_answer_whatever_the_threads():
    model = stating(family(5), *((name, "Y", "+") for name in "ABCDE"))
    first = cell(pondera.qualitative(model, 50, seed=3))
    pondera.set_threads(1)
    try:
        assert (first == cell(pondera.qualitative(model, 50, seed=3))).all()
    finally:
        pondera.set_threads(None)
    assert (first != cell(pondera.qualitative(model, 50, seed=4))).all()


def test_the_kernels_give_the_same_draws_uncompiled(monkeypatch):
    model = pondera.example("obesity")
    compiled = pondera.qualitative(model, 20, seed=1).model(19)
    monkeypatch.setattr(kernels.reject, "costing", lambda _: kernels.reject.interpreted)
    assert pondera.qualitative(model, 20, seed=1).model(19) == compiled


def test_bad_mixing_is_a_warning():
    model = stating(family(), "0 <= P(Y=yes | A=yes) - P(Y=yes | A=no) <= 1e-7")
    with pytest.warns(pondera.PonderaWarning, match="mixed badly at 'Y'"):
        assert pondera.qualitative(model, 500, seed=1).mixing.r_hat > 1.5


def test_the_diagnosis_of_an_autoregression():
    noise = np.random.default_rng(0).normal(size=(4, 20_000, 1))
    chains = signal.lfilter([1], [1, -0.8], noise, axis=1)
    assert diagnosis(chains) == pytest.approx((80_000 * 0.2 / 1.8, 1), rel=0.1)
    assert diagnosis(chains + np.arange(4)[:, None, None]).r_hat > 1.15


def test_a_missing_table_is_still_unknown_once_its_node_has_a_neighbour():
    model = family(0)
    model.add_chance("Z", YES_NO)
    model.add_link("Y", "Z", directed=False)
    shares = cell(pondera.qualitative(model, 4000, seed=1), Z="yes")
    assert np.mean(shares**2) == pytest.approx(1 - np.log(2), abs=0.015)
    assert pondera.influences(model)["Z", "Y"].sign == "0"  # no statement makes it qualitative


def test_an_equality_with_two_branches_is_not_drawn_from_just_one():
    model = stating(family(2), (["A", "B"], "Y", "0"), (["A", "B"], "Y", "0", "yes"))
    with pytest.raises(pondera.PonderaError, match="cannot solve"):
        pondera.qualitative(model, 50, seed=1)


def test_a_bound_on_a_prior_does_not_become_one_on_a_posterior():
    model = stating(family(table=[[0.9, 0.1], [0.1, 0.9]]), "P(A=yes) ≤ 0.6")
    assert model.constraints == ("P(A=yes) <= 0.6",)
    reverse_by_bayes(model, "A", "Y")
    assert model.constraints == ()


@pytest.mark.parametrize("bound", ["P(A=y) < 1e-15", "1e-16 <= P(A=y) <= 1e-15"])
def test_a_bound_too_small_to_resolve_is_not_called_impossible_or_taken_for_a_tie(bound):
    model = pondera.Model()
    model.add_chance("A", ["y", "n"])
    model.add_constraint(bound)
    with pytest.raises(pondera.PonderaError, match="cannot be told from 0"):
        pondera.qualitative(model, 10, seed=1)
