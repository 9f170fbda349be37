"""What the conversions share: the import, the refusals and the remark."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from pondera.base.errors import PonderaError, PonderaWarning, listing
from pondera.formats.losses import STATEMENTS, Losses
from pondera.formats.saving import require_directed
from pondera.formats.simplifying import require_unconditioned
from pondera.formats.tables import plain_numbers, require_writable
from pondera.model import Kind, Model


def library(module: str) -> Any:
    package = module.partition(".")[0]
    try:
        return import_module(module)
    except ImportError as error:
        raise PonderaError(
            f"this needs {package}, which cannot be imported ({error}). "
            f"Install it: pip install {package}"
        ) from None


def require_type(given: object, types: type | tuple[type, ...], wanted: str) -> None:
    if not isinstance(given, types):
        raise PonderaError(f"give {wanted}, not a {type(given).__name__!r}.")


@contextmanager
def handing(model: Model, target: str) -> Iterator[tuple[Model, Losses]]:
    """Give the flat model, and afterwards warn of the losses that the block has added to."""
    require_type(model, Model, "a Pondera model")
    losses = Losses()
    losses.add("the instances {}, whose nodes stand in their place", model.instances)
    losses.add("the inputs and outputs {}", (*model.inputs, *model.outputs))
    try:
        yield model.flattened(), losses
    except PonderaError as error:
        raise PonderaError(f"the model was not converted to {target}: {error}") from None
    if lost := losses.phrases():
        remark = f"the {target} object does not keep {'; '.join(lost)}."
        warnings.warn(remark, PonderaWarning, stacklevel=4)


def require_tables(model: Model, losses: Losses) -> None:
    """Refuse a model that whole tables cannot state, and note what they leave out."""
    require_directed(model)
    require_unconditioned(model)
    if model.kind is Kind.MID:
        raise PonderaError("it would lose its time slices. Convert its expand() instead.")
    if numeric := [node.name for node in model if node.is_number]:
        raise PonderaError(f"{listing(numeric)} have no states. Convert its discretise() instead.")
    if problems := list(model.problems_by_node().values()):
        raise PonderaError(f"it is unfinished. First, {problems[0]}")
    _note_losses(model, losses)


def require_room(model: Model) -> None:
    cells = 0
    for node in model:
        cells += require_writable(model.family(node.name), cells) if node.relation else 0


def _note_losses(model: Model, losses: Losses) -> None:
    tabulated = (node.name for node in model if node.relation and plain_numbers(node) is None)
    losses.add("the gates, formulas or other relations of {}, which became plain tables", tabulated)
    losses.add("the parameters {}", model.parameters)
    losses.add("the criteria {}", model.criteria)
    losses.add("the stored cases {}", model.cases)
    losses.add(STATEMENTS, (node.name for node in model if node.statements))
