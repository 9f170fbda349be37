from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import pondera
from pondera import Distribution, PonderaError, PonderaWarning


def gamble():
    model = pondera.Model("gamble", kind="influence-diagram")
    model.set_parameter("p", 0.25)
    model.set_parameter("q", 0.75, distribution=Distribution("complement", of=["p"]))
    model.set_parameter("prizes", [10, 20])
    model.set_parameter("fee", 1, distribution=Distribution("normal", mean=1, sd=1), range=(0, 2))
    model.add_decision("Play", ["no", "yes"])
    model.add_chance("Luck", ["good", "bad"], table=["p", "q"])
    rows = [["fee", "fee"], ["prizes[0]", "prizes[1]"]]
    model.add_utility("Gain", parents=["Play", "Luck"], table=rows)
    return model


def awkward():
    model = pondera.example("hip")
    sources = ["=1+1", "'=x", '<b>"a";b</b>\nc', "NA", "007", "-5", "é", "TRUE", "1.50"]
    values = [0.1 + 0.2, 1 / 3, -1e-300, 1e22, 1.234, 123456789.12345679, 1e-10, 2**53, 0]
    for at, (source, value) in enumerate(zip(sources, values, strict=True)):
        model.set_parameter(f"x{at}", value, source=source, unit="@h", range=(-1 / 7, 1e23))
    return model


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "parquet"])
@pytest.mark.parametrize("build", [gamble, awkward])
def test_every_detail_comes_back_exactly(tmp_path, build, ending):
    model, bare, path = build(), build(), tmp_path / f"table.{ending}"
    for name, one in model.parameters.items():
        value = 5 if name.startswith("x") else one.value
        bare.set_parameter(name, value, distribution=None, range=None, unit="u", source="s")
    pondera.export_parameters(model, path)
    assert pondera.import_parameters(bare, path) == model != bare


def test_a_formula_stays_text(tmp_path):
    from zipfile import ZipFile

    for name in ("t.csv", "t.xlsx"):
        pondera.export_parameters(awkward(), tmp_path / name)
    assert ",'=1+1" in (tmp_path / "t.csv").read_text(encoding="utf-8")
    with ZipFile(tmp_path / "t.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


def test_a_part_of_the_table_as_a_spreadsheet_saves_it(tmp_path):
    model, path = gamble(), tmp_path / "t.csv"
    model.set_parameter("fee", 1 / 3)
    path.write_text("Inputs;\n;\nName;Value\np;0,4\nq;0,6\nfee;0,333333333333333\n;\n")
    read = pondera.import_parameters(model, path).parameters
    assert read["p"] == replace(model.parameters["p"], value=0.4)
    assert read["fee"] == model.parameters["fee"]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("pp,1,,,,", "no parameter 'pp'"),
        ("fee,1,,,,", "in row 2 too"),
        ("p,,,,,", "has no value"),
        ("p,=1/4,,,,", "not a finite number"),
        ('p,"1,250",,,,', "could be a fraction"),
        ("p,0.25,beta,alpha=2,,", "beta"),
        ('p,0.25,beta,"alpha=2,5, beta=3",,', "cannot be read"),
        ("p,0.25,,alpha=2,,", "no distribution"),
        ("p,0.25,,,0,", "has one end"),
        ("p,0.9,,,,", "value of 'p', node 'Luck'"),
    ],
)
def test_an_error_names_its_row_and_changes_nothing(tmp_path, row, said):
    model, path = gamble(), tmp_path / "t.csv"
    path.write_text(f"name,value,distribution,arguments,low,high\nfee,7,,,,\n{row}\n")
    if "1,250" in row:
        path.write_text('name,value\nfee,7\np,"1,250"\n')
    with pytest.raises(PonderaError, match=f"t.csv, row 3.*{said}"):
        pondera.import_parameters(model, path)
    assert model == gamble()


def test_percentages_and_money_are_read_as_a_spreadsheet_shows_them(tmp_path):
    rows = [
        "name,value,distribution,arguments,low,high",
        'p,1.1%,beta,"mean=1.1%; sd=.002",0.5 %,2%',
        "q,98.9%,fixed,-,NA,NA",
        'fee,"£1,250.50",,,-$5,2000 €',
        'prizes,"[10%, .5]",,,,',
    ]
    (path := tmp_path / "t.csv").write_text("\n".join(rows), encoding="utf-8")
    read = pondera.import_parameters(gamble(), path).parameters
    assert [one.value for one in read.values()] == [0.011, 0.989, (0.1, 0.5), 1250.5]
    assert (read["p"].range, read["fee"].range) == ((0.005, 0.02), (-5, 2000))
    assert read["p"].distribution == Distribution("beta", mean=0.011, sd=0.002)
    frame = pl.DataFrame({"name": ["fee"], "value": ["5%"], "unit": ["% of sales"]})
    with pytest.raises(PonderaError, match=r"could be 5 or 0\.05"):
        pondera.import_parameters(gamble(), frame)


def test_parameters_are_added_on_request(tmp_path):
    pondera.export_parameters(gamble(), path := tmp_path / "t.csv")
    pl.read_csv(path).reverse().write_csv(path)  # so that a complement comes before its subject
    with pytest.raises(PonderaError, match=r"row 2.*--add"):
        pondera.import_parameters(pondera.Model(), path)
    added = pondera.import_parameters(pondera.Model(), path, add=True)
    assert added.parameters == gamble().parameters


