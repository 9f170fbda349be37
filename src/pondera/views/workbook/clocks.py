"""Which ages and clocks can be cells, and which must stay plain numbers."""

from collections import defaultdict
from collections.abc import Mapping

from pondera.markov.columns import Columns
from pondera.markov.unrolling import Unrolling
from pondera.model.timing import split


def fixed_variables(unrolling: Unrolling, columns: Columns, is_live: bool) -> set[str]:
    """Return the numeric variables that settle which groups there are, and all that feed those."""
    found, feeds = set[str](), defaultdict[str, set[str]](set)
    for one in {id(one.family): one for one in unrolling.instances.values()}.values():
        parents = {unrolling.instances[name].variable for name in one.parents}
        if one.family.is_numeric:
            feeds[one.variable] |= parents
        if one.node.relation is not None:
            found |= parents if columns.declared(one).is_binned else set()
            found |= set() if is_live else {split(name)[0] for name in one.node.relation.cuts}
    for variable, parents in feeds.items():
        sources = _with_sources(parents, feeds)
        is_steady = is_live and sources <= feeds.keys()  # unlike a tunnel's, which states reset
        if variable in sources and not is_steady:
            found.add(variable)
    return _with_sources(found, feeds)


def _with_sources(variables: set[str], feeds: Mapping[str, set[str]]) -> set[str]:
    found = set(variables)
    while more := {parent for name in found for parent in feeds.get(name, ())} - found:
        found |= more
    return found
