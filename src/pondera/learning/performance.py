"""How a model did on cases that it had not seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats, Ints
from pondera.base.errors import PonderaError
from pondera.base.result import Result
from pondera.learning.forecasts import Calibration, Forecasts, Roc
from pondera.learning.likelihood import Likelihood, finite_or_none, sentences

_MOST_STATES_SHOWN = 12


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Validation(Result):
    """The likelihood of held-out cases and, with a target, how well the rest predicted it.

    The measures of the target pool all folds, and cover the cases in `labelled`.
    """

    likelihood: Likelihood
    folds: Ints | None  # of each case, from 0
    target: str | None
    labelled: Ints  # the places of the cases that give the target
    _forecasts: Forecasts | None

    @property
    def log_likelihood(self) -> float:
        return self.likelihood.total

    @property
    def notes(self) -> tuple[str, ...]:
        return self.likelihood.notes

    @property
    def forecasts(self) -> Forecasts:
        if self._forecasts is None:
            raise PonderaError("nothing was predicted. Name a target when you validate.")
        return self._forecasts

    @property
    def states(self) -> tuple[str, ...]:
        return self.forecasts.states

    @property
    def probabilities(self) -> Floats:
        """The forecasts, as (labelled case, state)."""
        return np.exp(self.forecasts.logs)

    @property
    def accuracy(self) -> float:
        return self.forecasts.accuracy

    @property
    def confusion(self) -> Floats:
        """The weight of the cases, as (actual state, most probable state)."""
        return self.forecasts.confusion

    @property
    def brier(self) -> float:
        """The mean squared error, summed over the states; with two states, that of one."""
        return self.forecasts.brier

    @property
    def log_loss(self) -> float:
        """Minus the mean log of the probability that was given to the actual state."""
        return self.forecasts.log_loss

    @property
    def auc(self) -> dict[str, float]:
        """The area under each state's ROC curve, for those states that have one."""
        return {state: curve.area for state, curve in self.forecasts.curves.items()}

    def roc(self, state: str) -> Roc:
        """Return the curve of one state against all the others."""
        return self.forecasts.roc(state)

    def calibration(self, state: str, bins: int = 10) -> Calibration:
        """Return how often a state came about, in bins of its forecast that are equally wide."""
        return self.forecasts.calibration(state, bins)

    @property
    def title(self) -> str:
        how = (
            "Validation" if self.folds is None else f"{self.folds.max() + 1}-fold cross-validation"
        )
        return how if self.target is None else f"{how}, predicting {self.target}"

    def facts(self) -> list[tuple[str, str]]:
        if self.target is None:
            return self.likelihood.facts()
        commonest = self.confusion.sum(axis=1).max() / self.confusion.sum()
        return [
            *self.likelihood.facts(),
            ("Accuracy", f"{self.accuracy:.4f} (the commonest state has {commonest:.4f})"),
            ("Brier score", f"{self.brier:.4f}"),
            ("Log loss", f"{self.log_loss:.4f}"),
        ]

    def table(self) -> list[list[str]]:
        """Return a row for each actual state. With few states, it holds the confusion matrix."""
        areas, shown = self.auc, self.states if len(self.states) <= _MOST_STATES_SHOWN else ()
        return [["actual \\ predicted" if shown else "actual", *shown, "recall", "AUC"]] + [
            [
                state,
                *(f"{weight:,.10g}" for weight in row[: len(shown)].round(2)),
                f"{row[at] / row.sum():.4f}" if row.any() else "-",
                f"{areas[state]:.4f}" if state in areas else "-",
            ]
            for at, (state, row) in enumerate(zip(self.states, self.confusion, strict=True))
        ]

    def to_dict(self) -> dict[str, Any]:
        folds = None if self.folds is None else int(self.folds.max()) + 1
        plain = {**self.likelihood.to_dict(), "folds": folds, "target": self.target}
        if self.target is None:
            return plain
        return plain | {
            "states": list(self.states),
            "accuracy": self.accuracy,
            "brier": self.brier,
            "log_loss": finite_or_none(self.log_loss),
            "confusion": self.confusion.tolist(),
            "auc": self.auc,
            "roc": {state: _plain(curve) for state, curve in self.forecasts.curves.items()},
            "calibration": {state: _plain(self.calibration(state)) for state in self.states},
        }

    def to_columns(self) -> dict[str, list[Any]]:
        """Return a row for each case, in which the target's columns are blank if it is."""
        columns = {} if self.folds is None else {"fold": self.folds.tolist()}
        columns |= self.likelihood.to_columns()
        if self.target is not None:
            states, forecasts = np.array(self.states, dtype=object), self.forecasts
            labelled = {
                "actual": states[forecasts.actual],
                "predicted": states[forecasts.predicted],
            }
            labelled |= {f"P({s})": p for s, p in zip(states, self.probabilities.T, strict=True)}
            for name, values in labelled.items():
                cells = np.full(len(self.likelihood.weights), None)
                cells[self.labelled] = values
                columns[name] = cells.tolist()
        return columns

    def __str__(self) -> str:
        parts = [text.printable(self.title), text.columns(self.facts(), "<<")]
        if self.target is not None:
            rows = self.table()
            parts += ["", text.columns(rows, "<" + ">" * (len(rows[0]) - 1))]
        return "\n".join([*parts, *sentences(self.notes)])


def _plain(curve: Roc | Calibration) -> dict[str, list[float | None]]:
    return {name: [*map(finite_or_none, row.tolist())] for name, row in curve._asdict().items()}
