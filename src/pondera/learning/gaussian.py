"""Fitting a conditional linear Gaussian network: by least squares, or by EM if cells are blank."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from math import fsum, inf, nan
from typing import Any

import numpy as np

from pondera.base import progress
from pondera.base.arrays import Floats
from pondera.base.errors import ModelError, listing
from pondera.data.measurements import Measurements
from pondera.inference.continuous.completions import Completions, completed, needed, question_of
from pondera.inference.continuous.conditionals import NoDensity
from pondera.inference.continuous.exact import impossible
from pondera.inference.continuous.linear import NotGaussian, form_of
from pondera.inference.continuous.rows import Rows
from pondera.inference.continuous.scoring import log_densities
from pondera.learning.em import weighted_logs
from pondera.learning.estimates import Estimate, uncertain_model
from pondera.learning.pooling import Home, home_of, with_shared
from pondera.learning.regression import Regressions
from pondera.learning.unknowns import Unknowns
from pondera.model import Model
from pondera.model.names import as_names
from pondera.model.relations import Gate

# Some unknown continuous nodes, their means, and a root of their covariance.
_Clique = tuple[list[Any], Floats, Floats]


def with_lines(model: Model, overwrite: str | Iterable[str] | bool) -> list[str] | bool:
    """Return `overwrite`, with the nodes that are already a line with noise, which lose nothing."""

    def is_line(name: str) -> bool:
        relation = model[name].relation
        try:
            return bool(relation and not relation.parameters and form_of(model, name).line.sd.all())
        except ModelError:
            return False

    lines = [node.name for node in model if node.is_number and is_line(node.name)]
    return overwrite is True or [*as_names(overwrite or ()), *lines]


class HybridFit:
    """Fits the nodes in `names`. `pseudo` gives what is added to the discrete nodes' counts."""

    def __init__(
        self,
        model: Model,
        cases: Measurements,
        names: Sequence[str],
        pseudo: Callable[[Unknowns], Floats],
    ) -> None:
        self._model, self._cases = model, cases
        self._gates = [name for name in names if isinstance(model[name].relation, Gate)]
        self._numbers = [name for name in names if model[name].is_number]
        tables = [name for name in names if model[name].states and name not in self._gates]
        for name in (name for name in tables if model.family(name).numbers):
            cause = "it has a continuous parent, so no table fits it. Give it an expression."
            raise ModelError.at(name, cause)
        self._unknowns = Unknowns(model, tables)
        self._pseudo = self._unknowns.spread(pseudo(self._unknowns))
        self._needed = needed(model, cases)

    def estimate(
        self,
        remarks: Sequence[list[str]],
        uncertain: bool,
        from_model: bool,
        steps: int,
        tolerance: float,
    ) -> Estimate:
        """`remarks` are the hidden nodes, and the notes and cautions on the choice of nodes."""
        cases, total = self._cases, fsum(self._cases.weights)
        if any(cases.blanks(name).any() for name in self._needed):
            tally, trace = self._climb(from_model, steps, tolerance * total)
        else:
            tally, trace = self._tally_of(cases.values), []
        fitted = tally.model(self._pseudo, uncertain=uncertain)
        likelihood = _log_likelihood(fitted, cases)
        converged = not trace or trace[-1] - trace[-2] <= tolerance * total
        hidden, notes, cautions = remarks
        return Estimate(
            fitted,
            likelihood,
            total,
            tally.by_node(),
            {},
            (tuple(trace or [likelihood + self._log_prior(tally)]),),
            converged,
            tuple(hidden),
            (*cases.notes, *notes),
            (*cautions, *self._cautions(converged=converged, uncertain=uncertain)),
        )

    def _cautions(self, *, converged: bool, uncertain: bool) -> Iterator[str]:
        if not converged:
            yield "EM had not converged. Allow more iterations, or a wider tolerance."
        if self._gates:
            yield (
                f"not fitted, as they are gates beside continuous nodes: {listing(self._gates)}. "
                "Name them as 'fixed' to keep them, or give them tables."
            )
        if uncertain and self._numbers:
            yield "only the tables are uncertain: the lines of continuous nodes are plain numbers."

    def _climb(self, from_model: bool, steps: int, margin: float) -> tuple["_Tally", list[float]]:
        trace: list[float] = []
        model, log_prior = self._start(from_model), -inf
        with progress.task("Fitting by EM") as advance:
            while len(trace) < 2 or (len(trace) <= steps and trace[-1] - trace[-2] > margin):
                tally, likelihood = self._expected(model)
                trace += [likelihood + log_prior] * (log_prior > -inf)
                model, log_prior = tally.model(self._pseudo), self._log_prior(tally)
                advance(1)
        return tally, trace

    def _log_prior(self, tally: "_Tally") -> float:
        return weighted_logs(self._pseudo, self._unknowns.normalised(tally.counts + self._pseudo))

    def _start(self, from_model: bool) -> Model:
        """Return the model itself, or one fitted to cases whose blanks are filled at random."""
        cases, random = self._cases, np.random.default_rng(0)
        hidden = [name for name in self._needed if name not in cases.values]
        if hidden or from_model:
            for name in self._model.problems_by_node().keys() & self._needed:
                why = f", as no case gives {listing(hidden)}" * bool(hidden)
                raise ModelError.at(name, f"EM starts at the model's numbers{why}. Give it some.")
            return self._model
        filled = {name: values.copy() for name, values in cases.values.items()}
        for name, values in filled.items():
            is_blank = cases.blanks(name)
            values[is_blank] = random.choice(np.sort(values[~is_blank]), is_blank.sum())
        # With a little of every count, as EM never leaves a zero.
        return self._tally_of(filled).model(self._pseudo + 0.01 * self._unknowns.allowed)

    def _tally_of(self, values: Rows) -> "_Tally":
        tally, weights = _Tally(self._unknowns, self._numbers), self._cases.weights
        tally.count(values, weights)
        for name in (name for name in self._numbers if name in values):
            tally.regress(name, values, None, weights, np.ones(len(weights)))
        return tally

    def _expected(self, model: Model) -> tuple["_Tally", float]:
        tally, likelihood, cases = _Tally(self._unknowns, self._numbers), 0.0, self._cases
        try:
            for at, part in completed(model, cases):
                if part.logs.min() == -inf:
                    case = int(at[part.logs.argmin()])
                    raise impossible(question_of(model, cases, case, ()), f"{cases.named(case)}: ")
                self._add(tally, part, cases.take(at))
                likelihood += fsum(part.logs * cases.weights[at])
        except NotGaussian as error:
            raise error.advising("Fill in the blank cells, or use missing='erase'.") from None
        return tally, likelihood

    def _add(self, tally: "_Tally", part: Completions, cases: Measurements) -> None:
        weights = part.shares * cases.weights[part.case]
        tally.count(part.values, weights)
        for name, clique in _cliques(self._model, part, set(self._numbers) & set(self._needed)):
            is_measured = ~cases.blanks(name)[part.case] | (name not in cases.values)
            tally.regress(name, part.values, clique, weights, part.shares * is_measured)


