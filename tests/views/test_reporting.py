"""The report, read as a browser would parse it."""

from base64 import b64decode
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from lxml import html

import pondera
from pondera.cli.app import app
from pondera.views.charts.canvas import padded


def read(path):
    page = html.parse(path).getroot()
    for part in page.xpath("//script | //style"):
        part.text = ""
    return page, {part[0].text: part.text_content() for part in page.iter("section")}


@pytest.mark.parametrize(
    "name", ["asia", "obesity", "fish-stock", "fish-stock-years", "pigs-limid", "used-car-buyer"]
)
def test_every_kind_of_model_has_results(name, tmp_path):
    pondera.report(pondera.example(name), tmp_path / "r.html", draws=200, seed=1)
    page, sections = read(tmp_path / "r.html")
    assert {"Diagram", "Assumptions", "Results", "Checks"} <= sections.keys()
    assert "Not computed" not in page.text_content()
    assert not page.xpath("//*[@src] | //*[@href][not(@download or starts-with(@href, '#'))]")


def test_a_markov_report_has_its_icer_sources_and_digest(tmp_path):
    words = ["report", "hiv", "-o", str(tmp_path / "r.html"), "--wtp", "2e4", "--seed", "7"]
    assert CliRunner().invoke(app, words).exit_code == 0
    page, sections = read(tmp_path / "r.html")
    pondera.save(pondera.example("hiv"), tmp_path / "m.toml")
    digest = sha256((tmp_path / "m.toml").read_bytes()).hexdigest()
    assert "Not computed" not in page.text_content()
    assert "6275.9" in sections["Results"]
    assert "Briggs" in sections["Parameters"]
    assert "conserved" in sections["Checks"]
    assert "seed 7" in sections["Probabilistic sensitivity"]
    assert digest in sections["To reproduce this report"]


def test_users_text_stays_text(tmp_path):
    model, odd = pondera.example("hiv"), "</script><img src=x>"
    model.name = model.comment = odd
    model.set_parameter("spare", 1.0, source=odd)
    model.rename_state("Therapy", "monotherapy", odd)
    model.rename_state("State [0]", "A", odd)
    pondera.report(model, tmp_path / "r.html", wtp=2e4, draws=50, seed=1)
    page, sections = read(tmp_path / "r.html")
    assert not page.xpath("//img")
    assert all(odd in sections[title] for title in ("Assumptions", "Parameters", "The cohort"))


def test_an_unfinished_model_says_what_is_missing(tmp_path):
    model = pondera.Model()
    model.add_chance("Rain", ["yes", "no"])
    pondera.report(model, tmp_path / "r.html")
    _, sections = read(tmp_path / "r.html")
    assert "unfinished" in sections["Results"]
    assert "Rain" in sections["Checks"]


def test_another_format_is_refused(tmp_path):
    with pytest.raises(pondera.PonderaError, match="must end in"):
        pondera.report(pondera.example("asia"), tmp_path / "r.pdf")


def reported(model, folder, **options):
    pondera.report(model, folder / "r.html", **{"seed": 1, **options})
    return read(folder / "r.html")


def rows_of(page):
    return [[cell.text_content().strip() for cell in row] for row in page.iter("tr")]


def test_the_enclosed_model_and_call_write_the_same_bytes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    weights = np.linspace(1, 0.1, 8) ** 0.5
    options = {"wtp": 9000, "draws": 40, "seed": None, "horizon": 7, "counting": weights}
    page, sections = reported(pondera.example("hiv"), tmp_path, **options)
    first = Path("r.html").read_bytes()
    Path("r.html").unlink()
    source = b64decode(page.xpath("//a[@download]/@href")[0].partition(",")[2])
    Path("model.toml").write_bytes(source)
    assert sha256(source).hexdigest() in sections["To reproduce this report"]
    exec(page.xpath("//pre")[0].text, {"pondera": pondera})
    assert sha256(Path("r.html").read_bytes()).digest() == sha256(first).digest()


