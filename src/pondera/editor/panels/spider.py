"""The outcome of a tornado, along the whole range of each parameter."""

from functools import partial

from pondera.editor.panels import WITH_DECISIONS, Panel, tornado

PANEL = Panel("Spider", partial(tornado.show, "spider"), WITH_DECISIONS)