class _Tally:
    """The counts of the discrete nodes and the regressions of the others, pooled by class."""

    def __init__(self, unknowns: Unknowns, numbers: Sequence[str]) -> None:
        self._unknowns, self._model = unknowns, (model := unknowns.model)
        self.counts = np.zeros(len(unknowns.allowed))
        self._homes = {name: home_of(model, name) for name in numbers}
        self._lines: dict[Home, Regressions] = {
            (of, node): Regressions((model.classes[of] if of else model).family(node))
            for of, node in self._homes.values()
        }
        self._weights = {name: np.zeros(self._lines[h].shape) for name, h in self._homes.items()}

    def count(self, values: Rows, weights: Floats) -> None:
        for block, cells in zip(
            self._unknowns.blocks, self._unknowns.split(self.counts), strict=True
        ):
            if block.name in values:
                np.add.at(cells, tuple(values[axis.name] for axis in block.axes), weights)

    def regress(
        self, name: str, values: Rows, clique: _Clique | None, weights: Floats, rows: Floats
    ) -> None:
        model, count = self._model, len(weights)
        members = [*(model.definition(name) or model[name]).parents, name]
        numbers = [member for member in members if not model[member].states]
        unknown, means, root = clique or ([], np.empty((count, 0)), np.empty((count, 0, 0)))
        cells = [values[n] if n in values else means[:, unknown.index(n)] for n in numbers]
        nothing = np.zeros((count, root.shape[2]))
        roots = [nothing if n in values else root[:, unknown.index(n)] for n in numbers]
        states = [values[member] for member in members if model[member].states]
        lines = self._lines[self._homes[name]]
        self._weights[name] += lines.add(
            states, np.stack(cells, 1), np.stack(roots, 1), weights, rows
        )

    def model(self, pseudo: Floats, *, uncertain: bool = False) -> Model:
        unknowns, counts = self._unknowns, self.counts + pseudo
        if uncertain:
            tables = uncertain_model(unknowns, counts)
        else:
            tables = unknowns.model_with(unknowns.tables(unknowns.normalised(counts)))
        return with_shared(tables, {home: r.relation() for home, r in self._lines.items()}, ())

    def by_node(self) -> dict[str, Floats]:
        names = (block.name for block in self._unknowns.blocks)
        return dict(zip(names, self._unknowns.split(self.counts), strict=True)) | self._weights


def _cliques(
    model: Model, part: Completions, names: Collection[str]
) -> Iterator[tuple[str, _Clique | None]]:
    """Yield each node with a clique that holds the unknown members of its family, if it has any."""
    left = {name: {*model[name].parents, name} - part.values.keys() for name in sorted(names)}
    yield from ((name, None) for name, unknown in left.items() if not unknown)
    left = {name: unknown for name, unknown in left.items() if unknown}
    for clique in part.gaussian.cliques() if part.gaussian and left else ():
        head = clique[0][0]
        for name in (head, *model.children(head)) if isinstance(head, str) else ():
            if name in left and left[name].issubset(clique[0]):
                del left[name]
                yield name, clique
    for name in left:
        raise ModelError.at(name, "too many of its parents have blanks. Use missing='erase'.")


def _log_likelihood(model: Model, cases: Measurements) -> float:
    """Return NaN where a node that was kept has no density, which does not hinder the fit."""
    try:
        return fsum(log_densities(model, cases) * cases.weights)
    except (NoDensity, NotGaussian):
        return nan
