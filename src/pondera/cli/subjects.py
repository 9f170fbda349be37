"""What the options of `draw` ask to see."""

from collections.abc import Sequence
from typing import Unpack

import pondera
from pondera.base.errors import PonderaError
from pondera.cli.arguments import evidence_of, refuse_together, states_of
from pondera.cli.settings import Settings, open_problem
from pondera.views.drawing import Subject

_FOR_SOLVING = ("policies", "exact", "horizon", "counting", "discount", "exclude")


def subject_of(
    source: str,
    *,
    bars: bool,
    strategy: bool,
    states: bool,
    under: str | None,
    cycle: int | None,
    tree: bool,
    fold: bool,
    depth: int | None,
    do: Sequence[str],
    wtp: float | None,
    then: Sequence[str],
    **settings: Unpack[Settings],
) -> Subject:
    tree = tree or fold or depth is not None
    refuse_together(strategy=strategy, tree=tree, then=then)
    refuse_together(strategy=strategy, tree=tree, bars=bars)
    model, terms = open_problem(source, settings)
    if states or under is not None or cycle is not None:
        refuse_together(states=True, strategy=strategy, tree=tree, bars=bars)
        refuse_together(states=True, then=then, do=do, wtp=wtp is not None)
        return pondera.transitions(model, strategy=under or 0, cycle=cycle, **terms)
    has_settings = wtp is not None or any(terms[name] not in (None, {}) for name in _FOR_SOLVING)
    must_solve = strategy or tree or then or has_settings
    has_numbers = bars or terms["evidence"] is not None or terms["parameters"]
    if must_solve and do:
        raise PonderaError("--do cannot be used when the model is solved. Use --policy.")
    if not must_solve and not has_numbers and not do:
        return model
    if not must_solve and (do or model.is_network):
        return pondera.infer(model, terms["evidence"], do=states_of(model, do))
    best = pondera.solve(model, wtp=wtp, **terms)
    if tree:
        return best.tree(fold=fold, depth=depth)
    return best.strategy if strategy else best.infer(evidence_of(model, then)) if then else best
