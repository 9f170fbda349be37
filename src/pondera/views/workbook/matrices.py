"""The transitions of one cycle as matrices. They only show what the trace uses."""

from collections import Counter
from collections.abc import Mapping
from operator import attrgetter

from pondera.views.workbook.cohort import CohortSheets, Matrix
from pondera.views.workbook.grid import Cell, Formula, Sheet, Span


def matrices(cohorts: Mapping[str, CohortSheets], name: str) -> Sheet:
    """`name` is for the cell that picks the cycle, which starts at the first of the fullest."""
    sheet = Sheet("Matrices", (30, 14))
    sheet.head(
        "Transition matrices",
        "Read from the Transitions sheets. A row that no one can be in then is blank, or zero.",
    )
    every = [matrix for cohort in cohorts.values() for matrix in cohort.matrices.values()]
    counts = Counter(time or 0 for matrix in every for cells in matrix.values() for time in cells)
    cycle = Cell(max(sorted(counts), key=counts.__getitem__, default=0), (), "input", name)
    sheet.add("Show the moves into cycle", cycle)
    for strategy, cohort in cohorts.items():
        for variable, matrix in cohort.matrices.items():
            sheet.add()
            sheet.add(f"{strategy}: {variable}", style="strong")
            _add(sheet, matrix, cycle)
    return sheet


def _add(sheet: Sheet, matrix: Matrix, cycle: Cell) -> None:
    sources, targets = (
        sorted(dict.fromkeys(ends), key=attrgetter("rank")) for ends in zip(*matrix, strict=True)
    )
    sheet.add("from \\ to", *(target.text for target in targets), style="heading")
    for source in sources:
        cells = (matrix.get((source, target)) for target in targets)
        sheet.add(
            Cell(source.text, (), "label"), *(_picked(c, cycle) if c else None for c in cells)
        )


def _picked(by_cycle: Mapping[int | None, Cell], cycle: Cell) -> Cell:
    times = [time or 0 for time in by_cycle]
    first, last, shown = min(times), max(times), by_cycle.get(int(cycle.number))
    inside: Formula = ["IF(AND(", cycle, f">={first},", cycle, f"<={last}),"]
    column = Span([by_cycle[first], by_cycle[last]])
    lookup: Formula = ["INDEX(", column, ",", cycle, f"-{first - 1}" * (first > 1), ")"]
    value = shown.value if shown else 0.0 if first < cycle.number < last else ""
    return Cell(value, [*inside, *lookup, ',"")'], "share")
