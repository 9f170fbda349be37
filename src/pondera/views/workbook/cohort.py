"""One strategy's transitions, trace and rewards, each a sheet with a row for every cycle."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from math import isclose
from typing import TypeVar

from pondera.decisions.markov import Setting
from pondera.markov.tape import Slot, Value, base_of
from pondera.markov.unrolling import Instance
from pondera.model import Role
from pondera.model.criterion import Criterion
from pondera.views.workbook.following import ALL, Label, Meeting, noted
from pondera.views.workbook.formulas import AS_IT_IS, Formulas, Hold
from pondera.views.workbook.grid import (
    Cell,
    Formula,
    Sheet,
    Span,
    Timeline,
    added,
    joined,
    products,
    total,
)
from pondera.views.workbook.inputs import Inputs

_PARTS = "Parts of long formulas. An error here is a branch that is not taken."
_Term = tuple[float, Formula]
_Exits = tuple[tuple[int, Value], ...]  # each state that is reached, with its probability
_Fate = TypeVar("_Fate", bound=Hashable)


# By the group that is left and the state that is reached: the probability in each cycle.
Matrix = dict[tuple[Label, Label], dict[int | None, Cell]]


class CohortSheets:
    """`totals` are by part and criterion. `is_sound` is a formula that checks the probabilities."""

    def __init__(
        self, setting: Setting, strategy: str, meetings: Sequence[Meeting], inputs: Inputs
    ) -> None:
        self._setting, self._strategy, self._inputs = setting, strategy, inputs
        self._transitions, self._trace, self._rewards = Timeline(), Timeline(), Timeline()
        self._numbers, self._counted = Timeline(), Timeline()
        self._formulas = Formulas(inputs.parameters, self)
        # Each group's state and share. That of the whole cohort needs no cell.
        self._groups: list[tuple[int, Cell | None]] = [(ALL.rank, None)]
        self._states: dict[int, Cell] = {}  # the groups, pooled by their state
        self._asides = Counter[str]()  # by node
        self._parts = defaultdict[tuple[str, Criterion], list[Cell]](list)
        self._chances: list[Cell] = []
        self._sums: list[Cell] = []
        self.matrices = defaultdict[str, Matrix](dict)
        for meeting in meetings:
            self._meet(meeting)
        self.totals = {key: total(cells, "amount") for key, cells in self._parts.items()}

    @property
    def is_sound(self) -> Formula:
        tests: list[Formula] = [["TRUE"]]
        if self._chances:
            tests = [["MIN(", Span(self._chances), ")>-1E-9"]]
        if self._sums:
            sums = Span(self._sums)
            tests += [["MIN(", sums, ")>1-1E-6"], ["MAX(", sums, ")<1+1E-6"]]
        return ["AND(", *joined(",", tests), ")"]

    def sheets(self, number: int) -> list[Sheet]:
        self._transitions.blocks |= self._numbers.blocks
        self._rewards.blocks |= self._counted.blocks
        self._trace.blocks["Check"] = self._trace.blocks.pop("Check", {})
        contents = {
            "Transitions": (self._transitions, "The probabilities of the moves into each cycle."),
            "Trace": (self._trace, "The share of the cohort in each state."),
            "Rewards": (self._rewards, "Amounts per person, and then as they count in the totals."),
        }
        sheets = []
        for kind, (timeline, note) in contents.items():
            sheets.append(Sheet(f"{kind}_{number}", (8, 14)))
            sheets[-1].head(f"{kind}: {self._strategy}", note)
            timeline.lay_out(sheets[-1], self._setting.unrolling.last)
        return sheets

    def _meet(self, meeting: Meeting) -> None:
        self._now = meeting  # for the cells that its formulas set aside
        one = meeting.instance
        if one.name in self._setting.terms:
            self._earn(one, meeting.values)
        elif one.family.is_numeric:
            self._work_out(one, meeting.values)
        elif meeting.moves is not None or (one.time is not None and one.node.role is Role.CHANCE):
            self._move(meeting)

    def table(self, rows: Sequence[tuple[float, Cell]]) -> Formula:
        return self._inputs.tables.ranges(self._now.instance.variable, rows)

    def aside(self, cell: Cell) -> Cell:
        one = self._now.instance
        self._asides[one.name] += 1
        heading = f"{one.variable}, part {self._asides[one.name]}"
        return self._numbers.put(_PARTS, heading, one.time, cell)

    def _work_out(self, one: Instance, values: Sequence[Value]) -> None:
        """Give a numeric node's values cells of their own, for later formulas to name."""
        slots = [value for value in dict.fromkeys(values) if isinstance(value, Slot)]
        for number, slot in enumerate(slots, 1):
            is_stated = slot.source == AS_IT_IS and type(slot.operands[0]) is float and slot.base
            if is_stated and slot not in self._formulas.homes:
                self._formulas.homes[slot] = self._stated(one, slot.base)
            if not is_stated or one.time is not None:
                heading = one.variable + f" #{number}" * (len(slots) > 1)
                self._numbers.put("Numbers", heading, one.time, self._formulas.housed(slot))

    def _stated(self, one: Instance, value: float) -> Cell:
        """Return a number's input cell. Strategies share it, unless it is a setting of theirs."""
        is_setting = any(parent.role is Role.DECISION for parent in one.family.parents)
        label = f"{one.variable} ({self._strategy})" if is_setting else one.variable
        return self._plain(label, value, "" if one.time is None else f"cycle {one.time}")

    def _plain(self, label: str, value: float, user: str, lead: str = "") -> Cell:
        user = lead + user if user not in ("", ALL.text) else ""
        return self._inputs.plain(label, value, self._strategy, user)

    def _move(self, meeting: Meeting) -> None:
        one, arriving = meeting.instance, defaultdict[int, list[list[Cell]]](list)
        states = [one.node.states[value] for value in meeting.values]
        leaving = defaultdict[int, list[tuple[int, Value]]](list)
        for to, of, chance in meeting.moves or [(at, at, 1.0) for at in range(len(states))]:
            leaving[of].append((to, chance))
        ways = [tuple(leaving[at]) for at in range(len(self._groups))]
        exits = [tuple([(meeting.values[to], chance) for to, chance in way]) for way in ways]
        sources = _merged(one, meeting.sources, exits)
        rows: dict[tuple[Label, _Exits], list[Cell]] = {}
        for share, (source, way, row) in self._pooled([*zip(sources, ways, exits, strict=True)]):
            if (source, row) not in rows:
                rows[source, row] = self._probabilities(source, row)
            for (to, _), cell in zip(way, rows[source, row], strict=True):
                arriving[to].append([share, cell] if share else [cell])
        shares = [products(arriving[at]) for at in range(len(states))]
        self._arrive(meeting, states, self._rescaled(one, shares) if meeting.is_found else shares)

    def _pooled(self, fates: Sequence[_Fate]) -> Iterator[tuple[Cell | None, _Fate]]:
        """Return each group's share and fate, or a whole state's where all its groups agree."""
        if self._now.is_for_all and len(set(fates)) == 1:
            yield None, fates[0]
            return
        by_state = defaultdict[int, list[tuple[Cell | None, _Fate]]](list)
        for (rank, share), fate in zip(self._groups, fates, strict=True):
            by_state[rank].append((share, fate))
        for rank, groups in by_state.items():
            if rank in self._states and len({fate for _, fate in groups}) == 1:
                yield self._states[rank], groups[0][1]
            else:
                yield from groups

    def _rescaled(self, one: Instance, shares: Sequence[Cell]) -> list[Cell]:
        """Make those who agree with a finding the whole cohort."""
        found = added(((share.number, share.formula) for share in shares), "share")
        self._trace.put("Probability of the finding", one.variable, one.time, found)
        return [
            Cell(s.number / found.number, ["(", *s.formula, ")/", found], "share") for s in shares
        ]

    def _probabilities(self, source: Label, row: _Exits) -> list[Cell]:
        """Return the cells of one row of transitions, where a complement names those beside it."""
        one, chances = self._now.instance, [chance for _, chance in row]
        targets = [Label(state, one.node.states[state]) for state, _ in row]
        cells = [Cell(base_of(chance), (), "share") for chance in chances]
        near = dict(zip(chances, cells, strict=True))
        rest = _complement(chances, [target.rank == source.rank for target in targets])
        self._formulas.share([chance for at, chance in enumerate(chances) if at != rest], near)
        for at, (chance, cell) in enumerate(zip(chances, cells, strict=True)):
            if at == rest:
                beside = joined("+", ([other] for other in cells if other is not cell))
                cell.formula = ["1-(", *beside, ")"] if beside[1:] else ["1-", *beside]
            elif isinstance(chance, Slot):
                others = {value: other for value, other in near.items() if value is not chance}
                cell.formula = self._formulas.piece(chance, others).formula
            elif chance != 1:
                label = f"{one.variable} to {targets[at].text}"
                cell.formula = [self._plain(label, chance, source.text, "from ")]
            self._list(one, source, targets[at], cell)
        return cells

    def _list(self, one: Instance, source: Label, target: Label, cell: Cell) -> None:
        heading = f"{source.text} → {target.text}"
        self._transitions.put(one.variable, heading, one.time, cell, (source.rank, target.rank))
        self._chances.append(cell)
        if one.time and source.rank >= 0:
            self.matrices[one.variable].setdefault((source, target), {})[one.time] = cell

    def _arrive(self, meeting: Meeting, states: Sequence[str], shares: Sequence[Cell]) -> None:
        one, put = meeting.instance, self._trace.put
        pairs = zip(states, meeting.details, strict=True)
        labels = _distinct([noted(state, detail) for state, detail in pairs])
        self._groups = list(zip(meeting.values, shares, strict=True))
        is_plain, by_state = labels == states, defaultdict[str, list[Cell]](list)
        for state, share in zip(states, shares, strict=True):
            by_state[state].append(share)
        self._states = {}
        for rank, state in enumerate(one.node.states):
            own = by_state[state]
            cell = own[0] if is_plain and own else products([[share] for share in own])
            self._states[rank] = put(one.variable, state, one.time, cell)
        if not is_plain:
            for rank, label, share in zip(meeting.values, labels, shares, strict=True):
                put(f"{one.variable}, in detail", label, one.time, share, (rank,))
        margins = [*self._states.values()]
        self._sums.append(put("Check", f"sum of {one.variable}", one.time, total(margins, "share")))

    def _earn(self, one: Instance, values: Sequence[Value]) -> None:
        term, part = self._setting.terms[one.name], self._setting.parts[one.name]
        earned = added(self._amounts(part, values), "amount")
        self._rewards.put("Per cycle", part, one.time, earned)
        formula: Formula = [earned, *[f"*{term.paths}"] * (term.paths != 1)]
        if one.time is not None:
            discounts = self._inputs.discounts.get(term.criterion)
            factors = [self._inputs.weights, *([discounts] if discounts else [])]
            formula = joined("*", [formula, *([column[one.time]] for column in factors)])
        counted = Cell(earned.number * term.factor, formula, "amount")
        self._counted.put("Weighted and discounted", part, one.time, counted)
        self._parts[part, term.criterion].append(counted)

    def _amounts(self, part: str, values: Sequence[Value]) -> list[_Term]:
        """Return each reward times the share that earns it."""
        earners, rewards = defaultdict[Value, list[Cell]](list), dict[Value, Formula]()
        for share, value in self._pooled(values):
            earners[value] += [share] if share else []
        for source, value in dict.fromkeys(zip(self._now.sources, values, strict=True)):
            if value and not isinstance(value, Slot):
                rewards[value] = [self._plain(part, value, source.text)]
        terms: list[_Term] = []
        for value in filter(None, earners):
            reward = rewards.get(value) or self._formulas.piece(value).within(Hold.PRODUCT)
            if shares := earners[value]:
                group = products([[share] for share in shares])
                who = ["(", *group.formula, ")"] if shares[1:] else group.formula
                terms.append((base_of(value) * group.number, [*who, "*", *reward]))
            else:
                terms.append((base_of(value), reward))
        return terms


