"""An explained answer as a network: how its nodes moved, and along which chains."""

from pondera.explaining.changes import Changes
from pondera.explaining.influences import Influences, into
from pondera.explaining.link_words import high_state
from pondera.explaining.reasons import Reasons
from pondera.views.markings import Stroke, Tint
from pondera.views.scene import Scene, focused, scene_of, stroked, tinted
from pondera.views.sign_scenes import with_highs, with_influences


def reasoning_scene(result: Changes | Reasons) -> Scene:
    return _changes_scene(result) if isinstance(result, Changes) else _chains_scene(result)


def _changes_scene(moved: Changes) -> Scene:
    """A tint means nothing without the state that is high, which signed links would also name."""
    scene = _tinted_scene(moved)
    return with_highs(scene, {c.node.name: high_state(c.node) for c in scene.cards if c.tint})


def _tinted_scene(moved: Changes) -> Scene:
    tints = {name: Tint(c.verdict, c.distance) for name, c in moved.moved.items()}
    scene = tinted(scene_of(moved.posterior), tints)
    return scene._replace(captions=[f"Nodes are tinted by how they moved from {moved.basis}."])


def _chains_scene(why: Reasons) -> Scene:
    """Sign the links of the chains, and dim the rest."""
    model, chains = why.model, why.chains
    ways = {*chains.links, *(ends[::-1] for ends in chains.links)}
    found = {e: link for n in chains.nodes for e, link in into(model, n).items() if e in ways}
    scene = with_influences(_tinted_scene(why.changes), Influences(model, found))
    others = {(link.source, link.target) for link in model.links} - ways
    scene = stroked(focused(scene, set(chains.nodes)), dict.fromkeys(others, Stroke(is_dim=True)))
    title = f"Chains of reasoning from the findings to {why.subject}."
    return scene._replace(captions=[title, *scene.captions])
