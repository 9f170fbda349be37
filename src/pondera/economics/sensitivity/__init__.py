"""Deterministic sensitivity analysis: what happens to a decision when chosen numbers change."""

from pondera.economics.sensitivity.grids import OneWay, TwoWay, one_way, two_way
from pondera.economics.sensitivity.scenario_table import Scenarios, scenarios
from pondera.economics.sensitivity.slopes import Spider, spider
from pondera.economics.sensitivity.swings import Tornado, tornado
from pondera.economics.sensitivity.thresholds import Thresholds, threshold

__all__ = [
    "OneWay",
    "Scenarios",
    "Spider",
    "Thresholds",
    "Tornado",
    "TwoWay",
    "one_way",
    "scenarios",
    "spider",
    "threshold",
    "tornado",
    "two_way",
]
