"""The sections that run the analyses which suit a model."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from pondera.base import text
from pondera.base.errors import TooLarge
from pondera.base.result import Result
from pondera.decisions.solve import solve
from pondera.decisions.tracking import track
from pondera.economics.cea import cea
from pondera.economics.psa import psa
from pondera.economics.sensitivity import tornado
from pondera.economics.simulation import Simulation
from pondera.inference.continuous.linear import NotGaussian
from pondera.inference.marginal import Marginal
from pondera.inference.posterior import Posterior, infer
from pondera.model import Evidence, Kind
from pondera.model.blanks import left_to_draw
from pondera.signs.worlds import qualitative
from pondera.views import html
from pondera.views.reporting.cohort import cohort
from pondera.views.reporting.pieces import chart, charted, subheading, table
from pondera.views.reporting.request import Request

Section = Callable[[Request], Iterator[str]]

_MOST_ACROSS = 5  # strategies
_MOST_NODES_IN_TREE = 10
_HAVE_TREES = (Kind.INFLUENCE_DIAGRAM, Kind.DAN)


def suited_to(request: Request) -> dict[str, Section]:
    """Return the sections of results, by their titles."""
    model = request.model
    if not request.is_finished:
        return {"Results": _unfinished}
    if left_to_draw(model):
        return {"Results": _qualitative}
    if model.is_network:
        stored = {
            f"Stored case: {name}": partial(_case, case, model.interventions.get(name))
            for name, case in model.cases.items()
        }
        return {"Results": partial(_case, request.options.get("evidence"), None), **stored}
    if request.is_tracked:
        return {"Results": _tracked}
    return {
        "Results": _compared if model.criteria else _solved,
        **({"The cohort": cohort} if model.kind is Kind.MID else {}),
        "One parameter at a time": _tornado,
        "Probabilistic sensitivity": _simulated,
    }


def _unfinished(request: Request) -> Iterator[str]:
    yield html.line("The model is unfinished, so it has no results. See the checks.")


def _qualitative(request: Request) -> Iterator[str]:
    worlds = qualitative(request.model, request.draws, seed=request.seed)
    evidence = request.options.get("evidence")
    if request.model.is_network:
        yield from charted(worlds.distributions(None, evidence))
    else:
        yield from charted(worlds.best(evidence, wtp=request.wtp))


def _case(evidence: Evidence | None, do: Evidence | None, request: Request) -> Iterator[str]:
    found = _answer(partial(infer, request.model, evidence, do=do), request)
    if isinstance(found, Posterior) and found.is_exact and len(found) > html.MOST_PANELS:
        marginals = {name: one for name, one in found.items() if isinstance(one, Marginal)}
        if len(marginals) == len(found):  # a notebook's panels would leave most of them out
            yield from map(html.aside, found.summary())
            yield table(["node", "probabilities"], ([n, _in_line(m)] for n, m in marginals.items()))
            return
    yield found._repr_html_()


def _in_line(marginal: Marginal) -> str:
    return "; ".join(f"{state}: {text.probability(p)}" for state, p in marginal.items() if p)


def _tracked(request: Request) -> Iterator[str]:
    evidence, policies = request.options.get("evidence"), request.options.get("policies")
    yield from charted(_answer(partial(track, request.model, evidence, policies=policies), request))


def _answer(query: Callable[..., Result], request: Request) -> Result:
    """Return the exact answer, or else a sampled one, which says that it is."""
    try:
        return query()
    except (NotGaussian, TooLarge):
        return query(method="importance", seed=request.seed)


def _solved(request: Request) -> Iterator[str]:
    best = solve(request.given, **request.options)
    yield best._repr_html_()
    if len(request.model) <= _MOST_NODES_IN_TREE and request.model.kind in _HAVE_TREES:
        with suppress(TooLarge):
            yield subheading("The decision tree") + best.tree(fold=True)._repr_html_()


def _compared(request: Request) -> Iterator[str]:
    result = cea(request.given, wtp=request.wtp, **request.options)
    yield from charted(result)
    if request.wtp is not None and result.basis.legend():  # some depend on what is observed
        yield subheading(f"What to do, at a willingness to pay of {text.amount(request.wtp)}")
        yield result.best(request.wtp)._repr_html_()
    yield subheading("What each utility adds, after its weights and discounts")
    head, *rows = (
        [html.indented([name]), *map(html.figure, figures)]
        for name, *figures in result.breakdown().rows()
    )
    for start in range(1, len(head), _MOST_ACROSS):
        across = slice(start, start + _MOST_ACROSS)
        yield html.table(([row[0], *row[across]] for row in rows), [head[0], *head[across]])


def _tornado(request: Request) -> Iterator[str]:
    if not any(p.distribution or p.range for p in request.model.parameters.values()):
        return
    if request.model.criteria and request.wtp is None:
        yield html.aside("Give a willingness to pay, to rank the parameters by net benefit.")
    else:
        yield from charted(tornado(request.given, wtp=request.wtp, **request.options))


def _simulated(request: Request) -> Iterator[str]:
    if not request.has_draws:
        return
    simulation = psa(request.given, request.draws, seed=request.seed, **request.options)
    yield simulation.estimates()._repr_html_()
    if not request.model.criteria:
        yield chart(simulation, "intervals")
        return
    yield chart(simulation, "plane")
    if simulation.names[1:]:
        yield from _contest(simulation, request.wtp)


def _contest(simulation: Simulation, wtp: float | None) -> Iterator[str]:
    for kind, analysis in ("acceptability", simulation.acceptability), ("evpi", simulation.evpi):
        yield chart(simulation, kind)
        if wtp is not None:
            yield analysis(wtp)._repr_html_()
