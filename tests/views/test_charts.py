import re
import shutil
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from lxml import html

import pondera
from pondera import PonderaError, plot
from pondera.views.charts import chart_writer
from pondera.views.charts.wording import as_shown

HOSTILE = ["<a href='x'>a</a>", "$5 to $10", "%{x} &lt;"]
HIV = pondera.example("hiv")


@cache
def draws():
    return pondera.psa(HIV, 3000, seed=7)


def menu(options, *, is_priced=True, unit="EUR"):
    """Option k costs `price` * k^2 and gains `gain` * k, so that its ICER is 100 (2k - 1)."""
    criteria = [pondera.Criterion("cost", "cost", unit=unit), pondera.Criterion("years")]
    model = pondera.Model(criteria=criteria if is_priced else ())
    for name, mean in ("price", 100), ("gain", 1):
        law = pondera.Distribution("uniform", low=mean / 2, high=1.5 * mean)
        model.set_parameter(name, mean, distribution=law, unit=unit)
    model.add_decision("choice", options)
    steps, sign = range(len(options)), "" if is_priced else "-0.01 * "
    sides = {"cost": [f"{sign}price * {k * k}" for k in steps]}
    sides["years"] = [f"gain * {k}" for k in steps]
    for side, table in sides.items():
        criterion = side if is_priced else None
        model.add_utility(f"all {side}", parents=["choice"], table=table, criterion=criterion)
    return model


def results_of(model, first, second, **price):
    run = pondera.psa(model, 200, seed=7)
    yield from (run, run.estimates(), run.acceptability(), run.acceptability(**price))
    yield from (run.evpi(), run.evpi(**price), run.evppi(first), run.evppi(first, **price))
    yield from (pondera.tornado(model, **price), pondera.spider(model, **price))
    yield from (pondera.one_way(model, first), pondera.one_way(model, first, **price))
    yield pondera.two_way(model, first, second, **price)
    yield pondera.threshold(model, first, **price)
    yield pondera.scenarios(model, {HOSTILE[0]: {"parameters": {first: 0.6}}}, **price)
    if price:
        yield from (pondera.cea(model, **price), pondera.cea(model).breakdown())


def traces(figure, name):
    return [trace for trace in figure.data if as_shown(trace.legendgroup) == name]


def words(figure):
    return " ".join(as_shown(note.text) for note in figure.layout.annotations)


def axis_titles(figure):
    axes = (*figure.select_xaxes(), *figure.select_yaxes())
    return [as_shown(axis.title.text) for axis in axes]


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


def test_every_chart_and_notebook_view_says_what_it_rests_on():
    traced = pondera.evolution(HIV, "State"), pondera.evolution(HIV, "cost")
    for result in (*results_of(HIV, "relative_risk", "medical_C", wtp=7000), *traced):
        figure, page = plot(result), html.fromstring(result._repr_html_())
        assert figure.layout.title.text
        assert all(axis_titles(figure))
        assert page.xpath("//table")
        for line in [*result.basis.lines, *["200 draws, seed 7"] * hasattr(result, "seed")]:
            assert line in words(figure)
            assert page.text_content().count(line) == 1


def test_names_stay_text():
    for result in results_of(menu(HOSTILE, unit="<u>$"), "gain", "price", wtp=200):
        for text in strings(plot(result).to_plotly_json()):
            assert not re.search(r"<a|<u|\$|%\{|&lt;", text)
        assert not html.fromstring(result._repr_html_()).xpath("//a | //u")
    figure = plot(pondera.cea(menu(HOSTILE)))
    assert {as_shown(trace.legendgroup) for trace in figure.data} == {*HOSTILE, "frontier"}


