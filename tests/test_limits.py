"""The page of limits gives the numbers that the code enforces."""

import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

PAGE = Path(__file__).parents[1] / "docs" / "limits.md"
# By row: a module, and its constants in the order in which the row gives them.
SOURCES = {
    "axes of a table": "model.relations.plain MOST_AXES",
    "one expression": "model.expressions parsing.LONGEST grammar.DEEPEST",
    "levels of a tree": "model.relations.tree DEEPEST",
    "points in an interval of a parent": "model.rules MOST_POINTS",
    "evaluations that make one table": "model.relations.points MOST_EVALUATIONS",
    "classes within classes": "model.classes DEEPEST",
    "nodes of one class": "model.classes LARGEST_CLASS",
    "nodes of all instances": "model.classes MOST_NODES",
    "one constraint": "model.constraints LONGEST",
    "an elicited table": "model.elicitation.tables MOST_COLUMNS MOST_STATED",
    "quantiles for one distribution": "model.elicitation.quantiles MOST_QUANTILES",
    "a model file": "formats.base LARGEST_FILE",
    "cells of a table that is read": "formats.tables MOST_CELLS",
    "cells of the tables that are made for a file": "formats.tables MOST_WRITTEN",
    "nesting in TOML": "formats.native.source DEEPEST",
    "nesting in XML": "formats.markup DEEPEST",
    "nesting in Netica's blocks": "formats.netica.blocks DEEPEST",
    "nesting in other programs' expressions": "formats.infix.parser DEEPEST",
    "nesting in Elvira": "formats.elvira.logic DEEPEST",
    "Elvira's `default` settings": "formats.elvira.blocks LONGEST_DEFAULTS",
    "states that a Netica node only counts": "formats.netica.domains MOST_UNLISTED",
    "the order of a GeNIe link in time": "formats.genie.slices HIGHEST_ORDER",
    "expressions or Gaussians written for a Hugin node": "formats.hugin.relations MOST_LISTED",
    "a UAI file": "formats.uai.reader MOST_VARIABLES MOST_STATES",
    "states of a column of cases": "data.variables MOST_STATES",
    "a sheet that is written": "data.workbooks _MOST_ROWS _MOST_COLUMNS",
    "explanations that `mpe` lists": "inference.explanation MOST_EXPLANATIONS",
    "samples for one query": "inference.approximate.methods MOST_SAMPLES",
    "configurations in an exact continuous query": "inference.continuous.exact MOST_CONFIGURATIONS",
    "`discretise`": "inference.continuous.discretising _MOST_BINS _LARGEST_TABLE",
    "a link whose sign is worked out": "explaining responses.MOST_CELLS horizon.MOST_COLUMNS",
    "synergies listed at once": "explaining.synergies MOST_SYNERGIES",
    "Bayes' rule, step by step": "explaining.bayes MOST_FINDINGS MOST_STATES",
    "branches rolled back step by step": "explaining.rollback MOST_BRANCHES",
    "branches of a tree that is drawn": "views.twigs MOST_TWIGS",
    "cells of a pooled table in `fuse`": "fusion.tables MOST_CELLS",
    "strategies in the exact search of a LIMID": "decisions.limid LARGEST_SEARCH",
    "moves of a DAN, times its nodes": "decisions.scenarios MOST_CELLS",
    "a strategy as a tree": "decisions strategy._MOST_FORKS course._DEEPEST",
    "different totals of an exact risk profile": "engine.totals _MANY_TOTALS _MOST_CELLS",
    "branches of a tree as a table": "decisions.tree _MOST_ROWS",
    "rows of the policies along a frontier": "economics.frontier MOST_ROWS",
    "sizes of a study in one run": "economics.evsi _MOST_SIZES",
    "years of a budget": "economics.budget _MOST_YEARS",
    "the horizon": "model.timing LONGEST_HORIZON",
    "combinations of states in one slice": "markov.frames MOST_ROWS",
    "different moves of a cohort": "markov.frames MOST_TERMS",
    "terms of a cohort's formula": "model.cohorts.scope _MOST_TERMS",
    "cells of a policy solved inside a slice": "decisions.markov _LARGEST_POLICY_IN_TIME",
    "cells of the tables that `expand` makes from numbers": "markov.expansion MOST_CELLS",
    "slices with findings, in filtering an unrolled model": "markov.unrolled_network MOST_FILTERED",
    "transition cells of a workbook": "views.workbook.following MOST_MOVES",
    "a workbook's sheet": "views.workbook.grid MOST_COLUMNS _LONGEST_FORMULA",
    "draws in a workbook": "views.workbook.book _MOST_DRAWS",
    "cells of a table that is scored or tested": "learning.counting MOST_CELLS",
    "PC's tests with sets of one size": "learning.independence MOST_TESTS",
    "combinations of a case's blanks, beside continuous nodes": (
        "inference.continuous.completions MOST_COMPLETIONS"
    ),
    "unknowns that statements tie together": "signs.region MOST_UNKNOWNS",
    "cells that one component's statements compare": "signs.rows MOST_CELLS",
    "the least number in a constraint, other than zero": "signs.unknowns ROUNDING",
    "cells of a table that is edited": "editor.sheet MOST_CELLS",
    "steps that can be undone": "editor.document MOST_UNDONE",
    "equal bins made at once": "editor.bins MOST_BINS",
    "expressions for one node": "editor.forms.expression MOST_EXPRESSIONS",
    "samples for a query on the canvas": "editor.methods MOST_SAMPLES",
}
STATED = dict(re.findall(r"^\| ([^|]+) \| (\d[^|]*) \|", PAGE.read_text("utf-8"), re.MULTILINE))


def test_every_row_has_a_source():
    assert list(STATED) == list(SOURCES)


@pytest.mark.parametrize("row", SOURCES)
def test_a_row_gives_what_is_enforced(row):
    module, *names = SOURCES[row].split()
    figures = re.findall(r"(\d[\de-]*)( MiB)?", STATED[row].replace(",", ""))
    stated = [float(figure) * (2**20 if unit else 1) for figure, unit in figures]
    assert stated == [resolve_name(f"pondera.{module}.{name}") for name in names]
