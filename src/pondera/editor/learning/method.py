"""The wizard's choice of a way of learning, and the options that it takes."""

from collections.abc import Sequence
from typing import Any

from nicegui import ui

from pondera.editor.controls import box, choice, field
from pondera.editor.typed import number
from pondera.learning.bootstrap import RESAMPLING_SCORE
from pondera.learning.settings import METHODS, Settings

# By the library's name for each.
_WAYS = {"learn": "Automatic", "Learner": "Interactive", "link_strengths": "Link strengths"}
_PURPOSES = {
    "learn": "The method runs to its end, and the network opens with its numbers.",
    "Learner": "The method proposes edits, and you choose among them or draw your own.",
    "link_strengths": "The method runs on resamples of the cases, and each link is counted.",
}
_METHODS = {
    "order": "Search over orders (most accurate)",
    "hc": "Hill climbing",
    "pc": "PC",
    "naive": "Naive Bayes",
    "tan": "Tree-augmented naive Bayes",
}
_STEPWISE = ("hc", "pc")
_SCORES = {
    "sparse": "Sparse",
    "k2": "K2",
    "bdeu": "BDeu",
    "bd": "BD",
    "bic": "BIC (MDL)",
    "aic": "AIC",
    "entropy": "Entropy",
}
_TESTS = {"g": "G (cross entropy)", "chi2": "Chi-square"}
_NUMBERS = {
    "alpha": "The score's alpha",
    "significance": "Significance",
    "max_given": "Most conditioning variables",
    "max_parents": "Most parents",
    "tabu": "Tabu steps",
    "restarts": "Restarts",
    "prior": "Prior for each cell",
    "n": "Resamples",
    "seed": "Seed",
}
_RESAMPLES = 200


class Method:
    def __init__(self) -> None:
        self._way = ui.toggle(_WAYS, value="learn").props("no-caps unelevated").classes("ways")
        self._usual_score = Settings.score
        self._purpose = ui.label().classes("muted")
        with box("options method"):
            self._method = choice("Method", _METHODS, Settings.method).classes("file")
            self._choices = {
                "score": choice("Score", _SCORES, Settings.score),
                "test": choice("Test", _TESTS, Settings.test),
                "target": choice("Target", [], None, with_input=True),
            }
        with box("options method"):
            self._numbers = {
                key: field(label, _RESAMPLES if key == "n" else getattr(Settings, key))
                for key, label in _NUMBERS.items()
            }
        for control in self._way, self._method, self._choices["score"]:
            control.on_value_change(self._arrange)
        self._arrange()

    @property
    def function(self) -> str:
        return str(self._way.value)

    def takes(self, key: str) -> bool:
        """Whether the chosen method has an option."""
        if key == "n":
            return self.function == "link_strengths"
        if key in ("tabu", "restarts") and self.function == "Learner":
            return False
        if key == "alpha" and self._choices["score"].value not in ("bd", "bdeu"):
            return False
        return key in ("prior", "seed", *METHODS.get(self._method.value, ()))

    def offer(self, names: Sequence[str]) -> None:
        target = self._choices["target"]
        target.set_options([*names], value=target.value if target.value in names else None)

    def options(self) -> dict[str, Any]:
        """Return the options that differ from the library's own."""
        given = {"method": self._method.value}
        given |= {key: made.value for key, made in self._choices.items() if self.takes(key)}
        for key, typed in self._numbers.items():
            if self.takes(key) and typed.value.strip():
                given[key] = number(typed.value, repr(typed.label))
        usual = {key: getattr(Settings, key, None) for key in given} | {"score": self._usual_score}
        return {key: value for key, value in given.items() if value != usual[key]}

    def _arrange(self) -> None:
        before = self._usual_score
        self._usual_score = RESAMPLING_SCORE if self.takes("n") else Settings.score
        if self._choices["score"].value == before:
            self._choices["score"].value = self._usual_score
        self._purpose.set_text(_PURPOSES[self.function])
        known = {k: v for k, v in _METHODS.items() if self.function != "Learner" or k in _STEPWISE}
        if known != self._method.options:
            chosen = self._method.value
            self._method.set_options(known, value=chosen if chosen in known else _STEPWISE[0])
        for key, control in (*self._choices.items(), *self._numbers.items()):
            control.set_visibility(self.takes(key))