def test_a_model_without_criteria_speaks_of_utility():
    model = menu(["a", "b", "c"], is_priced=False, unit="")
    for result in results_of(model, "gain", "price"):
        figure = plot(result)
        said = " ".join([figure.layout.title.text, *axis_titles(figure), words(figure)])
        assert not re.search("cost|effect|willingness|monetary|per person", said, re.IGNORECASE)
    assert axis_titles(plot(pondera.one_way(model, "gain"))) == ["gain", "Utility"]
    with pytest.raises(PonderaError, match=r"no chart 'plane', because .* no criteria"):
        plot(pondera.psa(model, 10, seed=1), "plane")


def test_the_plane_joins_the_frontier_and_marks_the_rest():
    result = pondera.cea(pondera.example("screening"))
    figure = plot(result)
    assert axis_titles(figure) == ["Effect (QALY)", "Cost (€)"]
    [line] = traces(figure, "frontier")
    assert list(zip(line.x, line.y, strict=True)) == [(s.effect, s.cost) for s in result.frontier]
    for name, strategy in zip(result.names, result.strategies, strict=True):
        [dot] = traces(figure, name)
        assert (dot.x, dot.y) == ((strategy.effect,), (strategy.cost,))
        assert ("dominated" in dot.name) == (strategy not in result.frontier)
        assert ("255,255,255" in dot.marker.color) == (strategy not in result.frontier)
    assert "ICER 14,118" in words(figure)
    assert "if Result is positive: Therapy = surgery" in words(figure)


def test_a_strategy_has_one_look_in_all_charts_and_no_other_has_it():
    names = list("abcdefgh")
    model = menu(names)
    run, line = pondera.psa(model, 50, seed=1), pondera.one_way(model, "gain", wtp=500)
    figures = [plot(pondera.cea(model)), plot(run), plot(run, "loss"), plot(line)]
    looks = [
        {(t.line.color or t.marker.color, t.marker.symbol) for f in figures for t in traces(f, n)}
        for n in names
    ]
    assert all(len(own) == 1 for own in looks)
    assert [len(set(part)) for part in zip(*map(min, looks), strict=True)] == [8, 8]


def test_many_strategies_are_cut_and_the_best_are_kept():
    run = pondera.psa(menu([f"s{k}" for k in range(30)]), 100, seed=1)
    result = run.acceptability([3000, 4000])
    figure = plot(result)
    assert "Showing 12 of 30 strategies" in words(figure)
    assert all(traces(figure, run.names[at]) for at in result.best)


def test_the_breakdown_stacks_to_the_totals():
    result = pondera.cea(HIV)
    bars = [trace.x for trace in plot(result, "breakdown").data if trace.xaxis == "x"]
    assert np.sum(bars, axis=0) == pytest.approx([s.cost for s in result.strategies])


def test_evolution_has_a_panel_for_each_strategy_or_each_state():
    result = pondera.evolution(HIV, "State")
    dead = [list(trace.y) for trace in traces(plot(result), "D")]
    assert dead == result.values[:, :, 3].tolist()
    combination = [list(trace.y) for trace in traces(plot(result, "by_state"), "combination")]
    assert combination == result.values[1].T.tolist()


def test_evolution_says_whether_it_is_discounted():
    for is_discounted in False, True:
        result = pondera.evolution(HIV, "cost", discounted=is_discounted, cumulative=True)
        figure = plot(result)
        assert list(traces(figure, "monotherapy")[0].y) == result.values[0, :, 0].tolist()
        assert axis_titles(figure) == ["Cycle (of 1 year)", "Cumulative cost (GBP)"]
        assert ("the discount are not applied" in words(figure)) != is_discounted


def test_the_cloud_is_thinned_but_its_means_are_not():
    run = draws()
    figure = plot(run)
    dots, mean = traces(figure, "combination")
    assert list(dots.y) == run.cost[:2000, 1].tolist()
    assert mean.y[0] == pytest.approx(run.cost[:, 1].mean())
    assert "first 2,000 of the draws" in words(figure)


