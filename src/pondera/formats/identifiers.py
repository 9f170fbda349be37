"""Names for formats that take only ASCII letters, digits and underscores, and the way back."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")

_OTHERS = re.compile(r"[^A-Za-z0-9_]+")
_COUNT = re.compile(r"(?:_[0-9]+)?")


class Identifiers:
    """Hands out identifiers, each once. One of `names` that can stay as it is has first claim.

    >>> identifiers = Identifiers(["Größe", "a b", "a_b", "node"], reserved={"node"})
    >>> [identifiers[name] for name in ("Größe", "a b", "a_b", "node")]
    ['Gro_e', 'a_b_2', 'a_b', 'node_2']
    """

    def __init__(self, names: Iterable[str], reserved: Collection[str] = ()) -> None:
        self._given = {n: n for n in names if IDENTIFIER.fullmatch(n) and n not in reserved}
        self._taken = {*reserved, *self._given}
        self._tried = Counter[str]()

    def __getitem__(self, name: str) -> str:
        if name not in self._given:
            self._given[name] = self.fresh(name)
        return self._given[name]

    def fresh(self, name: str) -> str:
        """Return an identifier like `name` that nothing else has."""
        identifier = stem = _stem(name)
        while identifier in self._taken:
            self._tried[stem] += 1
            identifier = f"{stem}_{self._tried[stem] + 1}"
        self._taken.add(identifier)
        return identifier


def restored(originals: Mapping[str, str | None]) -> dict[str, str]:
    """Return the name of each identifier, given the original that was stored with it, if any.

    What another program has since renamed or copied keeps its identifier.

    >>> restored({"a_b": "a b", "Renamed": "c d", "e": None})
    {'a_b': 'a b', 'Renamed': 'Renamed', 'e': 'e'}
    """
    names = {
        identifier: name if name is not None and _spells(identifier, name) else identifier
        for identifier, name in originals.items()
    }
    uses = Counter(names.values())
    return {identifier: n if uses[n] == 1 else identifier for identifier, n in names.items()}


def _spells(identifier: str, name: str) -> bool:
    stem = _stem(name)
    return identifier.startswith(stem) and bool(_COUNT.fullmatch(identifier, len(stem)))


@lru_cache(maxsize=4096)  # as many nodes have the same states
def _stem(name: str) -> str:
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    stem = _OTHERS.sub("_", "".join(letters)).strip("_")
    return f"N{stem}" if stem[:1].isdigit() else stem or "Unnamed"


def stored_list(names: Iterable[str]) -> str:
    """Return original names, such as a node's states, as one text in plain ASCII."""
    return json.dumps(list(names))


def originals(identifiers: Sequence[str], stored: str | None) -> dict[str, str | None]:
    """Pair identifiers with a `stored_list`, unless another program has damaged or outgrown it.

    >>> originals(["a_b", "c"], stored_list(["a b", "c"])), originals(["a"], "[1]")
    ({'a_b': 'a b', 'c': 'c'}, {'a': None})
    """
    if stored:
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            names = [name.encode().decode() or None for name in json.loads(stored)]
            return dict(zip(identifiers, names, strict=True))
    return dict.fromkeys(identifiers)
