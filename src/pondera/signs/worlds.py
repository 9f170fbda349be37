"""Draws of all the numbers that a model leaves blank, each of which meets every statement.

Follows Druzdzel and van der Gaag (1995), "Elicitation of probabilities for belief networks:
combining qualitative and quantitative information", UAI 11:141-148.
"""

import warnings
from collections.abc import Iterable, Sequence
from hashlib import sha256
from math import prod
from typing import Any

import numpy as np

from pondera.base import memory, progress
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, PonderaWarning, assignments, listing
from pondera.lowering.network import Lowered, lowered_for, set_states
from pondera.lowering.observations import Observations, require_model
from pondera.model import Evidence, Kind, Model, Role
from pondera.model.blanks import has_blanks, missing_potentials
from pondera.model.findings import as_evidence
from pondera.model.names import as_names, chosen_seed, whole_number
from pondera.model.potentials import with_potentials
from pondera.model.relations.member import is_member, kept_by
from pondera.signs.best import BestOptions, best_options
from pondera.signs.ensemble import Ensemble, by_draw, cells_of
from pondera.signs.mixing import Mixing
from pondera.signs.sampling import Drawn
from pondera.signs.sharing import Source, sources_of
from pondera.signs.spread import Basis, FromDraws, Spread, Spreads


def qualitative(model: Model, n: int = 10_000, *, seed: int | None = None) -> "Worlds":
    """Draw a model's blank numbers `n` times, so that they meet its signs and constraints.

    Each blank cell of a potential is uniform on (0, 1) before the statements are heeded, and a
    node's table counts as its potential. Statements that conflict raise a `PonderaError`.

    >>> import pondera
    >>> worlds = qualitative(pondera.example("obesity"), 1000, seed=1)
    >>> treated = worlds.distribution("Ch", "yes", {"Th": "yes"})
    >>> worlds.distribution("Ch", "yes").exceeds(treated)
    1.0
    """
    count = whole_number(n, "the number of draws", 1)
    seed = chosen_seed(seed)
    blank = _laid_out(require_model(model))
    sources = list(filter(_is_open, sources_of(model, blank)))
    cells = sum(_cells(source.model, name) for source in sources for name in source.members)
    memory.require(32.0 * count * cells, f"drawing {count:,} models", "Draw fewer.")
    parts = []
    with progress.task("Drawing the components", len(sources)) as advance:
        randoms = np.random.default_rng(seed).spawn(len(sources))
        for source, random in zip(sources, randoms, strict=True):
            parts.append(source.drawn(count, random))
            advance(1)
    worlds = Worlds(blank, [p for p in parts if _is_filled(blank, p)], count, seed)
    if doubt := worlds.mixing.doubt:
        warnings.warn(doubt, PonderaWarning, stacklevel=2)
    return worlds


def _laid_out(model: Model) -> Model:
    """Return a flat copy, with every potential that is to be drawn."""
    if model.kind in (Kind.MID, Kind.DAN):
        raise PonderaError(
            f"qualitative takes networks, chain graphs and influence diagrams, and not the kind "
            f"{model.kind.value!r}. Give its uncertain numbers distributions, and use psa."
        )
    if numbers := [node.name for node in model if node.is_number]:
        raise PonderaError(
            f"qualitative needs states, and finds none at {listing(numbers)}. Give bins."
        )
    flat = model.flattened()
    missing = list(missing_potentials(flat))
    flat = flat.remade(with_potentials(flat, missing)) if missing else flat
    for name, problem in flat.problems_by_node().items():
        if not has_blanks(flat[name]):
            raise PonderaError(problem)
    return flat


def _is_open(source: Source) -> bool:
    nodes = (source.model[name] for name in source.members)
    return any(node.statements or has_blanks(node) for node in nodes)


def _is_filled(model: Model, part: Drawn) -> bool:
    return any(has_blanks(model[name]) for name in part.report.nodes)


def _cells(model: Model, name: str) -> int:
    if is_member(model[name]):
        return sum(potential.table.values.size for potential in kept_by(model[name]))
    return prod(len(axis.states) for axis in model.family(name).axes) * has_blanks(model[name])