def test_a_value_that_leaves_its_distribution_behind_is_pointed_out():
    with pytest.warns(PonderaWarning, match="'fee' lies outside"):
        pondera.import_parameters(gamble(), pl.DataFrame({"name": ["fee"], "value": [9]}))


STAN = """# stan_version_major = 2
#     save_warmup = 1
lp__,p,prizes.1,prizes.2
-9,0.99,0,0
# Adaptation terminated
# 0.5, 0.3
-7,0.1,1,3
-7,0.2,2,4e0
#
#  Elapsed Time: 0.005 seconds (Warm-up)
"""
INDEX = "p 1 2\nprizes[1]\t3\t4\r\nprizes[2] 5 6\n"
CODA = "1001  0.1\n1002  0.2\n1001\t1\n1002\t2.0\n1001  3\n1002  4.0E+0\n"


def saved(folder, texts):
    paths = [folder / f"{at}.txt" for at in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    return paths


@pytest.mark.parametrize(
    ("texts", "chains"),
    [
        ([STAN], 1),
        ([STAN, STAN], 2),
        ([CODA, INDEX, CODA], 2),
        (['"","p","prizes.1.","prizes.2."\n"1",0.1,1,3\n"2",0.2,2,4\n'], 1),
        (['"p" "prizes[1]" "prizes[2]"\n"1" 0.1 1 3\n"2" 0.2 2 4\n'], 1),
        (["chain,draw,P,prizes__0,prizes__1\n0,0,0.1,1,3\n0,1,0.2,2,4\n"], 1),
    ],
)
def test_draws_as_samplers_write_them(tmp_path, texts, chains):
    drawn = pondera.psa(gamble(), seed=1, draws_from=saved(tmp_path, texts)).parameters
    assert drawn["p"].tolist() == [0.1, 0.2] * chains
    assert drawn["prizes"].tolist() == [[1, 3], [2, 4]] * chains


@pytest.mark.parametrize(
    ("texts", "said"),
    [
        ([STAN.replace("0.2", "nan")], "row 8, column 'p'"),
        ([STAN, "p\n0.1\n0.2\n"], "only some of the chains have 'prizes'"),
        ([INDEX], "is a CODA index"),
        ([INDEX, CODA[:20]], "has no lines"),
        ([INDEX, "".join(f"{n} 0.5\n" for n in [1, 2, 3, 4] * 3)], "have different iterations"),
        ([INDEX.replace("5 6", "5 5"), CODA], "have different iterations"),
        ([INDEX, CODA.replace("2.0", "NA")], "row 4: give an iteration"),
        (["p[1],p[2]\n0.1,0.2\n0.1,0.2\n"], "'p' is one number"),
    ],
)
def test_bad_files_of_draws_are_refused(tmp_path, texts, said):
    with pytest.raises(PonderaError, match=said):
        pondera.psa(gamble(), draws_from=saved(tmp_path, texts))


def posterior(first=0):
    p, a, b = np.random.default_rng(1).random((3, 50))
    return pl.DataFrame({f"prizes[{first + 1}]": b, "lp__": a, "p": p, f"prizes[{first}]": a})


@pytest.mark.parametrize("first", [0, 1])
def test_joint_draws_keep_their_rows(first):
    frame = posterior(first)
    b, _, p, a = frame.to_numpy().T
    result = pondera.psa(gamble(), seed=1, draws_from=frame)
    assert result.effect[:, 1] == pytest.approx(p * a + (1 - p) * b, rel=1e-12)
    assert result.parameters["fee"].std() > 0.5
    assert "Drawn together from a table: 'p', 'prizes'" in str(result)
    thinned = pondera.psa(gamble(), 10, seed=1, draws_from=frame)
    assert thinned.parameters["p"].tolist() == p[::5].tolist()


def test_joint_draws_in_a_markov_model_match_runs_of_their_own():
    model, frame = pondera.example("hiv"), pl.DataFrame({"medical_A": [1.0, 5e3, 9e3]})
    result = pondera.psa(model, seed=1, draws_from=frame)
    assert result.draw(1)["medical_A"] == 5e3
    alone = pondera.cea(model, parameters=result.draw(1))
    assert result.cost[1] == pytest.approx([one.cost for one in alone.strategies])


@pytest.mark.parametrize(
    ("frame", "n", "said"),
    [
        (posterior(), 51, "the table has 50"),
        (posterior().drop("prizes[0]"), None, "a list of 2"),
        (pl.DataFrame({"z": [1, 2]}), None, "no column is named after"),
        (pl.DataFrame({"p": [0.1, None]}), None, "row 1.*column 'p'.*blank"),
        (pl.DataFrame({"p": [0.1, 1.5]}), None, "in draw 1.*cannot be negative"),
    ],
)
def test_bad_draws_are_refused(frame, n, said):
    with pytest.raises(PonderaError, match=said):
        pondera.psa(gamble(), n, draws_from=frame)


def test_names_may_be_spelt_as_r_has_them():
    frame = pl.DataFrame({"Relative.risk": [0.5, 0.6], "from.C.1": 0.75, "from.C.2": 0.25})
    drawn = pondera.psa(pondera.example("hiv"), seed=1, draws_from=frame).draw(1)
    assert (drawn["relative_risk"], drawn["from_C"]) == (0.6, (0.75, 0.25))


def test_a_misspelt_column_is_pointed_out():
    with pytest.warns(PonderaWarning, match="'fees'"):
        pondera.psa(gamble(), draws_from=posterior().rename({"lp__": "fees"}))
