import pytest

import pondera


@pytest.fixture
def priced(run):
    model = pondera.Model(criteria=[pondera.Criterion("euros", "cost"), pondera.Criterion("years")])
    model.add_chance("ill", {"no": 0.5, "yes": 0.5})
    model.add_decision("treat", ["no", "yes"])
    model.add_utility("bill", parents=["treat"], table=[0, 100], criterion="euros")
    model.add_utility("life", parents=["ill", "treat"], table=[[3, 3], [1, 3]], criterion="years")
    pondera.save(model, "priced.toml")
    return model


def test_a_policy_can_be_random_whatever_the_decision_knows(data):
    def utility(*policies):
        return data("solve", "decide-test", *(f"--policy={p}" for p in policies))["utility"]

    assert utility("Dec:Test=yes:0.3,no:0.7") == pytest.approx(0.3 * 9.5032 + 0.7 * 9.44)
    assert utility("Therapy=yes:0.3,no:0.7") == pytest.approx(0.3 * 8.92 + 0.7 * 9.44)
    assert utility("Therapy=yes:1") == pytest.approx(8.92)


def test_later_findings_change_no_decision(data):
    outcome = data("solve", "decide-test", "--then", "Disease=present")
    assert outcome["posteriors"]["Therapy"]["yes"] == pytest.approx(0.75)
    assert outcome["utility"] == pytest.approx(0.75 * 8 + 0.25 * 3 - 0.2)
    assert data("solve", "decide-test", "--posteriors")["utility"] == pytest.approx(9.5032)


def test_the_risk_profile_takes_later_findings(run, data):
    risk = data("solve", "decide-test", "--risk", "--then", "Disease=present")
    assert risk["value"] == pytest.approx([2.8, 7.8])
    assert risk["probability"] == pytest.approx([0.25, 0.75])
    assert "Disease=present" in run("solve", "decide-test", "--risk", "--then=Disease=present").out
    assert "from 500 simulated cases" in run("solve", "decide-test", "--samples=500").out


def test_the_tree_folds_and_says_what_it_rests_on(run, data):
    values = [row["value"] for row in data("solve", "decide-test", "--depth", "1")["branches"]]
    assert values == pytest.approx([9.5032, 9.44, 9.5032])
    assert "Dec:Test = no ..." in run("solve", "decide-test", "--tree", "--fold").out
    assert (
        "Imposed: Dec:Test=no" in run("solve", "decide-test", "--tree", "--policy=Dec:Test=no").out
    )


def test_a_limid_is_proved_optimal_only_by_the_search(data):
    assert data("solve", "pigs-limid", "--exact")["is_optimal"]
    assert not data("solve", "pigs-limid", "--no-exact")["is_optimal"]


def test_cea_gives_thresholds_and_net_benefits(data, priced):
    def prices(*more):
        return [row["wtp_from"] for row in data("cea", "priced.toml", *more)["frontier"]]

    assert prices() == pytest.approx([0, 100])
    assert prices("-e", "ill=yes") == pytest.approx([0, 50])
    assert prices("--policy", "treat=yes") == [0]
    rows = data("cea", "priced.toml", "--wtp", "101")["strategies"]
    assert [row["net_monetary_benefit"] for row in rows] == pytest.approx([202, 203])


def test_value_prices_a_node_or_a_test_of_it(data, priced):
    assert data("value", "priced.toml", "ill", "--wtp", "300")["value"] == pytest.approx(50)
    test = "--sensitivity", "1", "--specificity", "0.8", "--wtp", "300"
    assert data("value", "priced.toml", "ill", *test)["value"] == pytest.approx(40)
    assert data("value", "priced.toml", *test)["values"] == pytest.approx({"ill": 40})


def test_value_ranks_the_nodes_and_names_those_it_leaves_out(data):
    ranking, pigs = data("value", "pigs", "--before", "D2"), pondera.example("pigs")
    assert list(ranking["values"]) == ["H2", "H1", "T1", "T2"]
    for node, value in ranking["values"].items():
        assert value == pondera.value_of_information(pigs, node, before="D2").value
    assert set(ranking["skipped"]) == {"H3", "T3", "H4"}


@pytest.mark.parametrize(
    ("known", "code"), [("never", 2), ("if looked at", 2), ("always", 0), ("by any choice", 0)]
)
def test_check_reports_a_restriction_from_a_node_that_may_be_unknown(run, priced, known, code):
    priced.set_kind("dan")
    priced.add_decision("look", ["no", "yes"])
    priced.add_chance("stock", {"in": 0.5, "out": 0.5})
    priced.add_link("look", "treat")
    priced.restrict("stock", "treat", {"out": ["no"]})
    priced.describe("stock", always_observed=known == "always")
    if known in ("if looked at", "by any choice"):
        priced.reveal("look", "stock", "yes" if known == "if looked at" else None)
    pondera.save(priced, "dan.toml")
    done = run("check", "dan.toml")
    assert done.code == code
    assert ("'treat': it can be decided while 'stock' is unknown" in done.err) == bool(code)


def test_draw_shows_a_strategy_a_tree_or_an_outcome(run):
    assert ">or open<" in run("draw", "oil-wildcatter", "--strategy").out
    assert ">impossible<" in run("draw", "decide-test", "--tree").out
    assert ">folded<" in run("draw", "decide-test", "--tree", "--fold").out
    assert "seen after: positive" in run("draw", "decide-test", "--then", "Test=positive").out


def test_draw_shows_the_state_diagram_of_a_strategy_in_a_cycle(run):
    # From A to B is 350 of 1,734 patients. Combination scales that by 0.509, for a time.
    alone, both = (
        run("draw", "hiv", "--states", "--under", name, "--cycle", "1").out
        for name in ("monotherapy", "combination")
    )
    assert ">0.2018<" in alone
    assert ">0.1027<" in both
    assert ">0.2018<" in run("draw", "hiv", "--under", "combination", "--cycle", "5").out
    assert ">S2<" in run("draw", "sick-sicker", "--states").out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve decide-test --risk --tree", "--risk and --tree cannot be used together"),
        ("solve decide-test --tree --then Test=positive", "--then and --tree"),
        ("solve decide-test --depth -1", "the depth must be"),
        ("solve decide-test --policy Therapy=yes:0.3", "sum to 0.3"),
        ("solve decide-test --policy Therapy=yes:0.3,yes:0.7", "gives a state twice"),
        ("cea decide-test", "no criteria"),
        ("value decide-test Therapy", "only a chance node"),
        ("value decide-test --before Therapi", "Did you mean 'Therapy'?"),
        ("value decide-test --sensitivity 0.9", "both --sensitivity and --specificity"),
        ("draw decide-test --strategy --tree", "--strategy and --tree"),
        ("draw hiv --states --tree", "--states and --tree"),
        ("draw hiv --states --wtp 0", "--states and --wtp"),
        ("draw hiv --states --cycle 99", "no move into cycle 99"),
        ("draw asia --states", "Markov"),
        ("solve hiv", "--wtp"),
        ("tornado hiv --spread 20%", "--wtp"),
        ("draw decide-test --strategy --do Test=positive", "--do cannot be used"),
    ],
)
def test_a_users_error_is_one_line_and_exit_code_2(run, command, message):
    code, out, err = run(*command.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
