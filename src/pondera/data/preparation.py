"""From a file or a frame to a `Dataset`: selecting, discretising and treating missing values."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from pondera.base import memory
from pondera.base.arrays import Floats, Ints
from pondera.base.errors import PonderaWarning, listing
from pondera.data import rules, variables
from pondera.data.columns import Column, spelt
from pondera.data.dataset import Dataset
from pondera.data.notes import Notes
from pondera.data.rules import Cutting, Discretise, Equal, Rules, Supervised
from pondera.data.selection import Selection, case_weights, nodes_with_states
from pondera.data.spelling import CellError
from pondera.data.table import Table, table_of
from pondera.data.values import MOST_NUMBERS, Excess, Values
from pondera.data.variables import MISSING_STATE, Discrete, Variable
from pondera.model import Intervals, Model


class Reading(TypedDict, total=False):
    """How to read cases for a model. See `prepare`."""

    weights: Any
    missing: Any
    ignore: Any
    na: Any
    sheet: str | None


class Outcome(NamedTuple):
    data: Dataset
    kept: Ints  # the place of each case among those that were given
    is_urgent: bool = False  # whether the user should see the notes unasked

    def announced(self) -> Dataset:
        if self.is_urgent:
            warnings.warn(" ".join(self.data.notes), PonderaWarning, stacklevel=4)
        return self.data


def prepare(
    cases: Any,
    *,
    model: Model | None = None,
    variables: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    discretise: Discretise | Mapping[str, Discretise] | None = None,
    missing: str | Mapping[str, str] | None = None,
    weights: Any = None,
    na: str | Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Return cases that are ready to learn from, with `notes` on what was done to them.

    `cases` is a path, a Polars, pandas or Arrow frame, a table from `read_table` or a `Dataset`.
    A column named after a node of `model` takes that node's name and states. `variables` lists
    the columns to use, or is "model" for the model's alone, and `ignore` those to leave out.
    `weights` is a column's name or a number for each row. `sheet` names a workbook's sheet.

    The rest are a rule for all columns, or a mapping from columns to rules with "*" for others:

    - `discretise`: "width:3", "frequency:4", "mdl:TARGET", cut points as `[10, 20]` or
      "cuts:10,20", an `Intervals`, or "none" for a state for each value.
    - `missing`: "keep" them for EM (the default), "erase" their rows, or make them a "state".
    - `na`: whether `NA` among labels is "missing" or a "state".

    >>> import polars
    >>> cases = polars.DataFrame({"age": [20, 35, 80], "ill": ["no", "?", "yes"]})
    >>> prepare(cases, discretise="width:2", missing="erase").to_polars().rows()
    [('[20, 50)', 'no'), ('[50, 80]', 'yes')]
    """
    return outcome(cases, model, variables, ignore, discretise, missing, weights, na, sheet).data


def prepared(cases: Any, **options: Any) -> Dataset:
    """Do as `prepare`, and warn if that took text as missing or dropped data."""
    return outcome(cases, **options).announced()


def outcome(
    cases: Any,
    model: Model | None = None,
    variables: Any = None,
    ignore: Any = None,
    discretise: Any = None,
    missing: Any = None,
    weights: Any = None,
    na: Any = None,
    sheet: str | None = None,
) -> Outcome:
    """Do as `prepare`, and say which cases were kept."""
    options = model, variables, ignore, discretise, missing, weights, na, sheet
    if isinstance(cases, Dataset) and all(option is None for option in options):
        return Outcome(cases, np.arange(len(cases)))
    nodes = nodes_with_states(model)
    table = table_of(cases, list(nodes), sheet)
    try:
        selection = Selection(table, nodes, variables, ignore, weights)
        work = _Preparation(table, selection, discretise, missing, na)
        dataset = work.run(case_weights(table, weights))
    except CellError as error:
        raise table.fault(error) from None
    kept = np.arange(len(table)) if work.rows is None else work.rows
    if isinstance(cases, Dataset):
        dataset = replace(dataset, rows=cases.rows[kept], file=cases.file)
    return Outcome(dataset, kept, work.notes.urgent)