def test_increments_are_taken_within_each_draw():
    run = draws()
    figure = plot(run, "incremental", reference="combination", wtp=7000)
    dots, _ = traces(figure, "monotherapy")
    assert dots.x == pytest.approx((run.effect[:, 0] - run.effect[:, 1])[:2000])
    [line] = traces(figure, "willingness to pay of 7,000")
    assert np.divide(line.y, line.x) == pytest.approx([7000, 7000])


def test_curves_run_in_order_of_price_and_the_frontier_breaks_at_a_switch():
    result = draws().acceptability([9000, 1000, 5000])
    for kind, values in ("acceptability", result.probability), ("loss", result.loss):
        figure = plot(result, kind)
        [curve], [frontier] = traces(figure, "combination"), traces(figure, "frontier")
        assert (curve.x, list(curve.y)) == ((1000, 5000, 9000), values[[1, 2, 0], 1].tolist())
        np.testing.assert_equal(frontier.y, [values[1, 0], values[2, 0], np.nan, values[0, 1]])


def test_evpi_is_for_the_population_if_there_is_one():
    result = draws().evpi([5000, 7000], patients=100, years=3)
    for kind, people, axis in (None, 300, "for the population"), ("per_person", 1, "per person"):
        figure = plot(result, kind)
        assert traces(figure, "EVPI")[0].y == pytest.approx(people * result.per_person)
        assert axis_titles(figure)[1] == f"EVPI {axis} (GBP)"


def test_evppi_at_one_price_is_ranked():
    result = draws().evppi({"little": "medical_B", "much": "medical_A"}, wtp=7000)
    figure = plot(result)
    assert figure.layout.yaxis.ticktext == ("much", "little")
    assert [bar.x[0] for bar in figure.data] == result.per_person[0, ::-1].tolist()


def test_a_tornado_runs_from_the_base_to_each_end():
    # At a price of 200, b over a is worth 200 gain - price.
    figure = plot(pondera.tornado(menu(["a", "b"]), wtp=200, ranges={"gain": (0, 3)}))
    low, high = figure.data
    assert (low.base, low.x[0], high.x[0]) == pytest.approx((100, -200, 400))
    assert as_shown(figure.layout.yaxis.ticktext[0]) == "gain * 0 to 3"


def test_bars_on_one_side_do_not_hide_each_other():
    low, high = plot(
        pondera.tornado(menu(["a", "b"]), "gain", wtp=200, ranges={"gain": (2, 3)})
    ).data
    assert high.y[0] - low.y[0] == pytest.approx(low.width[0])


def test_an_icer_that_is_no_number_gets_no_bar_and_no_line():
    options = {"outcome": "icer", "ranges": {"gain": (-1, 2)}}
    figure = plot(pondera.tornado(menu(["a", "b"]), "gain", **options))
    low, _, reach = figure.data
    assert np.isnan(low.x[0])
    assert reach.marker.symbol[1] == "arrow-right"
    assert "-1 (dominated) to 2" in figure.layout.yaxis.ticktext[0]
    [leg] = plot(pondera.spider(menu(["a", "b"]), "gain", points=4, **options)).data
    assert leg.x == (-200, -100, 0, 100)
    np.testing.assert_allclose(leg.y, [np.nan, np.nan, 100, 50])
    options["parameters"] = {"gain": -0.5}  # not even at base values
    figure = plot(pondera.tornado(menu(["a", "b"]), "gain", compare=("b", "a"), **options))
    assert [trace.type for trace in figure.data] == ["scatter"] * 3


def test_one_way_rings_the_best():
    result = pondera.one_way(menu(["a", "b"]), "gain", [2, 0], wtp=200)
    assert traces(plot(result), "b")[0].y == (-100, 300)
    assert traces(plot(result), "best strategy")[0].y == (0, 300)
    assert traces(plot(result, "incremental", reference="b"), "a")[0].y == (100, -300)


