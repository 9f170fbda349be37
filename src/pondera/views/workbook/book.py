"""The whole workbook."""

from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Unpack

from pondera.base.errors import PonderaError, listing
from pondera.base.files import replacing
from pondera.decisions.markov import Setting
from pondera.decisions.objective import checked_price
from pondera.decisions.options import Options
from pondera.economics.basis import MOST_STRATEGIES
from pondera.economics.cea import CostEffectiveness, cea
from pondera.economics.psa import psa
from pondera.lowering.observations import require_model
from pondera.model import Kind, Model
from pondera.model.names import whole_number
from pondera.views.workbook.cohort import CohortSheets
from pondera.views.workbook.draws import draws_sheet
from pondera.views.workbook.following import MOST_MOVES, Meeting, followed
from pondera.views.workbook.grid import refusal
from pondera.views.workbook.inputs import Inputs
from pondera.views.workbook.matrices import matrices
from pondera.views.workbook.results import Results
from pondera.views.workbook.saving import as_xlsx

_MOST_DRAWS = 100_000


def write_workbook(
    model: Model,
    path: str | PathLike[str],
    *,
    draws: int = 0,
    seed: int | None = None,
    wtp: float | None = None,
    most_strategies: int = MOST_STRATEGIES,
    **options: Unpack[Options],
) -> None:
    """Save a Markov model as an .xlsx file whose formulas lead from parameters to ICERs.

    `draws` of `psa` are added as values. The other options are those of `cea`, whose totals the
    workbook must reproduce before it is saved.
    """
    if whole_number(draws, "the number of draws", 0) > _MOST_DRAWS:
        raise PonderaError(f"a workbook holds at most {_MOST_DRAWS:,} draws. Export more from psa.")
    setting = _writable(model, options)
    price = None if wtp is None else checked_price(wtp)
    result = cea(model, wtp=wtp, most_strategies=most_strategies, **options)
    inputs = Inputs(setting.model, price)
    cohorts = _cohorts(setting, _meetings(model, options, result), inputs)
    results = Results(result, [*cohorts.values()], inputs)
    sheets = [results.summary(f"Written by Pondera {version('pondera')}."), inputs.sheet()]
    sheets += [inputs.tables.sheet] * bool(inputs.tables)
    if any(cohort.matrices for cohort in cohorts.values()):
        sheets.append(matrices(cohorts, inputs.named("cycle_shown")))
    for number, cohort in enumerate(cohorts.values(), 1):
        sheets += cohort.sheets(number)
    sheets += [inputs.cycles, results.ratios()]
    if draws:
        simulation = psa(model, draws, seed=seed, most_strategies=most_strategies, **options)
        sheets.append(draws_sheet(simulation))
    content = as_xlsx(sheets)
    with replacing(Path(path)) as file:
        file.write(content)


def _writable(model: Model, options: Options) -> Setting:
    """Return the model under the options, unless it has no cohort to write down."""
    if require_model(model).kind is not Kind.MID:
        raise refusal(
            f"a workbook follows a Markov cohort, and this model's kind is {model.kind.value!r}. "
            "Write an HTML report instead."
        )
    setting = Setting(model, options)
    if free := setting.free_in_time:
        raise refusal(f"{listing(free)} would be optimised in every cycle. Impose a policy.")
    return setting


def _meetings(
    model: Model, options: Options, result: CostEffectiveness
) -> dict[str, list[Meeting]]:
    """Follow each strategy in a setting of its own, since following imposes it on that."""

    def records(is_live: bool) -> dict[str, list[Meeting]]:
        room = MOST_MOVES // len(result.names)
        return {
            name: followed(Setting(model, options), result[name], room, is_live=is_live)
            for name in result.names
        }

    try:
        return records(is_live=True)
    except PonderaError:
        # An age that may change opens moves that its own value rules out. The model need not
        # say what follows those, and there may be too many.
        return records(is_live=False)


def _cohorts(
    setting: Setting, meetings: dict[str, list[Meeting]], inputs: Inputs
) -> dict[str, CohortSheets]:
    try:
        return {name: CohortSheets(setting, name, met, inputs) for name, met in meetings.items()}
    except RecursionError:
        raise refusal("an expression is nested too deeply. Split it among numeric nodes.") from None
