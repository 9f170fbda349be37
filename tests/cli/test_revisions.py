from pathlib import Path

import pondera


def test_parameters_go_out_and_come_back(run, data):
    assert "medical_A" in run("parameters", "hiv").out
    assert run("parameters", "hiv", "-o", "inputs.xlsx").code == 0
    assert data("parameters", "hiv", "--from", "inputs.xlsx")["changes"] == []
    Path("new.csv").write_text("name,value\nmedical_A,1234.5\n")
    assert "ICER" in run("parameters", "hiv", "--from", "new.csv", "-o", "new.toml").out
    [change] = data("diff", "hiv", "new.toml")["changes"]
    assert (change["place"], change["after"]) == ("medical_A, value", "1234.5")


def test_a_bad_table_saves_nothing(run):
    Path("new.csv").write_text("name,value\nmedical_A,much\n")
    code, _, err = run("parameters", "hiv", "--from", "new.csv", "-o", "new.toml")
    assert (code, Path("new.toml").exists()) == (2, False)
    assert "row 2, column 'value'" in err


def test_psa_takes_draws_from_a_file(data):
    Path("posterior.csv").write_text("medical_A\n1000\n2000\n3000\n")
    found = data("psa", "hiv", "--draws-from", "posterior.csv")
    assert (found["draws"], found["from_table"]) == (3, ["medical_A"])


def test_check_audits_a_cohort(run, data):
    assert [test["status"] for test in data("check", "hip")["audit"]] == ["passed"] * 4
    code, _, err = run("check", "hiv", "--dead", "C")
    assert code == 2
    assert "failed: the dead stay dead" in err
    assert pondera.audit(pondera.example("hiv"), dead="D").ok


def test_check_takes_the_options_of_a_run(run, data):
    assert data("check", "hiv", "--horizon", "5")["audit"][3]["status"] == "warning"
    code, _, err = run("check", "hiv", "--set", "relative_risk=5")
    assert (code, "State [1]" in err) == (2, True)
    assert run("check", "asia", "-e", "either=no", "-e", "lung=yes").code == 2


def test_evsi_takes_the_draws_of_several_chains(data):
    for chain in 1, 2:
        values = (f"{0.3 + chain / 10 + at / 500}\n" for at in range(100))
        Path(f"{chain}.csv").write_text("relative_risk\n" + "".join(values))
    study = "--study", "normal:relative_risk,sd=1", "--size", "50", "--wtp", "7000"
    found = data("evsi", "hiv", *study, "--draws-from", "1.csv", "--draws-from", "2.csv")
    assert found["draws"] == 200


def test_a_strategy_with_no_share_takes_the_rest(data):
    markets = "--current", "monotherapy", "--future", "combination=10%", "--future", "monotherapy"
    found = data("budget", "hiv", *markets, "--eligible", "10", "--counting", "start")
    assert round(found["impact"][0], 6) == 2086.5
