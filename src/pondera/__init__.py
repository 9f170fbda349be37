"""Pondera: a workbench for Bayesian networks and the decisions made with them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pondera.base.errors import ImpossibleEvidence as ImpossibleEvidence
    from pondera.base.errors import PonderaError as PonderaError
    from pondera.base.errors import PonderaWarning as PonderaWarning
    from pondera.base.errors import TooLarge as TooLarge
    from pondera.data.preparation import prepare as prepare
    from pondera.data.table import read_table as read_table
    from pondera.decisions.markov import expand as expand
    from pondera.decisions.ranking import rank_information as rank_information
    from pondera.decisions.solve import solve as solve
    from pondera.decisions.testing import add_test as add_test
    from pondera.decisions.tracking import track as track
    from pondera.decisions.value import value_of_information as value_of_information
    from pondera.economics.audit import audit as audit
    from pondera.economics.budget import budget_impact as budget_impact
    from pondera.economics.cea import cea as cea
    from pondera.economics.diff import diff as diff
    from pondera.economics.evolution import evolution as evolution
    from pondera.economics.export import export as export
    from pondera.economics.parameter_export import export_parameters as export_parameters
    from pondera.economics.parameter_import import import_parameters as import_parameters
    from pondera.economics.psa import psa as psa
    from pondera.economics.sensitivity import one_way as one_way
    from pondera.economics.sensitivity import scenarios as scenarios
    from pondera.economics.sensitivity import spider as spider
    from pondera.economics.sensitivity import threshold as threshold
    from pondera.economics.sensitivity import tornado as tornado
    from pondera.economics.sensitivity import two_way as two_way
    from pondera.economics.studies import Study as Study
    from pondera.economics.transitions import transitions as transitions
    from pondera.engine.threads import set_threads as set_threads
    from pondera.examples import example as example
    from pondera.explaining.changes import changes as changes
    from pondera.explaining.checking import check_signs as check_signs
    from pondera.explaining.choices import explain_decision as explain_decision
    from pondera.explaining.conflict import conflict as conflict
    from pondera.explaining.derivatives.sensitivity import sensitivity as sensitivity
    from pondera.explaining.description import describe as describe
    from pondera.explaining.influences import influences as influences
    from pondera.explaining.observing import rank_observations as rank_observations
    from pondera.explaining.propagation import propagate as propagate
    from pondera.explaining.reasons import explain as explain
    from pondera.explaining.synergies import synergies as synergies
    from pondera.explaining.teaching import steps as steps
    from pondera.formats.cases import load_cases as load_cases
    from pondera.formats.cases import save_cases as save_cases
    from pondera.formats.objects import from_networkx as from_networkx
    from pondera.formats.objects import from_pgmpy as from_pgmpy
    from pondera.formats.objects import from_pyagrum as from_pyagrum
    from pondera.formats.objects import to_networkx as to_networkx
    from pondera.formats.objects import to_pgmpy as to_pgmpy
    from pondera.formats.objects import to_pyagrum as to_pyagrum
    from pondera.formats.saving import save as save
    from pondera.fusion.fusing import fuse as fuse
    from pondera.inference.continuous.discretising import discretise as discretise
    from pondera.inference.explanation import mpe as mpe
    from pondera.inference.joint import joint as joint
    from pondera.inference.posterior import infer as infer
    from pondera.inference.predict import predict as predict
    from pondera.inference.sample import sample as sample
    from pondera.learning.bootstrap import link_strengths as link_strengths
    from pondera.learning.comparison import compare as compare
    from pondera.learning.fitting import estimate as estimate
    from pondera.learning.fitting import fit as fit
    from pondera.learning.learner import Learner as Learner
    from pondera.learning.likelihood import log_likelihood as log_likelihood
    from pondera.learning.structure import learn as learn
    from pondera.learning.validation import cross_validate as cross_validate
    from pondera.learning.validation import validate as validate
    from pondera.loading import load as load
    from pondera.markov.builder import Cohort as Cohort
    from pondera.markov.crossings import crossings as crossings
    from pondera.model import Boolean as Boolean
    from pondera.model import Criterion as Criterion
    from pondera.model import Distribution as Distribution
    from pondera.model import Intervals as Intervals
    from pondera.model import Model as Model
    from pondera.model import Numbered as Numbered
    from pondera.model.branches import from_tree as from_tree
    from pondera.model.elicitation import fit_quantiles as fit_quantiles
    from pondera.model.elicitation import interpolate as interpolate
    from pondera.model.relations import Delta as Delta
    from pondera.model.relations import Function as Function
    from pondera.model.relations import Hazard as Hazard
    from pondera.model.relations import Product as Product
    from pondera.model.relations import SameAsPrevious as SameAsPrevious
    from pondera.model.relations import Shift as Shift
    from pondera.model.relations import Sum as Sum
    from pondera.model.relations import Tree as Tree
    from pondera.model.relations import Uniform as Uniform
    from pondera.model.relations import by_states as by_states
    from pondera.model.relations import noisy_and as noisy_and
    from pondera.model.relations import noisy_max as noisy_max
    from pondera.model.relations import noisy_min as noisy_min
    from pondera.model.relations import noisy_or as noisy_or
    from pondera.signs.worlds import qualitative as qualitative
    from pondera.views.charts import plot as plot
    from pondera.views.drawing import draw as draw
    from pondera.views.reporting import report as report

# Imported on first use, so that a short command loads only what it needs.
_EXPORTS = {
    "base.errors": ("ImpossibleEvidence", "PonderaError", "PonderaWarning", "TooLarge"),
    "data.preparation": ("prepare",),
    "data.table": ("read_table",),
    "decisions.markov": ("expand",),
    "decisions.ranking": ("rank_information",),
    "decisions.solve": ("solve",),
    "decisions.testing": ("add_test",),
    "decisions.value": ("value_of_information",),
    "economics.budget": ("budget_impact",),
    "economics.cea": ("cea",),
    "economics.evolution": ("evolution",),
    "economics.export": ("export",),
    "economics.psa": ("psa",),
    "economics.parameter_import": ("import_parameters",),
    "economics.parameter_export": ("export_parameters",),
    "economics.diff": ("diff",),
    "economics.audit": ("audit",),
    "economics.sensitivity": ("one_way", "scenarios", "spider", "threshold", "tornado", "two_way"),
    "economics.studies": ("Study",),
    "economics.transitions": ("transitions",),
    "engine.threads": ("set_threads",),
    "examples": ("example",),
    "explaining.changes": ("changes",),
    "explaining.choices": ("explain_decision",),
    "explaining.derivatives.sensitivity": ("sensitivity",),
    "explaining.teaching": ("steps",),
    "explaining.conflict": ("conflict",),
    "explaining.observing": ("rank_observations",),
    "explaining.reasons": ("explain",),
    "explaining.checking": ("check_signs",),
    "explaining.description": ("describe",),
    "explaining.influences": ("influences",),
    "explaining.propagation": ("propagate",),
    "explaining.synergies": ("synergies",),
    "formats.cases": ("load_cases", "save_cases"),
    "formats.objects": (
        "from_networkx",
        "from_pgmpy",
        "from_pyagrum",
        "to_networkx",
        "to_pgmpy",
        "to_pyagrum",
    ),
    "formats.saving": ("save",),
    "fusion.fusing": ("fuse",),
    "inference.continuous.discretising": ("discretise",),
    "inference.explanation": ("mpe",),
    "inference.joint": ("joint",),
    "inference.posterior": ("infer",),
    "inference.predict": ("predict",),
    "inference.sample": ("sample",),
    "learning.bootstrap": ("link_strengths",),
    "learning.comparison": ("compare",),
    "learning.learner": ("Learner",),
    "learning.structure": ("learn",),
    "learning.fitting": ("estimate", "fit"),
    "learning.likelihood": ("log_likelihood",),
    "learning.validation": ("cross_validate", "validate"),
    "decisions.tracking": ("track",),
    "loading": ("load",),
    "markov.builder": ("Cohort",),
    "markov.crossings": ("crossings",),
    "model": ("Boolean", "Criterion", "Distribution", "Intervals", "Model", "Numbered"),
    "model.elicitation": ("fit_quantiles", "interpolate"),
    "model.branches": ("from_tree",),
    "model.relations": (
        "Delta",
        "Function",
        "Hazard",
        "Product",
        "SameAsPrevious",
        "Shift",
        "Sum",
        "Tree",
        "Uniform",
        "by_states",
        "noisy_and",
        "noisy_max",
        "noisy_min",
        "noisy_or",
    ),
    "signs.worlds": ("qualitative",),
    "views.charts": ("plot",),
    "views.drawing": ("draw",),
    "views.reporting": ("report",),
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names}


def __dir__() -> list[str]:
    return sorted(_HOMES)


if not TYPE_CHECKING:  # or a type checker would accept any misspelt name
    __all__ = __dir__()

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'pondera' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"pondera.{_HOMES[name]}"), name)
        return value