def _merged(one: Instance, sources: Sequence[Label], exits: Sequence[_Exits]) -> list[Label]:
    """Call a group by its state alone, where all in that state have the same exits."""
    kinds = Counter(rank for rank, _ in {(s.rank, e) for s, e in zip(sources, exits, strict=True)})
    plain = {rank: ALL if rank < 0 else Label(rank, one.node.states[rank]) for rank in kinds}
    return [plain[source.rank] if kinds[source.rank] == 1 else source for source in sources]


def _complement(chances: Sequence[Value], stays: Sequence[bool]) -> int | None:
    """Return which exit takes the rest. Among plain numbers it is staying, or else the largest."""
    if len(chances) < 2 or not isclose(sum(map(base_of, chances)), 1, rel_tol=1e-14):
        return None
    slots = [chance for chance in chances if isinstance(chance, Slot)]
    if not slots:
        return max(range(len(chances)), key=lambda at: (stays[at], chances[at]))
    for slot in slots:
        if slot.source == "-" and slot.operands[0] == 1:
            others = [other for other in slots if other is not slot]
            if others and Counter(_summands(slot.operands[1], others)) == Counter(others):
                return chances.index(slot)
    return None


def _summands(value: Value, whole: Sequence[Slot]) -> list[Slot]:
    """Return what a sum adds up, apart from plain numbers. Those in `whole` are not split."""
    if not isinstance(value, Slot):
        return []
    if value.source != "+" or value in whole:
        return [value]
    return [slot for operand in value.operands for slot in _summands(operand, whole)]


def _distinct(labels: Sequence[str]) -> list[str]:
    counts, numbered = Counter[str](), []
    for label in labels:
        counts[label] += 1
        numbered.append(f"{label} #{counts[label]}" if counts[label] > 1 else label)
    return numbered
