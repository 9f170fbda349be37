"""Which picture suits a model or a result."""

from collections.abc import Iterable
from typing import TypeAlias, get_args

from pondera.base.errors import PonderaError
from pondera.decisions.course import Course
from pondera.decisions.solution import Solution
from pondera.decisions.strategy import Strategy
from pondera.decisions.tree import DecisionTree
from pondera.economics.transitions import Transitions
from pondera.explaining.changes import Changes
from pondera.explaining.influences import Influences
from pondera.explaining.influences import influences as influences_of
from pondera.explaining.reasons import Reasons
from pondera.fusion.result import Fusion
from pondera.inference.posterior import Posterior, infer
from pondera.learning.comparison import Comparison
from pondera.model import Model
from pondera.model.contents import require_known
from pondera.views.boxes import opened_in
from pondera.views.courses import course_drawing, strategy_drawing
from pondera.views.differences import comparison_drawing
from pondera.views.expansion import contracted
from pondera.views.frame import Drawing
from pondera.views.fusion import fusion_drawing
from pondera.views.network import Arrangement, network_drawing
from pondera.views.reasoning import reasoning_scene
from pondera.views.scene import Scene, scene_of, with_empty_bars
from pondera.views.sign_scenes import with_influences
from pondera.views.states import state_drawing
from pondera.views.style import THEMES, Theme
from pondera.views.trees import decision_tree_drawing

_Network: TypeAlias = Model | Posterior | Solution | Influences | Changes | Reasons
Subject: TypeAlias = _Network | Strategy | Course | DecisionTree | Comparison | Fusion | Transitions


def draw(
    subject: Subject,
    *,
    layout: Arrangement = "stored",
    theme: Theme = "auto",
    opened: bool | str | Iterable[str] = False,
    influences: bool = False,
    threshold: float | None = None,
    purposes: str | Iterable[str] | None = None,
) -> Drawing:
    """Draw a model, a posterior, a solution or a comparison as a network, and the rest as trees.

    Transitions are drawn as a state diagram.
    A network's `layout` "stored" keeps the model's positions where it has any. "auto" ignores
    them, and "down" or "right" also says which way links point. `theme` "auto" follows the page.
    An instance is folded to its inputs and outputs, unless `opened` names it or is True.
    `influences` colours the links by their signs. With a `threshold` or `purposes`, only nodes
    of that relevance or more, and of those purposes, show their probabilities.
    Raises `TooLarge` for a tree of over 1,000 branches.

    >>> import pondera
    >>> post = pondera.infer(pondera.example("disease-test"), {"Test": "positive"})
    >>> "0.6198" in pondera.draw(post).svg
    True
    """
    require_known(layout, get_args(Arrangement), "layout")
    require_known(theme, THEMES, "theme")
    if isinstance(subject, _Network):
        scene = _scene(subject, influences, threshold, purposes)
        return network_drawing(scene, layout, theme, opened_in(scene.model, opened))
    if influences or threshold is not None or purposes is not None:
        raise PonderaError(
            "influences, threshold and purposes are for a model, a posterior or a solution. "
            "Leave them out."
        )
    if isinstance(subject, Comparison):
        return comparison_drawing(subject, layout, theme)
    if isinstance(subject, Fusion):
        return fusion_drawing(subject, layout, theme)
    if isinstance(subject, Transitions):
        return state_drawing(subject, theme)
    if isinstance(subject, Strategy):
        return strategy_drawing(subject, theme)
    if isinstance(subject, Course):
        return course_drawing(subject, (), theme)
    if isinstance(subject, DecisionTree):
        return decision_tree_drawing(subject, theme)
    raise PonderaError(
        "draw takes a model, a posterior, a solution, a strategy, a decision tree or a comparison, "
        f"and not a {type(subject).__name__}."
    )


def _scene(
    subject: _Network,
    is_signed: bool,
    threshold: float | None,
    purposes: str | Iterable[str] | None,
) -> Scene:
    shown = subject.model if isinstance(subject, Influences) else subject
    if isinstance(shown, Changes | Reasons):
        scene = contracted(reasoning_scene(shown), threshold, purposes)
    elif threshold is None and purposes is None:
        scene = scene_of(shown)
    else:
        scene = contracted(_expanded(shown), threshold, purposes)
    if isinstance(subject, Influences):
        return with_influences(scene, subject)
    if is_signed:
        found = influences_of(subject if isinstance(subject, Solution) else scene.model)
        return with_influences(scene, found)
    return scene


def _expanded(subject: Model | Posterior | Solution) -> Scene:
    """A bare model shows its priors, or where it has none its states."""
    if not isinstance(subject, Model):
        return scene_of(subject)
    if subject.is_network and not subject.problems_by_node():
        return scene_of(infer(subject))
    return with_empty_bars(scene_of(subject))
