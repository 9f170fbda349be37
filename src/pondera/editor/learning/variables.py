"""The wizard's choices of which columns to use, and how to prepare each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from nicegui import ui

from pondera.base.errors import PonderaError
from pondera.data.dataset import Dataset
from pondera.data.rules import OTHERS
from pondera.data.table import Summary, Table
from pondera.editor.controls import box, button, choice, field
from pondera.editor.typed import edges_in, whole_number

_CUTTINGS = {
    "none": "None",
    "width": "Equal width",
    "frequency": "Equal frequency",
    "cuts": "Cut points",
    "mdl": "MDL",
}
_MISSING = {"keep": "Keep, for EM", "erase": "Erase the row", "state": "Make a state"}
_NA = {"missing": "Missing", "state": "A state"}
_USUAL = {"": "As for all"}
_PAGE, _MOST_STATES_SHOWN = 20, 12


@dataclass
class _Rule:
    """What is chosen for one column or for all. A blank leaves it to the rule for all."""

    cutting: str = ""
    count: str = "3"
    cuts: str = ""
    target: str | None = None
    missing: str = ""
    na: str | None = ""

    def discretise(self, subject: str) -> object:
        if self.cutting in ("width", "frequency"):
            count = whole_number(self.count, f"the number of intervals for {subject}")
            return f"{self.cutting}:{count}"
        if self.cutting == "cuts":
            return edges_in(self.cuts)
        if self.cutting == "mdl" and not self.target:
            raise PonderaError(f"choose the target by which to discretise {subject}.")
        return f"mdl:{self.target}" if self.cutting == "mdl" else self.cutting


class Variables:
    """Only one page of the columns has controls at a time, so that a wide table stays quick."""

    def __init__(self, table: Table) -> None:
        self._summary = summary = table.summary
        self._unused = {name for name in summary if summary[name].identifier}
        must_cut = any(about.needs_discretising for about in summary.values())
        self._all = _Rule("frequency" if must_cut else "none", missing="keep", na=None)
        self._rules: dict[str, _Rule] = defaultdict(_Rule)
        self._data: Dataset | None = None
        self._states: dict[str, ui.label] = {}
        with box("options for-all"):
            self._cutting(self._all, "Discretise all measurements", _CUTTINGS)
            _bound("Missing values in all", _MISSING, self._all, "missing")
            if any(about.ambiguous_na for about in summary.values()):
                _bound("NA among labels is", _NA, self._all, "na")
        with box("line"):
            self._search = field("Find a column", "").classes("finder")
            button("Use all", lambda: self._use(self._found(), is_used=True, refill=True))
            button("Use none", lambda: self._use(self._found(), is_used=False, refill=True))
            ui.space()
            self._pages = ui.pagination(1, 1).props("dense :max-pages=8 boundary-numbers")
        self._rows = box("columns")
        self._search.on_value_change(self._fill)
        self._pages.on_value_change(self._fill)
        self._fill()

    def options(self) -> dict[str, Any]:
        """Return the options of `prepare`."""
        rules = {name: rule for name, rule in self._rules.items() if name not in self._unused}
        # For all columns, "none" would lift the library's guard against huge tables.
        usual = None if self._all.cutting == "none" else self._all.discretise("all columns")
        cuttings = {name: rule.discretise(repr(name)) for name, rule in rules.items()}
        missing = None if self._all.missing == "keep" else self._all.missing
        return {
            "ignore": [name for name in self._summary if name in self._unused] or None,
            "discretise": _with_others(cuttings, usual),
            "missing": _with_others({name: rule.missing for name, rule in rules.items()}, missing),
            "na": _with_others({name: rule.na for name, rule in rules.items()}, self._all.na),
        }

    def show_states(self, data: Dataset | None) -> None:
        self._data = data
        for name, label in self._states.items():
            states = data.domains[name].states if data is not None and name in data.domains else ()
            more = ["…"] * (len(states) > _MOST_STATES_SHOWN)
            label.props["title"] = text = " · ".join([*states[:_MOST_STATES_SHOWN], *more])
            label.set_text(text)

    def _likely_target(self) -> str | None:
        """Return the last column that has a few states of its own."""
        fitting = (s for s in reversed(self._summary.values()) if s.distinct > 1)
        return next((s.name for s in fitting if not (s.measurement or s.identifier)), None)

    def _found(self) -> list[str]:
        return [name for name in self._summary if self._search.value.casefold() in name.casefold()]

    def _use(self, names: Sequence[str], *, is_used: bool, refill: bool = False) -> None:
        self._unused = self._unused.difference(names) if is_used else self._unused.union(names)
        if refill:
            self._fill()

    def _fill(self) -> None:
        found = self._found()
        self._pages.max = count = max(1, ceil(len(found) / _PAGE))
        self._pages.set_visibility(count > 1)
        page = min(self._pages.value or 1, count)
        self._states = {}
        with self._rows.clear():
            with box("column-row heading"):
                for title in "Use", "Holds", "Discretise", "Missing values", "States":
                    ui.label(title)
            for name in found[(page - 1) * _PAGE : page * _PAGE]:
                self._row(name, self._summary[name], self._rules[name])
        self.show_states(self._data)

    def _row(self, name: str, about: Summary, rule: _Rule) -> None:
        with box("column-row"):
            use = ui.checkbox(name, value=name not in self._unused).props("dense size=sm")
            use.on_value_change(lambda event: self._use([name], is_used=bool(event.value)))
            is_odd = about.identifier or about.ambiguous_na
            ui.label(_contents(about)).classes("odd" if is_odd else "muted")
            with box("line"):
                if about.numeric:
                    self._cutting(rule, "Discretise", _USUAL | _CUTTINGS)
                elif about.identifier:
                    _bound("Discretise", _USUAL | {"none": "A state each"}, rule, "cutting")
            with box("line"):
                if about.missing:
                    _bound("Missing", _USUAL | _MISSING, rule, "missing")
                if about.ambiguous_na:
                    _bound("NA is", _USUAL | _NA, rule, "na")
            self._states[name] = ui.label().classes("states muted")

    def _cutting(self, rule: _Rule, label: str, options: dict[str, str]) -> None:
        def fill() -> None:
            with detail.clear():
                if rule.cutting in ("width", "frequency"):
                    _kept(field("Intervals", rule.count), rule, "count").classes("count")
                elif rule.cutting == "cuts":
                    _kept(field("Cuts, as 10; 20", rule.cuts), rule, "cuts")
                elif rule.cutting == "mdl":
                    rule.target = rule.target or self._likely_target()
                    targets = choice("Target", [*self._summary], rule.target, with_input=True)
                    _kept(targets, rule, "target")

        _bound(label, options, rule, "cutting").on_value_change(fill)
        detail = box("unboxed")
        fill()


def _bound(label: str, options: dict[str, str], rule: _Rule, key: str) -> Any:
    return _kept(choice(label, options, getattr(rule, key)), rule, key)


def _kept(control: Any, rule: _Rule, key: str) -> Any:
    return control.on_value_change(lambda event: setattr(rule, key, event.value))


def _with_others(named: dict[str, Any], usual: object) -> object:
    named = {name: rule for name, rule in named.items() if rule != ""}
    return named | ({} if usual is None else {OTHERS: usual}) if named else usual


def _contents(about: Summary) -> str:
    kind = "measurements" if about.measurement else "numbers" if about.numeric else "labels"
    words = [f"{kind} ({about.distinct:,} distinct)"]
    words = ["⚠ identifiers, or too many labels"] if about.identifier else words
    words += [f"{about.missing:,} missing"] * bool(about.missing)
    return ", ".join(words + ["⚠ is NA missing?"] * about.ambiguous_na)
