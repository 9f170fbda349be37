"""A model's probabilities from cases: by counting, or by EM where something is unobserved."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Unpack

import numpy as np

from pondera.base import progress
from pondera.base.arrays import Floats
from pondera.base.errors import ModelError, PonderaError, PonderaWarning, listing, remedy
from pondera.data.dataset import Dataset
from pondera.data.measurements import measurements
from pondera.data.preparation import Reading
from pondera.learning.counting import table_counts
from pondera.learning.em import Climb, Run, weighted_logs
from pondera.learning.estimates import Estimate, uncertain_model
from pondera.learning.matching import matched
from pondera.learning.pooling import tabulated_gates, with_copies
from pondera.learning.starts import Starts, from_model
from pondera.learning.statements import cautions_on_statements
from pondera.learning.unknowns import Unknowns, is_plain
from pondera.lowering.hybrid import is_hybrid
from pondera.model import Model, Role
from pondera.model.graph import reachable
from pondera.model.names import as_names, finite_number, whole_number

Names = str | Iterable[str]
Start = Literal["auto", "model"]


class FitOptions(Reading, total=False):
    """How to fit. See `estimate`."""

    prior: float
    experience: float | Mapping[str, float]
    fixed: Names
    overwrite: Names | bool
    uncertain: bool
    start: Start
    restarts: int | None
    seed: int
    tolerance: float
    max_iterations: int


def fit(model: Model, cases: Any, **options: Unpack[FitOptions]) -> Model:
    """Return a new model whose probabilities are fitted to a frame or a file of cases.

    It takes the options of `estimate`. It warns if EM stopped before it
    converged, and of nodes that it left alone so as to keep their form or their parameters.

    >>> import pondera, polars
    >>> model = pondera.Model()
    >>> model.add_chance("Coin", ["heads", "tails"])
    >>> fit(model, polars.DataFrame({"Coin": ["heads"] * 3})).column("Coin")  # 3.5 and 0.5 of 4
    {'heads': 0.875, 'tails': 0.125}
    """
    result = estimate(model, cases, **options)
    for caution in result.cautions:
        warnings.warn(caution, PonderaWarning, stacklevel=2)
    return result.model


def estimate(
    model: Model,
    cases: Any,
    *,
    prior: float = 0.5,
    experience: float | Mapping[str, float] = 0.0,
    fixed: Names = (),
    overwrite: Names | bool = (),
    uncertain: bool = False,
    start: Start = "auto",
    restarts: int | None = None,
    seed: int = 0,
    tolerance: float = 1e-8,
    max_iterations: int = 1000,
    **reading: Unpack[Reading],
) -> Estimate:
    """Fit a model's probabilities, and return it with the likelihood, counts and trace.

    `prior` is added to the count of every cell, and 0 gives maximum likelihood. `experience`
    adds the model's present numbers, as that many cases for each configuration of the parents.
    `fixed` nodes keep their numbers. So do trees, deltas, expressions and nodes that use
    parameters, unless they are named in `overwrite`, or that is True. With `uncertain`, each
    distribution becomes a Dirichlet parameter for `psa`. The instances of a class pool their
    counts in its tables, so to name the node of one is to name that of all.

    Blanks, nodes without a column and noisy gates call for EM, which takes values to be missing
    at random. It begins at the model's numbers if `start` is "model". `restarts` are further
    random starts: by default 4 if no numbers say what a hidden node's states mean, and otherwise
    none. It stops when a step gains no more than `tolerance` for each case.
    A continuous node gets a line and a spread for each configuration of its discrete parents.
    The cases are read as `prepare` does, with its `weights`, `missing`, `ignore`, `na` and `sheet`.
    """
    if start not in ("auto", "model"):
        raise PonderaError(f"there is no start {start!r}. {remedy(start, ['auto', 'model'])}")
    seed, tolerance = whole_number(seed, "the seed", 0), _amount(tolerance, "the tolerance")
    steps = whole_number(max_iterations, "the most iterations", 1)
    restarts = None if restarts is None else whole_number(restarts, "the number of restarts", 0)
    if isinstance(model, Model) and is_hybrid(model):
        from pondera.learning.gaussian import HybridFit, with_lines

        given = measurements(model, cases, **reading)
        names, *remarks = _choose(model, given.values, fixed, with_lines(model, overwrite))
        job = HybridFit(
            model, given, names, partial(_pseudo_counts, prior=prior, experience=experience)
        )
        found = job.estimate(remarks, uncertain, start == "model", steps, tolerance)
        doubts = cautions_on_statements(found.model, names)
        return replace(found, cautions=(*found.cautions, *doubts))
    data = matched(model, cases, **reading)
    is_whole = data.codes.min() >= 0
    is_seen = [True] * len(data.codes) if is_whole else (data.codes.max(axis=1) >= 0).tolist()
    seen = {name for name, has_value in zip(data.domains, is_seen, strict=True) if has_value}
    names, hidden, notes, cautions = _choose(model, seen, fixed, overwrite)
    unknowns = Unknowns(model, names)
    pseudo = unknowns.spread(_pseudo_counts(unknowns, prior, experience))
    members = {axis.name for block in unknowns.blocks for axis in block.axes}
    has_others = len(names) < sum(node.role is Role.CHANCE for node in model)
    if is_whole and members <= seen and not unknowns.gates and not has_others:
        runs = [_counted(unknowns, data, pseudo)]
    else:
        climb, starts = Climb(unknowns, data, pseudo), Starts(unknowns, data, seen, seed)
        usual = starts.usual_restarts if start == "auto" else 0
        runs = []
        with progress.task("Fitting by EM") as advance:
            for at in range(1 + (usual if restarts is None else restarts)):
                first = starts.numbers(at) if at or start == "auto" else from_model(unknowns)
                runs.append(climb.run(first, steps, tolerance, lambda: advance(1)))
        runs = _best_first(runs, max(tolerance, 1e-12) * climb.total)
    best = runs[0]
    if not best.converged:
        cautions.append(
            f"EM had not converged after {steps:,} step{'s' * (steps > 1)}, and the last gained "
            f"{best.trace[-1] - best.trace[-2]:.2g}. Allow more iterations, or a wider tolerance."
        )
    if uncertain:
        fitted = uncertain_model(unknowns, best.counts + pseudo)
    else:
        fitted = unknowns.model_with(unknowns.tables(best.numbers))
    return Estimate(
        fitted,
        best.log_likelihood,
        data.total,
        *_by_node(unknowns, best.counts),
        tuple(tuple(run.trace) for run in runs),
        best.converged,
        tuple(hidden),
        (*data.notes, *notes),
        (*cautions, *cautions_on_statements(fitted, names)),
    )


def _choose(
    model: Model, seen: Collection[str], fixed: Names, overwrite: Names | bool
) -> tuple[list[str], list[str], list[str], list[str]]:
    """Return the nodes to fit and those that are hidden, with notes and cautions."""
    chance = [node.name for node in model if node.role is Role.CHANCE]
    kept = with_copies(model, [model[name].name for name in as_names(fixed)])
    if isinstance(overwrite, bool):
        overwrite = chance * overwrite
    merged = tabulated_gates(model, chance) - kept
    kept |= merged
    replaced = with_copies(model, [model[name].name for name in as_names(overwrite)]) - kept
    formed = [name for name in chance if name not in kept and not is_plain(model[name])]
    guarded = [name for name in formed if name not in replaced]
    unseen = [name for name in chance if name not in seen]
    # A decision is conditioned on, unless its policy has to stand in for its column.
    links = {
        n.name: n.parents
        for n in model
        if n.role is Role.CHANCE or (n.is_imposed and n.name not in seen)
    }
    reached = reachable(seen if unseen else (), lambda name: links.get(name, ()))
    hidden, silent = [n for n in unseen if n in reached], [n for n in unseen if n not in reached]
    kept.update(guarded, set(silent).difference(model.problems_by_node() if silent else ()))
    informed = with_copies(model, set(chance).difference(kept, silent))
    silent = [name for name in silent if name not in informed]  # by another instance
    remarks = {
        "hidden, as no case gives them: {}.": hidden,
        "no case gives these or anything below them, so they keep their numbers, or are uniform "
        "if they had none: {}.": silent,
        "the form or the parameters of these were overwritten: {}.": [
            name for name in formed if name not in kept
        ],
    }
    notes = [remark.format(listing(names)) for remark, names in remarks.items() if names]
    cautions = [
        "not fitted, as new numbers would undo a tree, a delta, an expression, a potential or a "
        f"parameter: {listing(guarded)}. Name them as 'overwrite' to fit them, or as 'fixed' to "
        "keep them."
    ] * bool(guarded)
    cautions += [
        "not fitted, as an instance binds one node to two causes of their gate: "
        f"{listing(sorted(merged))}. Make it a table in the class."
    ] * bool(merged)
    names = [name for name in chance if name not in kept]
    if not names:
        advice = cautions[0] if cautions else "each chance node is fixed, or has no cases."
        raise PonderaError(f"there is nothing to fit; {advice}")
    return names, hidden, notes, cautions


def _pseudo_counts(
    unknowns: Unknowns, prior: float, experience: float | Mapping[str, float]
) -> Floats:
    pseudo = _amount(prior, "the prior") * unknowns.allowed
    if isinstance(experience, Mapping):
        amounts = {
            unknowns.model[name].name: _amount(amount, f"the experience of {name!r}")
            for name, amount in experience.items()
        }
    elif amount := _amount(experience, "the experience"):
        amounts = {block.name: amount for block in unknowns.blocks}
    else:
        return pseudo
    for block, cells in zip(unknowns.blocks, unknowns.split(pseudo), strict=True):
        if amounts.get(block.name):
            if (present := block.present()) is None:
                cause = "it lacks numbers, so it has no experience. Give experience node by node."
                raise ModelError.at(block.name, cause)
            cells += amounts[block.name] * present
    return pseudo


def _amount(value: object, what: str) -> float:
    if (number := finite_number(value, what)) < 0:
        raise PonderaError(f"{what} must be 0 or more, not {number:g}.")
    return number


def _counted(unknowns: Unknowns, data: Dataset, pseudo: Floats) -> Run:
    if data.weights is not None:  # so that no sum depends on the order of the rows
        data = data.take(data.weights.argsort())
    tables = [table_counts(data, [axis.name for axis in b.axes]) for b in unknowns.blocks]
    counts = np.concatenate(tables, axis=None)
    numbers = unknowns.normalised(counts + pseudo)
    likelihood = weighted_logs(counts, numbers)
    return Run(numbers, counts, likelihood, [likelihood + weighted_logs(pseudo, numbers)], True)


def _best_first(runs: list[Run], margin: float) -> list[Run]:
    """Prefer an earlier start unless a later one is clearly better, as mirror images tie."""
    top = max(run.trace[-1] for run in runs)
    best = next(at for at, run in enumerate(runs) if run.trace[-1] >= top - 100 * margin)
    return [runs[best], *runs[:best], *runs[best + 1 :]]


def _by_node(
    unknowns: Unknowns, counts: Floats
) -> tuple[dict[str, Floats], dict[str, dict[str, Floats]]]:
    tables: dict[str, Floats] = {}
    gates: dict[str, dict[str, Floats]] = {name: {} for name in unknowns.gates}
    for block, cells in zip(unknowns.blocks, unknowns.split(counts), strict=True):
        if block.name in gates:
            gates[block.name][block.axes[0].name if block.axes[1:] else ""] = cells
        else:
            tables[block.name] = cells
    return tables, gates
