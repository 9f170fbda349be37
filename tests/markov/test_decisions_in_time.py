"""Decisions inside slices, cohorts that are too crowded to list, and columns that go wrong."""

import numpy as np
import pytest

import pondera
from pondera import Distribution, PonderaError, Shift, Tree


@pytest.fixture
def pigs():
    """Pig breeding over four months, whose published values are 729.225 and, untreated, 669.39."""
    model = pondera.Model(kind="mid")
    model.set_timing(horizon=3, counting=[1, 1, 1, 1])
    model.add_numeric("Month [0]", 0)
    model.add_numeric("Month [1]", relation=Shift())
    model.add_chance("Health [0]", {"well": 0.9, "ill": 0.1})
    model.add_chance(
        "Test [0]", ["clear", "positive"], parents="Health [0]", table=[[0.9, 0.1], [0.2, 0.8]]
    )
    model.add_decision("Treat [0]", ["no", "yes"], parents="Test [0]")
    moves = [[[0.8, 0.2], [0.9, 0.1]], [[0.1, 0.9], [0.5, 0.5]]]
    model.add_chance(
        "Health [1]", ["well", "ill"], parents=["Health [0]", "Treat [0]"], table=moves
    )
    model.add_utility("Drug [0]", parents="Treat [0]", table=[0, -100])
    sale = Tree(
        "Month [0]", {"[3, 3]": Tree.table("Health [0]", [1000, 300]), "[0, 3)": 0, "(3, inf)": 0}
    )
    model.add_utility("Sale [0]", relation=sale, parents=["Month [0]", "Health [0]"])
    return model


def test_a_free_decision_is_solved_in_every_slice(pigs):
    best = pondera.solve(pigs)
    assert best.utility == pytest.approx(729.225)
    assert best.policy("Treat [0]")[{}] == "no"
    again = pondera.solve(pigs, policies=best.policies)
    assert again.utility == pytest.approx(729.225)
    ill = pondera.evolution(pigs, "Health", strategy=best.strategy).values[0, 3, 1]
    assert ill == pytest.approx(best.infer()["Health [3]"]["ill"])


def test_one_that_cannot_fit_is_refused_by_name(pigs):
    pigs.set_table("Sale [0]", [10, 3])
    with pytest.raises(pondera.TooLarge, match="'Treat' cannot be solved in every slice"):
        pondera.solve(pigs, horizon=40, counting="end")


FOLLOW = {"clear": "no", "positive": "yes"}


@pytest.mark.parametrize(
    ("policies", "value"),
    [
        ({"Treat": "no"}, 669.39),
        ({"Treat [0]": "no"}, 669.39),
        ({"Treat": "no", "Treat [1]": FOLLOW, "Treat [3]": "no"}, 726.8121),
        ({"Treat": lambda month: FOLLOW if month in (1, 2) else "no"}, 726.8121),
        (
            {
                "Treat": Tree(
                    "Month [0]",
                    {"[0, 0]": "no", "[1, 2]": Tree.table("Test [0]", FOLLOW), "[3, 3]": "no"},
                )
            },
            726.8121,
        ),
    ],
)
def test_an_imposed_policy_may_depend_on_the_cycle(pigs, policies, value):
    best = pondera.solve(pigs, policies=policies)
    assert best.utility == pytest.approx(value)
    assert pondera.solve(pondera.expand(pigs, policies=policies)).utility == pytest.approx(value)
    assert "Imposed: Treat=" in str(best)


def test_many_separate_chains_are_left_to_the_engine(monkeypatch):
    monkeypatch.setattr("pondera.markov.frames.MOST_ROWS", 1000)
    model = pondera.Model(kind="mid")
    model.set_timing(horizon=3)
    model.set_parameter("p", 0.1, distribution=Distribution("beta", alpha=1, beta=9))
    for part in range(30):
        model.add_chance(f"P{part} [0]", {"on": 1, "off": 0})
        model.add_chance(
            f"P{part} [1]", ["on", "off"], parents=f"P{part} [0]", table=[["rest", "p"], [0, 1]]
        )
        model.add_utility(f"U{part} [0]", parents=f"P{part} [0]", table=[1, 0])
    assert pondera.solve(model).utility == pytest.approx(30 * (0.9 + 0.81 + 0.729))
    draws = pondera.psa(model, 20, seed=1)
    on = 1 - draws.parameters["p"]
    assert draws.effect[:, 0] == pytest.approx(30 * (on + on**2 + on**3))


@pytest.fixture
def ageing(survival):
    survival.set_timing(horizon=10)
    survival.add_decision("Drug", ["old", "new"])
    survival.add_numeric("Age [0]", 0)
    survival.add_numeric("Age [1]", relation=Shift())
    survival.set_parameter("risk", 0.05, distribution=Distribution("uniform", low=0, high=0.11))
    survival.set_parameter("other", 1, distribution=Distribution("normal", mean=1, sd=1))
    survival.set_parents("State [1]", ["Drug", "State [0]", "Age [1]"])
    moves = {
        ("*", "dead"): "dead",
        ("old", "alive"): [0.8, 0.2],
        ("new", "alive"): ["rest", "risk * {Age [1]}"],
    }
    survival.set_table("State [1]", moves)
    return survival