class _Preparation:
    """Drops rows first, so that states and intervals come from the cases that remain."""

    def __init__(
        self, table: Table, selection: Selection, discretise: Any, missing: Any, na: Any
    ) -> None:
        self.table, self.selection = table, selection
        self.discretise = Rules(discretise, rules.cutting, table.heading)
        self.missing = Rules(missing, rules.choice("missing", rules.MISSING), table.heading)
        self.na = Rules(na, rules.choice("na", rules.NA), table.heading)
        self.notes = Notes(table.number_of, table.counting)
        self.notes.urgent = table.in_doubt
        if selection.doubt:
            self.notes.add(selection.doubt, urgent=True)
        self.rows: Ints | None = None  # those that remain, if any were dropped
        self.weights: Floats | None = None
        self.excess: dict[str, Excess] = {}
        self.targets: dict[str, Variable | None] = {}

    def run(self, weights: Floats | None) -> Dataset:
        self._drop_rows(weights)
        names = self.selection.names
        shape = len(names), len(self.table if self.rows is None else self.rows)
        memory.require(2 * shape[0] * shape[1], "the table", "Use fewer rows or columns.")
        codes = np.empty(shape, dtype=np.int16)
        domains: dict[str, Discrete] = {}
        self._make_targets()
        for column in self.table.coded(list(names)):
            is_made = column.name in self.targets
            variable = self.targets[column.name] if is_made else self._variable(column)
            if variable is not None:
                codes[len(domains)] = variable.codes
                domains[names[column.name]] = variable.domain
        if self.excess:
            raise variables.too_many_states(self.excess)
        if not domains:
            raise CellError("every column that was chosen is empty. Choose others.")
        notes = (*self.table.notes, *self.notes.sentences())
        rows = self.table.rows if self.rows is None else self.table.rows[self.rows]
        codes = codes[: len(domains)]
        return Dataset(domains, codes, self.weights, rows=rows, file=self.table.name, notes=notes)

    def _drop_rows(self, weights: Floats | None) -> None:
        if not len(self.table):
            raise CellError("there are no cases. Put one in each row below the header.")
        stays = np.ones(len(self.table), dtype=bool) if weights is None else weights > 0
        self.notes.dropped(np.flatnonzero(~stays), "Dropped {} of weight 0")
        complete = np.ones_like(stays)
        erasing = [name for name in self.selection.names if self.missing[name] == "erase"]
        for column in self.table.coded(erasing):
            filled = _filled(column, self._read(column)[1])
            if filled.any():  # an empty column is left out, and must not take every row with it
                complete &= filled
        self.notes.dropped(np.flatnonzero(stays & ~complete), "Erased {} with a missing value")
        stays &= complete
        if not stays.any():
            raise CellError(
                "no case is left, as each has a missing value or a weight of 0. "
                "Keep missing values, or ignore the columns that have most."
            )
        self.rows = None if stays.all() else np.flatnonzero(stays)
        self.weights = None if weights is None else weights[stays]

    def _make_targets(self) -> None:
        """Prepare first the variables against which others are discretised."""
        wanted = (self.discretise[name] for name in self.selection.names)
        headings = {self._target(rule) for rule in wanted if isinstance(rule, Supervised)}
        self.targets = dict.fromkeys(sorted(headings))
        for column in self.table.coded(list(self.targets)):
            if column.name not in self.selection.names:
                raise CellError("the target of 'mdl' is left out. Select it.", column=column.name)
            self.targets[column.name] = self._variable(column)
            if self.targets[column.name] is None:
                raise CellError(
                    "the target of 'mdl' needs a few states. "
                    "Choose another, or give it a rule of its own, such as 'frequency:3'.",
                    column=column.name,
                )

    def _target(self, rule: Supervised) -> str:
        return self.table.heading(rule.target)

    def _read(self, column: Column) -> tuple[Values | Ints, dict[int, str]]:
        """Return the cells as a node's states or as values, and the spelling of missing ones."""
        node = self.selection.nodes.get(column.name)
        column = self.table.spelt_out(column, node)
        if node is not None:
            states = column.states_of(node, self.table.separator)
            unknown = np.flatnonzero(states < 0).tolist()
            return states, {at: spelt(column.cells[at]).strip() for at in unknown}
        na, insisted = self.na[column.name], column.name in self.na.named
        values = Values(column, self.table.separator, na, insisted=insisted)
        # The choice would be idle for a column that is about to be refused.
        if values.doubtful and (self.discretise[column.name] == "none" or not values.excess()):
            row, cell = values.first_of(list(values.doubtful))
            cause = f"{cell!r} could be a state or a missing value."
            advice = "Set na to 'missing' or 'state', for all columns or for this one."
            raise CellError(f"{cause} {advice}", row, column.name)
        return values, values.unknown

    def _variable(self, column: Column) -> Variable | None:
        """Return the variable, unless the column is empty or has too many values."""
        name, node = column.name, self.selection.nodes.get(column.name)
        if column.domain is not None and self.discretise.named.get(name, "none") != "none":
            column = column.undeclared()
        read, unknown = self._read(column)
        cases = column if self.rows is None else replace(column, which=column.which[self.rows])
        if not (_filled(cases, unknown).any() if unknown else cases.which.max() >= 0):
            self.notes.about(name, "Left out {}, with no values.")
            return None
        self.notes.missing(column, unknown)
        if isinstance(read, Values):
            variable = self._from_values(read, cases)
        else:
            assert node is not None
            assert isinstance(node.domain, Discrete)
            variable = Variable(node.domain, cases.recoded(read))
            if name in self.discretise.named:
                self.notes.about(name, "The model, and not the rule, gave the states of {}.")
        rule, has_state = self.missing[name], node is not None and MISSING_STATE in node.states
        if variable is None or not (rule == "state" or has_state) or variable.codes.min() >= 0:
            return variable
        if rule is None:
            cause = f"a blank could be unknown, or the node's state {MISSING_STATE!r}."
            raise CellError(f"{cause} Set missing to 'keep' or 'state'.", column=name)
        if rule != "state":
            return variable
        if node is not None and MISSING_STATE not in node.states:
            cause = f"node {node.name!r} has no state {MISSING_STATE!r}."
            raise CellError(f"{cause} Add it, or keep or erase missing values.", column=name)
        self.notes.about(name, f"Missing values are the state {MISSING_STATE!r} in {{}}.")
        return variables.with_missing_state(variable)

    def _from_values(self, values: Values, cases: Column) -> Variable | None:
        if cases.domain is not None and len(cases.cells) <= variables.MOST_STATES:
            return Variable(cases.domain, cases.which)
        rule = self._rule(values)
        if rule is None and (excess := values.excess()):
            if values.is_spoilt():
                values.numbers()  # names the word that keeps the column from being numbers
            self.excess[cases.name] = excess
            return None
        if rule is None or rule == "none":
            variable = variables.labelled(values, cases)
            if alike := variables.lookalikes(variable.domain):
                sentence = f"{cases.name!r} has states that look alike: {listing(alike)}."
                self.notes.add(sentence, urgent=True)
            return variable
        domain = rule if isinstance(rule, Intervals) else self._intervals(values, cases, rule)
        return variables.in_intervals(values, cases, domain)

    def _rule(self, values: Values) -> Cutting | None:
        """Return the column's own rule, or the general one if it holds measurements."""
        name = values.column.name
        rule = self.discretise[name]
        if isinstance(rule, Supervised) and name in self.targets:
            return None
        if rule is None or rule == "none" or name in self.discretise.named:
            return rule
        if not values.is_numeric or values.is_identifier():
            return None
        if values.are_codes():
            self.notes.about(name, "Did not discretise {}, whose numbers look like codes.")
            return None if values.count > MOST_NUMBERS else "none"
        return rule

    def _intervals(self, values: Values, cases: Column, rule: Equal | Supervised) -> Intervals:
        guide = rule if isinstance(rule, Equal) else self.targets[self._target(rule)]
        assert guide is not None
        domain = variables.intervals_for(values, cases, guide, self.weights)
        if isinstance(rule, Supervised) and len(domain.states) == 1:
            self.notes.about(cases.name, "No cut in {} tells of the target, so one state is left.")
        elif isinstance(rule, Equal) and len(domain.states) < rule.count:
            self.notes.about(cases.name, "Equal values left fewer intervals than asked for in {}.")
        return domain


def _filled(column: Column, unknown: Mapping[int, str]) -> NDArray[np.bool_]:
    return (column.which >= 0) & ~np.isin(column.which, list(unknown))
