"""Exact answers in conditional linear Gaussian networks.

Unknown continuous nodes fall into components that only discrete and known nodes join. Given its
discrete parents, its boundary, a component is Gaussian. Its findings weigh the boundary's
configurations, the discrete engine gives their posterior, and that mixes the Gaussians.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, partial
from math import prod

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import ImpossibleEvidence, TooLarge, assignments, listing
from pondera.inference.approximate.methods import INSTEAD_OF_EXACT
from pondera.inference.continuous.boundaries import (
    MOST_CONFIGURATIONS,
    Message,
    informed,
    posteriors,
)
from pondera.inference.continuous.density import Density, Mixture
from pondera.inference.continuous.elimination import Conditioned
from pondera.inference.continuous.linear import Line, form_of, require_no_numbers
from pondera.inference.continuous.question import Question
from pondera.inference.continuous.result import HybridPosterior, marginal_of, with_certain
from pondera.inference.marginal import Marginal
from pondera.lowering.observations import Observations
from pondera.model.graph import reachable

_LIGHT = 2**16  # configurations times nodes, for which a component is not worth taking apart
_MOST_FINDINGS_TRIED = 24


def exact_posterior(question: Question) -> HybridPosterior:
    try:
        exact = Exact(question)
        return HybridPosterior(question, exact.marginals(), exact.discrete.log_evidence)
    except ImpossibleEvidence:
        raise impossible(question) from None
    except TooLarge as error:
        advice = "" if INSTEAD_OF_EXACT in str(error) else f" {INSTEAD_OF_EXACT}"
        raise TooLarge(f"{error}{advice}", error.needed) from None


class Exact:
    """A question's continuous components, and its discrete part once they have had their say."""

    def __init__(self, question: Question) -> None:
        self.question, model = question, question.model
        nodes = [model[name] for name in question.order if name not in question.do]
        for node in (node for node in nodes if node.states):
            require_no_numbers(model, node)
        self.forms = {node.name: form_of(model, node.name) for node in nodes if node.is_number}
        self.rank = {name: at for at, name in enumerate(self.forms)}
        informing = question.above(question.evidence)
        self.measured = [Component(self, c) for c in self._parts(informing & self.forms.keys())]

    @cached_property
    def discrete(self) -> Observations:
        return informed(self.question.known, [part.message() for part in self.measured])

    def marginals(self) -> dict[str, Marginal | Density]:
        question, parts = self.question, list(self._covering())
        known, model = question.known, question.model
        unknown = (n for n in question.targets if model[n].states and question.state(n) is None)
        alone = {name: (known.variable(name),) for name in unknown}
        chances = posteriors(
            self.discrete, [*alone.values(), *(part.boundary for part, _ in parts)]
        )
        found: dict[str, Marginal | Density] = {
            name: marginal_of(model[name], chances[boundary]) for name, boundary in alone.items()
        }
        for part, wanted in parts:
            for name, means, sds in part.solved().moments():
                if name in wanted:
                    found[name] = Mixture(model[name], chances[part.boundary], means, sds)
        return with_certain(question, found)

    def _covering(self) -> Iterator[tuple["Component", set[str]]]:
        """Yield components with the targets that each answers.

        Unobserved descendants widen a boundary, so where that is dear each is taken on its own.
        """
        wanted = {name for name in self.question.targets if name in self.forms}
        wanted -= self.question.numbers.keys()
        home = {name: part for part in self.measured for name in part.names}
        for names in self._parts(self.forms):
            left = wanted.intersection(names)
            count = self.size(self.boundary(names))
            if left and (count == 1 or count * len(names) <= _LIGHT):
                yield Component(self, names), left
                continue
            for name in (n for n in reversed(names) if n in left):
                above = {name, *reachable([name], self._unknown_parents)}
                above.update(*(part.names for part in {home[n] for n in above if n in home}))
                yield Component(self, sorted(above, key=self.rank.__getitem__)), left & above
                left -= above

    def _unknown_parents(self, name: str) -> list[str]:
        return [p for p in self.forms[name].line.slopes if p not in self.question.numbers]

    def _parts(self, names: Collection[str]) -> Iterator[list[str]]:
        links, seen = defaultdict[str, list[str]](list), set[str]()
        for name in names:
            for parent in self._unknown_parents(name):
                links[name].append(parent)
                links[parent].append(name)
        for name in (n for n in self.forms if n in names and n not in seen):
            seen |= (part := {name, *reachable([name], links.__getitem__)})
            yield sorted(part, key=self.rank.__getitem__)

    def boundary(self, names: Iterable[str]) -> tuple[int, ...]:
        known = self.question.known
        switches = {known.variable(s) for name in names for s in self.forms[name].switches}
        return tuple(
            sorted(v for v in switches if known.state(v) is None and known.lowered.sizes[v] > 1)
        )

    def size(self, boundary: Iterable[int]) -> int:
        return prod(self.question.known.lowered.sizes[variable] for variable in boundary)


class Component:
    """Continuous nodes, parents first, that are jointly Gaussian given their `boundary`."""

    def __init__(self, exact: Exact, names: list[str]) -> None:
        self.names, self.boundary = names, exact.boundary(names)
        self._exact, self._known = exact, exact.question.known
        self._shape = [self._known.lowered.sizes[variable] for variable in self.boundary]
        if (count := prod(self._shape)) > MOST_CONFIGURATIONS:
            raise TooLarge(
                f"the exact answer for {names[-1]!r} depends on {len(self._shape):,} unknown "
                f"discrete nodes at once, and would mix over {MOST_CONFIGURATIONS:,} normals.",
                float(min(16 * count * len(names), 1e300)),
            )

    def solved(self) -> Conditioned:
        lines = {name: self._line(name) for name in self.names}
        return Conditioned(lines, self._exact.question.numbers)

    def message(self) -> Message:
        solved, shape = self.solved(), self._shape
        return Message(self.boundary, solved.logs.reshape(shape), solved.atoms.reshape(shape))

    def _line(self, name: str) -> Line:
        switches, line = self._exact.forms[name]
        grid = dict(zip(self.boundary, np.indices(self._shape, sparse=True), strict=True))
        at = tuple(grid.get(v, self._known.values[v]) for v in map(self._known.variable, switches))
        return line.mapped(partial(self._spread, at))

    def _spread(self, at: tuple[object, ...], cells: Floats) -> Floats:
        spread = np.empty(self._shape)
        spread[...] = cells[at]  # type: ignore[index]
        return spread.ravel()


def impossible(question: Question, place: str = "") -> ImpossibleEvidence:
    """Return the error for a question's findings. Of a few, it names only those that conflict."""
    conflict = dict(question.evidence)
    for name in question.evidence if len(conflict) <= _MOST_FINDINGS_TRIED else ():
        rest = {other: finding for other, finding in conflict.items() if other != name}
        conflict = rest if _conflicts(Question(question.model, rest, (), question.do)) else conflict
    shown = assignments(conflict) if len(conflict) <= _MOST_FINDINGS_TRIED else listing(conflict)
    subject = f"findings {shown} together have" if len(conflict) > 1 else f"finding {shown} has"
    setting = f" once {assignments(question.do)} is set" if question.do else ""
    advice = "Remove or change one, or give a node that is a plain formula some spread."
    return ImpossibleEvidence(f"{place}the {subject} probability zero{setting}. {advice}", conflict)


def _conflicts(question: Question) -> bool:
    try:
        return Exact(question).discrete.is_impossible()
    except (ImpossibleEvidence, TooLarge) as error:
        return isinstance(error, ImpossibleEvidence)
