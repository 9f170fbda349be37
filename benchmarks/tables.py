"""What a job yields for the page: tables, sentences, and targets with their verdicts."""

import statistics
from typing import NamedTuple

import numpy as np

SLACK = 1.25  # how much more than proportional growth still counts as proportional


def figure(value):
    """Write three significant digits."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 1000 else np.format_float_positional(rounded, trim="-")


def ms(seconds):
    return None if seconds is None else 1e3 * seconds


def times(ratio):
    return None if ratio is None else f"{figure(ratio)}x"


def _cell(value):
    if isinstance(value, float):
        return figure(value)
    return f"{value:,}" if isinstance(value, int) else value or ""


def line(cells):
    return f"| {' | '.join(map(_cell, cells))} |"


class Table:
    """A Markdown table. A cell is text, a count, a measurement, or None for a blank."""

    def __init__(self, *headings):
        self.headings, self.rows = headings, []

    def add(self, *cells):
        self.rows.append(cells)

    def __str__(self):
        rule = ["---", *["---:"] * (len(self.headings) - 1)]
        return "\n".join(map(line, [self.headings, rule, *self.rows])) if self.rows else ""


class Ratios(Table):
    """Our seconds beside a peer's, in milliseconds. `ratios` holds None where it gave no answer."""

    def __init__(self, subject, peer):
        super().__init__(subject, "Pondera, ms", f"{peer}, ms", "ratio")
        self.peer, self.ratios = peer, {}

    def add(self, case, ours, theirs, note=""):
        ratio = self.ratios[case] = theirs and theirs / ours
        super().add(case + note, ms(ours), ms(theirs) or "not finished", times(ratio))

    def target(self, work, goal):
        return at_least(work, self.ratios, goal, self.peer)


class Target(NamedTuple):
    """A row of the summary. `is_met` is None if nothing was measured."""

    work: str
    goal: str
    measured: str
    is_met: bool | None


def known(figures):
    return {case: value for case, value in figures.items() if value is not None}


def mean_ratio(ratios):
    return statistics.geometric_mean(found.values()) if (found := known(ratios)) else None


def at_least(work, ratios, goal, peer):
    """Judge ratios by case, each of which should reach the goal."""
    target = _judged(work, f"{goal:g}x {peer}", ratios, "x", min, lambda ratio: ratio >= goal)
    if len(known(ratios)) < 3:
        return target
    return target._replace(measured=f"mean {times(mean_ratio(ratios))}; {target.measured}")


def at_most(work, figures, limit, unit, of=""):
    """Judge figures by case, none of which should pass the limit."""
    goal = f"at most {figure(limit)}{unit} {of}".strip()
    return _judged(work, goal, figures, unit, max, lambda value: value <= limit)


def in_proportion(work, growths, factor=10):
    """Judge, by case, how many times as long `factor` times the work takes."""
    return at_most(work, growths, SLACK * factor, "x", "as long")


def _judged(work, goal, figures, unit, worst_of, passes):
    if not (found := known(figures)):
        return Target(work, goal, "", None)
    worst = worst_of(found, key=found.get)
    misses = sum(not passes(value) for value in found.values())
    measured = f"{figure(found[worst])}{unit}"
    if len(figures) > 1:
        measured = f"worst {measured} ({worst})"
        measured += f"; {misses} of {len(found)} miss" * bool(misses)
    if lacking := [case for case in figures if case not in found]:
        measured += f"; the peer did not finish {', '.join(lacking)}"
    return Target(work, goal, measured, not misses)
