"""The posterior distribution of each node."""

from collections.abc import Iterable, Iterator, Mapping
from math import isfinite
from typing import Any, NoReturn

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.errors import TooLarge, UnknownName, listing
from pondera.engine.codes import EVALUATE_SEPARATED, OBSERVED, TARGET, VERIFY_SEPARATED
from pondera.engine.planner import Query
from pondera.inference.answer import Answer
from pondera.inference.approximate import methods
from pondera.inference.marginal import Marginal
from pondera.inference.wording import heading, rows_of
from pondera.lowering.hybrid import for_every_query, is_hybrid
from pondera.lowering.observations import Observations, require_model
from pondera.model import Evidence, Model, Role
from pondera.model.names import as_names

# Maps each role to itself plus TARGET, unless the variable is observed.
_ALL_TARGETS = bytes(role if role & OBSERVED else role | TARGET for role in range(256))


def infer(
    model: Model,
    evidence: Evidence | None = None,
    *,
    targets: str | Iterable[str] | None = None,
    do: Evidence | None = None,
    method: str = "exact",
    samples: int | None = None,
    seed: int | None = None,
) -> "Posterior":
    """Return the probability of each state of each node, or only of `targets`.

    A finding is a state, a number for a node with intervals, or a likelihood: for every state,
    how probable the observation would be. `do` sets nodes by intervention, which tells nothing
    of their causes. Raises `ImpossibleEvidence` if the findings have probability zero.

    The answer is exact unless `method` says otherwise. "weighting" and "importance" draw `samples`
    (100,000) from a `seed`, and give standard errors; the second copes with unlikely findings.
    "loopy" passes messages, and "discretise" makes bins for continuous nodes.

    >>> import pondera
    >>> post = pondera.infer(pondera.example("disease-test"), {"Test": "positive"})
    >>> round(post["Disease"]["present"], 4), round(post.evidence_probability, 4)
    (0.6198, 0.0968)
    """
    if method != "exact" or samples is not None or seed is not None:
        samples, seed = methods.checked(method, samples, seed)
    model = require_model(model).snapshot()  # first, as another thread may be editing it
    factors = model.derived(for_every_query)
    if factors is None and is_hybrid(model):
        from pondera.inference.continuous import infer_continuous

        return infer_continuous(
            model, evidence, targets=targets, do=do, method=method, samples=samples, seed=seed
        )
    known = Observations(model, evidence, do, factors)
    if method != "exact" and method != "discretise":
        from pondera.inference.approximate.discrete import by_messages, by_sampling

        wanted = wanted_variables(known, targets)
        if samples is None or seed is None:
            return by_messages(known, wanted)
        return by_sampling(known, wanted, method, samples, seed)
    try:
        return Posterior(known, *marginals(known, targets))
    except TooLarge as error:
        raise TooLarge(f"{error} {methods.INSTEAD_OF_EXACT}", error.needed) from None


def wanted_variables(known: Observations, targets: str | Iterable[str] | None) -> Mapping[str, int]:
    """Return the variables asked for, if they depend on no open decision."""
    wanted = None if targets is None else {name: known.variable(name) for name in as_names(targets)}
    known.require_decided(wanted)
    return known.lowered.variables if wanted is None else wanted


def marginals(
    known: Observations, targets: str | Iterable[str] | None
) -> tuple[Mapping[str, int], Floats, float | None]:
    """Return the variables asked for, all states' probabilities, and the log evidence if known."""
    lowered = known.lowered
    if targets is None:
        known.require_decided(None)
        count = len(lowered.nodes)
        roles = bytes(known.roles[:count].translate(_ALL_TARGETS) + known.roles[count:])
        return lowered.variables, *known.ask(Query(roles, EVALUATE_SEPARATED), lowered.all_states)
    wanted = wanted_variables(known, targets)
    query = Query(known.with_role(TARGET, wanted.values()), VERIFY_SEPARATED)
    return wanted, known.ask(query, lowered.all_states)[0], None


def with_moments(plain: dict[str, Any], numeric: Mapping[str, Any]) -> dict[str, Any]:
    """Add each numeric node's mean and standard deviation to a result as plain data."""
    moments = {name: finite({"mean": m.mean, "sd": m.sd}) for name, m in numeric.items()}
    return plain | {"moments": moments} if moments else plain


def finite(figures: Mapping[str, float]) -> dict[str, float | None]:
    return {name: figure if isfinite(figure) else None for name, figure in figures.items()}


class Posterior(Answer, Mapping[str, Marginal]):
    """Probabilities by node and state: `post["lung"]["yes"]`."""

    __slots__ = ("_cells", "_variables")

    def __init__(
        self,
        observations: Observations,
        variables: Mapping[str, int],
        cells: Floats,
        log_evidence: float | None,
    ) -> None:
        self._observations, self._log_evidence = observations, log_evidence
        self._variables, self._cells = variables, cells.tolist()

    def __getitem__(self, name: str) -> Marginal:
        known = self._observations
        try:
            variable = self._variables[name]
        except (KeyError, TypeError):
            self._refuse(name)
        node, addresses = known.lowered.addresses[variable]
        marginal, cells = Marginal(), self._cells
        if known.roles[variable] & OBSERVED:
            for state, _ in addresses:
                marginal[state] = 0.0
            marginal[addresses[known.values.item(variable)][0]] = 1.0
        else:
            for state, address in addresses:  # which is twice as quick as zip
                marginal[state] = cells[address]
        marginal.node = node
        return marginal

    def __contains__(self, name: object) -> bool:
        return name in self._variables

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)

    def to_dict(self) -> dict[str, Any]:
        marginals = dict(self.items())
        plain = {**self._conditions(), "posteriors": {n: dict(m) for n, m in marginals.items()}}
        return with_moments(plain, {n: m for n, m in marginals.items() if m.is_numeric})

    def to_columns(self) -> dict[str, list[Any]]:
        marginals = self.items()
        return {
            "node": [name for name, marginal in marginals for _ in marginal],
            "state": [state for _, marginal in marginals for state in marginal],
            "probability": [p for _, marginal in marginals for p in marginal.values()],
        }

    def __str__(self) -> str:
        evidence, do, rows = self.evidence, self.do, []
        for name in self:
            head = heading(self.model[name], evidence, do)
            rows += [["" if at else head, *row] for at, row in enumerate(self._printed(name))]
        return self._below_summary(text.columns(rows, "<<><"))

    def _printed(self, name: str) -> list[list[str]]:
        return rows_of(self[name])

    def _refuse(self, name: str) -> NoReturn:
        if self.model[name].role is not Role.UTILITY:
            raise UnknownName(
                f"node {name!r} is not among the targets, {listing(self)}. Add it to them."
            )
        raise UnknownName(f"node {self.model[name].name!r} is a utility, which has no posterior.")
