"""Where an option's lead comes from, and the steps of Bayes' rule."""

from collections.abc import Sequence

import numpy as np

from pondera.base.errors import PonderaError
from pondera.explaining.bayes import Bayes
from pondera.explaining.choices import Advantage
from pondera.views.charts.canvas import Chart, Panel, leading, padded
from pondera.views.charts.looks import PLAIN, look
from pondera.views.charts.wording import number


def utilities(result: Advantage) -> Chart:
    return _lead(result, "Utility", result.utility_shares)


def scenarios(result: Advantage) -> Chart:
    if not result.scenarios:
        raise PonderaError("no unknown node tells scenarios apart here. Plot the 'utilities'.")
    return _lead(result, "Scenario", result.scenario_shares)


def bayes(result: Bayes) -> Chart:
    panels = []
    for at, update in enumerate(result.updates, 1):
        panel = Panel("Probability", result.titles[result.target], f"Step {at}: {update.words}")
        panel.rows([row.state for row in update.rows])
        panel.x["range"] = [0, 1.15]
        for side, name in enumerate(("prior", "product", "posterior")):
            shares = [getattr(row, name) for row in update.rows]
            places = np.arange(len(shares)) + 0.28 * (side - 1)
            panel.add(name, shares, places, width=0.26, **look(side).bar())
            for share, place in zip(shares, places.tolist(), strict=True):
                panel.label(f"{share:.3g}", share, place, xanchor="left", xshift=4)
        panel.height = 60 * len(update.rows) + 20
        panels.append(panel)
    note = "The product is the prior times the likelihood. Over its total, it is the posterior."
    title, *notes = result.summary()
    return Chart(title, panels, [note, *notes])


def _lead(result: Advantage, things: str, shares: Sequence[tuple[str, float]]) -> Chart:
    shown, cut = leading([abs(share) for _, share in shares], "rows, the largest")
    names, figures = zip(*(shares[at] for at in shown), ("total", result.margin), strict=True)
    panel = Panel(f"Difference in expected {result.strategy.objective.measure}", things)
    panel.rows(names)
    panel.x["range"] = padded([0, *figures], 0.05, 0.2)
    values, rows = np.array(figures[:-1]), np.arange(len(shown))
    for side, (option, own) in enumerate([(result.best, values > 0), (result.second, values < 0)]):
        if own.any():
            panel.add(f"favours {option}", values[own], rows[own], width=0.7, **look(side).bar())
    panel.add("margin", [result.margin], [len(shown)], width=0.7, **PLAIN.bar())
    for row, figure in enumerate(figures):
        panel.beside(number(figure), max(figure, 0), row)
    title, *notes = result.summary()
    return Chart(title, [panel], [*notes, cut])
