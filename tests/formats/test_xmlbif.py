"""XMLBIF, read and written."""

from pathlib import Path

import pytest
from formats.random_models import networks, seeded
from hypothesis import given

import pondera
from pondera import Intervals, Model, PonderaError
from pondera.formats import xmlbif
from pondera.formats.base import FormatError

HERE = "<!-- here -->"


def variable(name, outcomes="", kind="nature", more=""):
    listed = "".join(f"<OUTCOME>{outcome}</OUTCOME>" for outcome in outcomes.split())
    return f'<VARIABLE TYPE="{kind}"><NAME>{name}</NAME>{listed}{more}</VARIABLE>\n'


def definition(name, parents="", table=None, tag="DEFINITION", more=""):
    parts = "".join(f"<GIVEN>{parent}</GIVEN>" for parent in parents.split())
    parts += "" if table is None else f"<TABLE>{table}</TABLE>"
    return f"<{tag}><FOR>{name}</FOR>{parts}{more}</{tag}>\n"


def file(*parts, head='<BIF VERSION="0.3">'):
    return f"{head}\n<NETWORK><NAME>net</NAME>\n{''.join(parts)}</NETWORK></BIF>"


def read(text):
    return xmlbif.read(text.encode())


Z, X = variable("Z", "z0 z1") + definition("Z", "", "0.5 0.5"), variable("X", "x0 x1")
GOOD = file(Z, X, definition("X", "Z", "0.7 0.3 0.1 0.9"))


def test_a_table_is_not_read_transposed():
    model = read(GOOD)
    assert model.column("X", {"Z": "z1"})["x0"] == 0.1
    assert pondera.infer(model)["X"]["x0"] == pytest.approx(0.4)


def test_version_2_has_the_child_slowest():
    old = (
        "<VARIABLE><NAME>{}</NAME><TYPE>discrete</TYPE><VALUE>a</VALUE><VALUE>b</VALUE></VARIABLE>"
    )
    table = definition("C", "A B", ".99 .8 .9 0 .01 .2 .1 1", "PROBABILITY")
    head = '<?XML VERSION="1.0"?>\n<!DOCTYPE BIF [ <!ELEMENT BIF ( NETWORK )*> ]>\n<BIF>'
    model = read(file(*map(old.format, "ABC"), table, head=head))
    assert model.table("C")[..., 0].tolist() == [[0.99, 0.8], [0.9, 0]]
    assert [problem.split(":")[0] for problem in map(str, model.problems())] == [
        "node 'A'",
        "node 'B'",
    ]


def test_a_decision_ignores_its_table_and_columns_are_weights():
    model = read(
        file(
            variable("Z", "z0 z1") + definition("Z", "", "1 3"),
            variable("D", "a b", "decision") + definition("D", "Z", "1 0 1 0"),
            variable("U", "dummy", "utility") + definition("U", "D Z", "8 0 0 4"),
        )
    )
    assert pondera.solve(model).utility == pytest.approx(0.25 * 8 + 0.75 * 4)


def test_properties_give_titles_positions_and_findings():
    texts = ["Is it wet?", "position = (3, 4.5)", "observed z1", "by = me", "fast = Z{z0|z1}"]
    more = "".join(f"<PROPERTY>{text}</PROPERTY>" for text in texts)
    model = read(file(variable("Z", "z0 z1", more=more), head='<BIF VERSION="0.3" xmlns="urn:x">'))
    node = model["Z"]
    assert (node.title, node.position, node.properties) == ("Is it wet?", (3, 4.5), (("by", "me"),))
    assert model.cases == {"findings": {"Z": "z1"}}


def test_a_bif_file_may_hold_xmlbif(tmp_path: Path):
    (tmp_path / "net.bif").write_text(f'\ufeff\n<?xml version="1.0"?>{GOOD}', encoding="utf-8")
    assert pondera.load(tmp_path / "net.bif") == read(GOOD)


FAULTS = {
    "Rename it to end in .pgmx": f"<ProbModelXML/>{HERE}",
    "Rename it to end in .xdsl": f"<smile/>{HERE}",
    "Microsoft's XBN": f"<ANALYSISNOTEBOOK/>{HERE}",
    "may not declare entities": f'<!DOCTYPE BIF [\n<!ENTITY a "1">]>{HERE}\n{GOOD}',
    "'a' not defined": '<!DOCTYPE BIF SYSTEM "absent.dtd">' + file(HERE, variable("&a;")),
    "limit of 256": file(HERE, "<A>" * 300, "</A>" * 300),
    "nested deeper": file(HERE, "<A>" * 3000, "</A>" * 3000),
    "no version '0.5'": file(head=f'<BIF VERSION="0.5">{HERE}'),
    "orders its table differently": file(X, HERE, definition("X", "", "1 0", "PROBABILITY")),
    "two variables named 'X'": file(X, HERE, X),
    "defined twice": file(Z, HERE, definition("Z", "", "1 0")),
    "no variable 'Y'": file(X, HERE, definition("X", "Y", "1 0")),
    "3 numbers, and it needs 4": file(Z, X, HERE, definition("X", "Z", "1 0 1")),
    "'0,5' in <TABLE>": file(X, HERE, definition("X", "", "0,5 0,5")),
    "make no distribution": file(X, HERE, definition("X", "", "0 0")),
    "<ENTRY> in <DEFINITION>": file(X, HERE, definition("X", more="<ENTRY/>")),
    "second <TABLE>": file(X, HERE, definition("X", "", "1 0", more="<TABLE>0 1</TABLE>")),
    "no type of variable 'continuous'": file(HERE, variable("X", kind="continuous")),
    "there are no states": file(HERE, variable("X")),
    "form a cycle": file(X, HERE, definition("X", "X")),
    "is a utility": file(X, variable("U", kind="utility"), HERE, definition("X", "U", "1 0")),
    "observed as 'c'": file(HERE, variable("X", "a b", more="<OBS>c</OBS>")),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_gives_its_line_and_cause(cause):
    with pytest.raises(FormatError) as caught:
        read(text := FAULTS[cause])
    assert cause in str(caught.value)
    assert caught.value.line == text[: text.index(HERE)].count("\n") + 1


@seeded
@given(networks())
def test_a_network_comes_back_whole(model):
    text, dropped = xmlbif.write(model)
    assert (read(text), dropped) == (model, ())


def test_what_is_dropped_is_named():
    model = Model()
    model.add_chance("Age", Intervals([0, 1, 2]), relation="Uniform(0, 2)", unit="years")
    assert [phrase.count("'Age'") for phrase in xmlbif.write(model).dropped] == [1, 1, 1]
    model.add_numeric("Height", "Normal(0, sd=1)")
    with pytest.raises(PonderaError, match="continuous nodes, such as 'Height'"):
        xmlbif.write(model)
