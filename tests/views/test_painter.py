"""A painter that remembers its last picture, against a new one."""

import pondera
from pondera.views.canvas import Painter, place_all, put
from pondera.views.markings import Stroke
from pondera.views.scene import flagged, scene_of, stroked


def scenes():
    for name in "asia", "obesity", "decide-test":
        model = pondera.example(name)
        place_all(model)
        yield scene_of(model)
        for at, node in enumerate(list(model.nodes)):
            put(model, node, (170.0 * at, 90.0 * (at % 3)))
            yield scene_of(model)
        source, target = model.links[0].source, model.links[0].target
        yield stroked(scene_of(model), {(source, target): Stroke("+", 0.5)})
        yield flagged(scene_of(model), {target: "unfinished"})
        model.describe(source, title="A much longer title")
        yield scene_of(model)
    model.set_kind("dan")
    yield scene_of(model)
    for findings in {}, {"xray": "yes"}:
        yield scene_of(pondera.infer(pondera.example("asia"), findings))


def test_what_is_kept_from_the_last_picture_is_never_stale():
    painter = Painter()
    for scene in scenes():
        assert painter.parts_of(scene, (1, 1)) == Painter().parts_of(scene, (1, 1))
    assert painter.parts_of(scene, (2, 1)) == Painter().parts_of(scene, (2, 1))
