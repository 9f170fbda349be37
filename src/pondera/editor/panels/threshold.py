"""The values of one parameter at which the best strategy changes."""

from functools import partial

from pondera.editor.panels import WITH_DECISIONS, Panel, one_way

PANEL = Panel("Threshold", partial(one_way.show, "threshold"), WITH_DECISIONS)