def test_the_map_has_the_first_parameter_across():
    values = {"gain": [2, 0.1, 1], "price": [100, 300]}
    figure = plot(pondera.two_way(menu(["a", "b"]), "gain", "price", wtp=200, values=values))
    cells, marks = traces(figure, "b")
    assert set(zip(marks.x, marks.y, strict=True)) == {(1, 100), (2, 100), (2, 300)}
    np.testing.assert_equal(np.array(cells.z), [[np.nan, 1, 1], [np.nan, np.nan, 1]])
    assert cells.y == (0, 200, 400)


def test_stretches_meet_at_the_thresholds():
    model = menu(["a", "b", "c"])
    figure = plot(pondera.threshold(model, "gain", (0, 2), wtp=200))
    ends = [(bar.base, bar.base + bar.x[0]) for bar in figure.data]
    np.testing.assert_allclose(ends, [(0, 0.5), (0.5, 1.5), (1.5, 2)])
    figure = plot(pondera.scenarios(model, {"dear": {"parameters": {"price": 200}}}))
    starts = [(bar.y[0], bar.base) for bar in figure.data]
    np.testing.assert_allclose(starts, [(0, 0), (0, 100), (0, 300), (1, 0), (1, 200), (1, 600)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot(HIV), "not a Model. Use draw"),
        (lambda: plot(draws(), "evpy"), "Did you mean 'evpi'"),
        (lambda: plot(draws(), wtp=1), "'plane' of this result takes no wtp"),
        (lambda: plot(draws(), "incremental", reference="mono"), "no strategy 'mono'"),
        (lambda: plot(draws(), "incremental", wtp=[1, 2]), "willingness to pay"),
        (lambda: plot(pondera.one_way(HIV, "medical_A"), "net_benefit"), "without a wtp"),
        (lambda: chart_writer("chart.jpg"), "must end in one of '.html'"),
    ],
)
def test_bad_requests_are_refused(call, message):
    with pytest.raises(PonderaError, match=message):
        call()


def test_a_page_is_one_offline_file(tmp_path):
    chart_writer(path := tmp_path / "chart.HTML")(plot(pondera.cea(HIV)))
    page = html.fromstring(path.read_bytes())
    assert not page.xpath("//*[@src or @href]")
    assert "Cost-effectiveness plane" in page.xpath("//script")[-1].text
    assert list(tmp_path.iterdir()) == [path]


def test_an_image_without_kaleido_is_refused_at_once(monkeypatch):
    monkeypatch.setitem(sys.modules, "kaleido", None)
    with pytest.raises(PonderaError, match="extra 'images'"):
        chart_writer("chart.png")


def test_an_image_without_chrome_leaves_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "missing"))
    (path := tmp_path / "chart.png").write_text("old")
    with pytest.raises(PonderaError, match="needs Chrome"):
        chart_writer(path)(plot(pondera.cea(HIV)))
    assert path.read_text() == "old"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_names_as_they_are(tmp_path):
    chart_writer(path := tmp_path / "chart.svg")(plot(pondera.cea(menu(HOSTILE))))
    assert set(HOSTILE) <= set(html.fromstring(path.read_bytes()).xpath("//text()"))


def test_plotly_is_imported_only_for_a_chart():
    code = (
        "import sys, pondera; from pondera.views.charts import chart_writer; "
        "chart_writer('a.html'); pondera.draw(pondera.example('asia')); "
        "sys.exit('plotly' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_narrow_chart_gives_its_width_to_the_axes_and_puts_the_legend_above_the_footnote():
    broad, narrow = (plot(draws(), width=pixels).layout for pixels in (980, 600))
    assert broad.legend.x > 1
    assert narrow.margin.r < broad.margin.r / 3
    tall = narrow.height - narrow.margin.t - narrow.margin.b
    assert narrow.annotations[0].yshift + 40 < narrow.legend.y * tall < -40
    with pytest.raises(PonderaError, match="width"):
        plot(draws(), width=100)
