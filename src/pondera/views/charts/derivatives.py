"""The tornado of every number in a model."""

import numpy as np

from pondera.explaining.derivatives.sensitivity import Sensitivity
from pondera.explaining.derivatives.swings import Swings
from pondera.views.charts.canvas import Chart, Panel, padded
from pondera.views.charts.swings import ends_of
from pondera.views.charts.wording import number


def tornado(result: Sensitivity | Swings) -> Chart:
    result = result.tornado() if isinstance(result, Sensitivity) else result
    bars, measure = result.bars, result.question.title.removeprefix("the ")
    panel = Panel(measure[0].upper() + measure[1:], "Number")
    spans = [f"{number(bar.low, 4)} to {number(bar.high, 4)}" for bar in bars]
    panel.rows([bar.number.words for bar in bars] or ["none"], spans)
    ends = np.array([(bar.at_low, bar.at_high) for bar in bars]).reshape(-1, 2)
    panel.x["range"] = padded([*ends.flat, result.value], 0.08, 0.08)
    ends_of(panel, ends, result.value)
    panel.rule(result.value, f"base: {number(result.value, 4)}")
    title, *notes = result.summary()
    return Chart(title, [panel], notes if bars else [*result.sentences(), *notes])
