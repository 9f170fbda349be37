"""Hugin files: the tables that Hugin stored beside its expressions."""

from pondera.formats.beside import within
from pondera.formats.hugin.reader import Library

TOLERANCE = 2e-5


def cached(run):
    """Tables that Hugin stored.

    Each table that Hugin stored beside an expression is made again from the expression. A class
    counts in its own file only. `Output_Adults` of `ExoticAnnualGrazeCattle` is known to differ:
    its stored table fits a parent that was numbered and now has intervals.
    """
    files = sorted(path for path in run.corpus.glob("hugin/*") if path.is_file())
    stems, gaps = {file.stem for file in files}, {}
    for file in files:
        library = Library(file.read_bytes(), within(file.parent))
        for of, node, gap in library.gaps():
            if of == library.model.name or of not in stems:
                gaps[f"{file.name}, {of}.{node}"] = gap
    near = [gap for gap in gaps.values() if gap <= TOLERANCE]
    yield f"{len(near)} of {len(gaps)} are reproduced, to {max(near, default=0):.1g} at the worst."
    for name, gap in gaps.items():
        if not gap <= TOLERANCE:
            yield f"`{name}` differs by {gap:.3g}."
