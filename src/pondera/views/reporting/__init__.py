"""A report on a model, as one page or as a workbook."""

from os import PathLike
from pathlib import Path
from typing import Unpack

from pondera.base.errors import PonderaError
from pondera.base.files import replacing
from pondera.decisions.objective import checked_price
from pondera.decisions.options import Options
from pondera.model import Model
from pondera.model.names import chosen_seed, whole_number
from pondera.views.reporting.page import page
from pondera.views.reporting.request import Request

_USUAL_DRAWS = 1000


def report(
    model: Model,
    path: str | PathLike[str],
    *,
    wtp: float | None = None,
    draws: int | None = None,
    seed: int | None = None,
    **options: Unpack[Options],
) -> None:
    """Save a report as one offline `.html` page, or a Markov model as an `.xlsx` of formulas.

    A page has 1,000 `draws` of whatever is uncertain, and a workbook none unless they are asked
    for. Without a `seed`, one is chosen and printed. The other options are those of `cea`.
    An analysis that cannot be run is replaced on the page by the reason, but options under
    which there are no results are refused.
    """
    if (suffix := Path(path).suffix.lower()) == ".xlsx":
        from pondera.views.workbook import write_workbook

        write_workbook(model, path, draws=draws or 0, seed=seed, wtp=wtp, **options)
        return
    if suffix != ".html":
        raise PonderaError(f"{path}: a report's name must end in '.html' or '.xlsx'.")
    wtp = None if wtp is None else checked_price(wtp)
    draws = _USUAL_DRAWS if draws is None else whole_number(draws, "the number of draws", 0)
    request = Request(model, Path(path).name, wtp, draws, chosen_seed(seed), options)
    with replacing(Path(path)) as file:  # first, so that a wrong folder is refused at once
        file.write(page(request).encode("utf-8", "replace"))