class Worlds(FromDraws):
    """Many complete models. Every query answers for each, in the same order."""

    def __init__(self, blank: Model, parts: Sequence[Drawn], count: int, seed: int) -> None:
        self.seed, self._ensemble = seed, Ensemble(blank, parts, count)
        self.mixing = Mixing(count, tuple(part.report for part in parts))
        ranges = {name: part.bounds for part in parts if part.bounds for name in part.report.nodes}
        ends = b"".join(part.values[[0, -1]].tobytes() for part in parts)
        self.basis = Basis(seed, self.mixing, ranges, sha256(b"%d" % count + ends).digest())

    def __len__(self) -> int:
        return self._ensemble.count

    def model(self, draw: int) -> Model:
        """Return one draw as an ordinary model. Its instances are flattened."""
        if whole_number(draw, "a draw's number", 0) >= len(self):
            raise PonderaError(f"there is no draw {draw}. They run from 0 to {len(self) - 1}.")
        return self._ensemble.at(int(draw))

    def probability(
        self, node: str, state: str, evidence: Evidence | None = None, do: Evidence | None = None
    ) -> Floats:
        """Return the posterior of one state in each draw. Findings are as for `infer`."""
        own = self._ensemble.model[node]
        at = own.index(state) if own.states else 0  # a utility is refused next
        return np.array(self._posteriors([node], evidence, do)[node][at])

    def distribution(
        self, node: str, state: str, evidence: Evidence | None = None, do: Evidence | None = None
    ) -> Spread:
        """Return `probability` with its mean, its intervals and paired comparisons."""
        values = self.probability(node, state, evidence, do)
        own = self._ensemble.model[node]
        return Spread(_label(node, own.states[own.index(state)], evidence, do), values, self.basis)

    def distributions(
        self,
        targets: str | Iterable[str] | None = None,
        evidence: Evidence | None = None,
        do: Evidence | None = None,
    ) -> Spreads:
        """Return `distribution` for each state of some nodes, or of all that are not known."""
        model, known = self._ensemble.model, {*as_evidence(evidence), *as_evidence(do, "do")}
        chance = [n.name for n in model if n.role is Role.CHANCE and n.name not in known]
        found = self._posteriors(chance if targets is None else as_names(targets), evidence, do)
        parts = (
            Spread(_label(name, state, evidence, do), values, self.basis)
            for name, posterior in found.items()
            for state, values in zip(model[name].states, posterior, strict=True)
        )
        return Spreads(tuple(parts), self.basis)

    def best(self, evidence: Evidence | None = None, *, wtp: float | None = None) -> BestOptions:
        """Return the probability that each option of the first open decision is best.

        Later decisions are made as is best in that draw. To ask about one of them, give the
        earlier ones as findings. Other findings, and `wtp`, are as for `solve`.
        """
        return best_options(self._ensemble, evidence, wtp, self.basis)

    def _posteriors(
        self, nodes: Sequence[str], evidence: Evidence | None, do: Evidence | None
    ) -> dict[str, Floats]:
        """Return each node's posterior as (state, draw)."""
        model, forced = self._ensemble.model, as_evidence(do, "do")
        first = Observations(model, evidence, forced, lowered_for(model, forced, may_weigh=False))
        parts: dict[str, list[Floats]] = {first.node(name).name: [] for name in nodes}
        first.require_decided(nodes)
        if first.is_impossible():
            raise first.impossible()
        for draws, count in self._ensemble.chunks(cells_of(first.lowered)):
            lowered = Lowered(model, draws, fixed=set_states(model, forced))
            known = Observations(model, evidence, forced, lowered)
            for name, own in parts.items():
                own.append(_marginal(known, known.variable(name), count))
        return {name: np.concatenate(own, axis=1) for name, own in parts.items()}

    def to_dict(self) -> dict[str, Any]:
        return self.basis.about

    def to_columns(self) -> dict[str, list[Any]]:
        return self.mixing.to_columns()

    def body(self) -> list[str]:
        return [self.mixing.table()]


def _marginal(known: Observations, variable: int, count: int) -> Floats:
    if (state := known.state(variable)) is None:
        return by_draw(known, [variable], count)
    return np.eye(known.lowered.sizes[variable])[:, [state] * count]


def _label(node: str, state: str, evidence: Evidence | None, do: Evidence | None) -> str:
    given = [assignments(evidence)] if evidence else []
    given += [f"do({assignments(do)})"] if do else []
    return f"P({node}={state}{' | ' * bool(given)}{', '.join(given)})"
