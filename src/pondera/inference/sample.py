"""Cases drawn at random from a model."""

import numpy as np
import polars as pl

from pondera.base import memory
from pondera.base.errors import PonderaError, assignments
from pondera.data.dataset import states_named
from pondera.engine.sampling import Sampler
from pondera.inference.continuous.question import Question
from pondera.lowering.hybrid import is_hybrid
from pondera.lowering.network import Lowered, lowered, lowered_for
from pondera.lowering.observations import Observations
from pondera.lowering.standing import in_force, unconditioned
from pondera.model import Evidence, Kind, Model
from pondera.model.findings import as_evidence
from pondera.model.names import whole_number

_BATCH = 50_000
_RAREST = 1e-4  # share of the cases that agree with the standing findings


def sample(
    model: Model, n: int, *, seed: int | None = None, do: Evidence | None = None
) -> pl.DataFrame:
    """Return `n` independent cases: for each node a column of state names, or of numbers.

    One seed always gives the same cases. `do` sets nodes by intervention.

    >>> import pondera
    >>> pondera.sample(pondera.example("disease-test"), 1000, seed=1).shape
    (1000, 2)
    """
    is_continuous, model = is_hybrid(model), model.snapshot()
    rows = whole_number(n, "the number of cases", 0)
    seed = None if seed is None else whole_number(seed, "the seed", 0)
    if model.standing:
        return _agreeing(model, rows, seed, as_evidence(do, "do"))
    if is_continuous:
        return _with_numbers(Question(model, do=do), rows, seed)
    factors = lowered_for(model, as_evidence(do, "do"), may_weigh=False)
    known = Observations(model, None, do, factors)
    known.require_decided(None)
    is_usual = model.kind is not Kind.CHAIN_GRAPH or not do
    sampler, kinds = model.derived(_usual_parts) if is_usual else _parts(factors)
    size = 2 * rows * len(known.roles) * sampler.code_type.itemsize
    memory.require(size, f"a sample of {rows:,} cases", "Draw fewer at a time.")
    fixed = {known.variable(name): int(known.values[known.variable(name)]) for name in known.do}
    codes = sampler.draw(rows, seed, fixed)
    frame = pl.DataFrame(dict(zip(kinds, codes, strict=False)))  # auxiliaries are left out
    return frame.select(pl.nth(at).cat.to(kind) for at, kind in enumerate(kinds.values()))


def _agreeing(model: Model, rows: int, seed: int | None, do: Evidence) -> pl.DataFrame:
    """Draw cases, and discard those that contradict the model's standing findings."""
    findings, plain = in_force(model, {}, do), unconditioned(model)
    if not findings:
        return sample(plain, rows, seed=seed, do=do)
    memory.require(16 * rows * len(model), f"a sample of {rows:,} cases", "Draw fewer at a time.")
    agrees = [pl.nth(list(plain.nodes).index(name)) == state for name, state in findings.items()]
    seeds, parts, count = np.random.default_rng(seed), list[pl.DataFrame](), 0
    while not parts or count < rows:
        if count < _RAREST * _BATCH * (len(parts) - 1):
            raise PonderaError(
                f"fewer than 1 case in {1 / _RAREST:,.0f} has {assignments(findings)}, which holds "
                "in every query. Use infer, or remove that from the stored case."
            )
        parts.append(sample(plain, _BATCH, seed=int(seeds.integers(2**62)), do=do).filter(agrees))
        count += len(parts[-1])
    return pl.concat(parts).head(rows)


def _with_numbers(question: Question, rows: int, seed: int | None) -> pl.DataFrame:
    from pondera.inference.continuous import sampler

    values = sampler.Sampler(question, seed).draw(rows).values
    nodes = (question.model[name] for name in question.targets)
    return pl.DataFrame(
        [
            states_named(n.name, n.states, values[n.name])
            if n.states
            else pl.Series(n.name, values[n.name])
            for n in nodes
        ]
    )


def _usual_parts(model: Model) -> tuple[Sampler, dict[str, pl.Enum]]:
    return _parts(lowered(model))


def _parts(factors: Lowered) -> tuple[Sampler, dict[str, pl.Enum]]:
    """Return a sampler, and the type of each column."""
    kinds = {node.name: pl.Enum(node.states) for node in factors.nodes}
    return Sampler(factors.sizes, list(factors.own.values())), kinds