def test_moves_and_trace_are_those_of_the_published_counts(tmp_path):
    page, _ = reported(pondera.example("hiv"), tmp_path, draws=0)
    rows, counts = rows_of(page), np.array([1251, 350, 116, 17]) / 1734
    assert ["A", "B", f"{counts[1]:.4f}", f"{counts[1] * 0.509:.4f}"] in rows
    assert ["1", "1", *(f"{share:.4f}" for share in counts)] in rows


def test_the_draws_are_judged_at_the_price_given(tmp_path):
    model = pondera.example("hiv")
    page, _ = reported(model, tmp_path, wtp=6300, draws=200)
    draws = pondera.psa(model, 200, seed=1)
    share = ((6300 * draws.effect - draws.cost).argmax(axis=1) == 0).mean()
    assert 0 < share < 1
    assert ["6300", "monotherapy", f"{share:g}"] in [row[:3] for row in rows_of(page)]


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("asia", {"evidence": {"smok": "yes"}}, "smok"),
        ("hiv", {"policies": {"Therapy": "mono"}}, "mono"),
        ("sick-sicker", {"horizon": 90, "counting": "end"}, "cycle"),
        ("obesity", {"exclude": ["Ch"]}, "no use"),
        ("asia", {"wtp": 5}, "no criteria"),
    ],
)
def test_a_wrong_option_leaves_the_older_report(name, options, words, tmp_path):
    (tmp_path / "r.html").write_text("older")
    with pytest.raises(pondera.PonderaError, match=words):
        pondera.report(pondera.example(name), tmp_path / "r.html", **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["older"]


def test_a_case_that_fails_is_flagged_and_spoils_no_other(tmp_path):
    model = pondera.example("asia")
    model.set_case("<absurd>", {"lung": "yes", "either": "no"})
    model.set_case("smoker", {"smoke": "yes"})
    with pytest.warns(pondera.PonderaWarning, match="absurd"):
        page, sections = reported(model, tmp_path)
    assert "Not computed" in sections["Stored case: <absurd>"]
    assert "0.1000" in sections["Stored case: smoker"]
    assert ["every analysis above runs", "failed"] in [row[:2] for row in rows_of(page)]
    assert "absurd" in page.xpath("/html/body/div[@class='fault']")[0].text_content()


def test_a_network_that_is_unsound_in_some_draws_fails_a_check(tmp_path):
    model = pondera.Model()
    model.set_parameter("p", 0.9, distribution=pondera.Distribution("normal", mean=0.9, sd=0.2))
    model.add_chance("Rain", {"yes": "p", "no": "rest"})
    page, sections = reported(model, tmp_path)
    assert "in draw" in sections["Checks"]
    assert "Failed checks" in page.text_content()


def test_a_large_network_has_every_posterior_and_a_note_keeps_its_lines(tmp_path):
    model = pondera.Model()
    for at in range(100):
        model.add_chance(f"n{at}", {"a": 0.25, "b": 0.75})
    model.describe("n0", comment="One\nTwo")
    page, sections = reported(model, tmp_path)
    assert ["n99", "a: 0.2500; b: 0.7500"] in rows_of(page)
    assert sections["Notes on the nodes"].endswith("n0OneTwo")


def test_survival_curves_have_a_trace_and_no_transitions(tmp_path):
    curves = pondera.Cohort(["alive", "dead"], horizon=3)
    curves.strategies(usual={})
    curves.curve("os", "exponential", rate=0.2)
    curves.partition({"alive": "os"})
    curves.criterion("cost", per_year={"alive": 1})
    curves.criterion("effect", per_year={"alive": 1})
    page, sections = reported(model := curves.build(), tmp_path)
    assert "transitions" not in sections["The cohort"]
    assert ["3", "1", f"{np.exp(-0.6):.4f}", f"{1 - np.exp(-0.6):.4f}"] in rows_of(page)
    with pytest.raises(pondera.PonderaError, match="no transitions"):
        pondera.transitions(model)


def test_an_axis_does_not_magnify_rounding():
    assert padded([0.3, 0.1 + 0.2], 0.1, 0.1) == pytest.approx([0.27, 0.33])
