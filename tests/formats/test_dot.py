import shutil
import subprocess
from pathlib import Path

import pytest
from formats.random_models import AWKWARD
from lxml import etree

import pondera
from pondera.formats.saving import encoded


def dot_of(model):
    return encoded(model, Path("graph.dot"))[0].decode()


def test_roles_have_their_shapes_and_titles_are_labels():
    model = pondera.Model("m")
    model.add_chance("A", ["x"], title="Rain", position=(10, 20))
    model.add_decision("B", ["x"], parents="A", comment='a "b"')
    model.add_utility("C", parents="B")
    assert [line.strip() for line in dot_of(model).splitlines()] == [
        'digraph "m" {',
        '"A" [label="Rain", shape=ellipse, pos="10,-20"];',
        r'"B" [label="B", shape=box, tooltip="a \"b\""];',
        '"C" [label="C", shape=hexagon];',
        '"A" -> "B" [style=dashed];',
        '"B" -> "C";',
        "}",
    ]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_shows_any_name_as_it_is():
    model = pondera.Model('"\\')
    plain = ["\\N", "a\\", '\\"', "&lt;", "<b>x</b>", "node", "a:n", "%1", '"]; x [URL="y']
    for name in dict.fromkeys([*plain, *AWKWARD, "\x00", "&#0;"]):
        model.add_chance(name, ["x"], parents=list(model.nodes)[-1:], comment=name)
    model.describe("node", comment="小" * 20_000)
    svg = etree.fromstring(subprocess.check_output(["dot", "-Tsvg"], input=dot_of(model).encode()))
    counts = [len(svg.findall(f".//{{*}}g[@class='{what}']")) for what in ("node", "edge")]
    assert counts == [len(model), len(model) - 1]
    assert set(plain) <= {text.text for text in svg.iter("{*}text")}


def test_it_is_written_with_a_remark_and_never_read(tmp_path):
    with pytest.warns(pondera.PonderaWarning, match="does not keep states or numbers"):
        pondera.save(pondera.example("hiv"), tmp_path / "hiv.dot")
    with pytest.raises(pondera.PonderaError, match="Open the model that it shows"):
        pondera.load(tmp_path / "hiv.dot")