def test_an_impossible_probability_names_strategy_cycle_and_state(ageing):
    where = r"strategy Drug=new, in cycle 6, node 'State \[6\]', given .*State \[5\]=alive"
    with pytest.raises(PonderaError, match=rf"{where}.*of 'alive' is -0.08 and of 'dead' is 1.08"):
        pondera.cea(ageing, parameters={"risk": 0.18})


@pytest.mark.parametrize("chunk", [None, 1, 7])
def test_an_impossible_draw_is_named_with_its_values_and_can_be_rerun(ageing, chunk):
    risks = pondera.psa(ageing, 200, seed=5, horizon=2).parameters["risk"]
    first = int(np.argmax(risks > 0.1))
    with pytest.raises(PonderaError) as caught:
        pondera.psa(ageing, 200, seed=5, chunk=chunk)
    message = str(caught.value)
    assert message.startswith(f"in draw {first}, under the strategy Drug=new, in cycle 10, ")
    assert message.endswith(f"The parameters were: risk={risks[first]:.6g}.")
    with pytest.raises(PonderaError, match="in cycle 10"):
        pondera.cea(ageing, parameters=caught.value.parameters)


@pytest.mark.parametrize("kind", ["mid", "influence-diagram"])
def test_a_drawn_column_that_misses_one_is_not_passed_off_as_rounding(kind):
    model = pondera.Model(kind=kind)
    model.set_parameter("p", 0.3, distribution=Distribution("uniform", low=0.298, high=0.302))
    model.add_chance("X", {"a": "p", "b": 0.7})
    model.add_utility("U", parents="X", table=[1, 0])
    with pytest.raises(PonderaError, match=r"in draw 0, node 'X': the probabilities sum to .* p="):
        pondera.psa(model, 10, seed=1, **{"horizon": 1} if kind == "mid" else {})


def test_a_tree_need_cover_only_the_values_that_can_occur(survival):
    survival.add_numeric("Dead for [0]", 0)
    counts = Tree("State [1]", {"alive": 0, "dead": Shift()})
    survival.add_numeric("Dead for [1]", parents=["State [1]", "Dead for [0]"], relation=counts)
    mourning = Tree("Dead for [0]", {"[1, 1]": 10, "[2, 2]": 1})
    flowers = Tree("State [0]", {"alive": 0, "dead": mourning})
    survival.add_utility("Flowers [0]", relation=flowers, criterion="cost")
    for model in (survival, pondera.expand(survival)):
        assert pondera.cea(model).best(0).cost == pytest.approx(0.2 * 10 + 0.16 * 10 + 0.2)
    for analysis in (pondera.cea, pondera.expand):
        with pytest.raises(PonderaError, match=r"in cycle 3, .*Dead for \[3\]=3.*not cover 3"):
            analysis(survival, horizon=3)


def test_a_gate_with_parameters_works_in_a_slice():
    model = pondera.Model(kind="mid")
    model.set_timing(horizon=2)
    model.set_parameter("leak", 0.1, distribution=Distribution("beta", alpha=1, beta=9))
    model.add_chance("Smoker", {"no": 0.75, "yes": 0.25})
    model.add_chance("Ill [0]", {"no": 1, "yes": 0})
    model.add_chance(
        "Ill [1]", ["no", "yes"], relation=pondera.noisy_or({"Ill [0]": 1, "Smoker": 0.4}, "leak")
    )
    model.add_utility("Well [0]", parents="Ill [0]", table=[1, 0])
    draws = pondera.psa(model, 20, seed=1)
    spared = np.outer(1 - draws.parameters["leak"], [1, 0.6])
    assert draws.effect[:, 0] == pytest.approx((spared + spared**2) @ [0.75, 0.25])


def test_an_edit_or_another_option_is_never_answered_from_memory(survival):
    evidence = {"State [1]": "alive"}
    assert pondera.cea(survival, evidence=evidence).best(1).effect == pytest.approx(1.8)
    evidence["State [1]"] = "dead"
    assert pondera.cea(survival, evidence=evidence).best(1).effect == 0
    assert pondera.cea(survival).best(1).effect == pytest.approx(1.44)
    survival.set_parameter("dies", 0.5)
    assert pondera.cea(survival).best(1).effect == pytest.approx(0.75)


def test_the_value_of_information_keeps_the_options_of_the_run(survival):
    survival.add_chance("Frail", {"no": 0.5, "yes": 0.5})
    survival.add_decision("Aid", ["no", "yes"])
    help_ = {("yes", "yes"): 3, ("no", "yes"): -1, ("*", "no"): 0}
    survival.add_utility("Help [0]", parents=["Frail", "Aid"], table=help_, criterion="years")

    def worth(**options):
        return pondera.value_of_information(survival, "Frail", wtp=1, **options).value

    assert (worth(), worth(horizon=10)) == pytest.approx((1, 5))
    assert worth(exclude="Help") == 0
    assert worth(policies={"Aid": "no"}) == 0
