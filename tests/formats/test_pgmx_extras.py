"""What changes no number survives a round trip, and what cannot be opened is named."""

import gzip
from pathlib import Path

import pytest
from lxml import etree

import pondera
from pondera.formats.saving import encoded
from pondera.loading import decoded

FILE = """<ProbModelXML formatVersion="0.2.0"><ProbNet type="BayesianNetwork">
<Comment showWhenOpeningNetwork="true">Hello</Comment><Language>es</Language>
<Agents> <Agent name="Ann"/> </Agents><TimeUnit unit="DAY" Value="2"/>
<Variables>
  <Variable name="A [0]" type="finiteStates" role="chance" isInput="true"><Agent name="Ann"/>
    <Properties><Property name="Title" value="Rain"/><Property name="Relevance" value="7.0"/>
      <Property name="Min" value="0"/></Properties>
    <States><State name="a@b"><Note>wet</Note></State><State name="no"/></States></Variable>
  <Variable name="A [1]" type="finiteStates" role="chance">
    <States><State name="a@b"/><State name="no"/></States></Variable>
</Variables>
<Links><Link directed="true"><Variable name="A [0]"/><Variable name="A [1]"/><Label>x</Label></Link>
</Links>
<Potentials>
  <Potential type="Uniform"><Variables><Variable name="A [0]"/></Variables>
    <AdditionalProperties><Property name="by" value="Bo"/></AdditionalProperties></Potential>
  <Potential type="Table"><Variables><Variable name="A [1]"/><Variable name="A [0]"/></Variables>
    <Values>1 0 0.5 0.5</Values></Potential>
</Potentials></ProbNet><DefaultStates><State name="off"/></DefaultStates></ProbModelXML>"""


def opened(text, kind="BayesianNetwork"):
    return decoded(text.replace("BayesianNetwork", kind).encode(), Path("m.pgmx"))


def through(model, ending):
    return decoded(encoded(model, Path(f"m{ending}"))[0], Path(f"m{ending}"))


def test_markup_without_a_meaning_returns_to_its_place():
    model = opened(FILE.replace(" [0]", "").replace(" [1]", "2"))
    root = etree.fromstring(encoded(through(model, ".toml"), Path("m.pgmx"))[0])
    for path in (
        "DefaultStates/State[@name='off']",
        "ProbNet/Comment[@showWhenOpeningNetwork='true']",
        "ProbNet[Language='es']/Agents/Agent",
        "ProbNet/TimeUnit[@unit='DAY']",
        ".//Variable[@isInput='true']/Agent",
        ".//State[Note='wet']",
        ".//Link[Label='x']",
        ".//Potential/AdditionalProperties/Property[@value='Bo']",
        ".//Property[@name='Title'][@value='Rain']",
    ):
        assert len(root.findall(path)) == 1, path
    assert (model["A"].title, model["A"].relevance) == ("Rain", 7)
    assert through(model, ".pgmx") == model


@pytest.mark.parametrize("text", ["<Potentials/>", "<a", ""])
def test_a_property_never_becomes_markup_with_a_meaning(text):
    model = pondera.Model(properties={"pgmx.network": text, "pgmx.network@type": "DAN"})
    assert through(model, ".pgmx") == model


@pytest.mark.parametrize("ending", [".pgmx", ".net"])
def test_a_description_survives(ending):
    model = pondera.Model()
    model.add_chance("A", {"x": 1}, title="T", purpose="Sign", relevance=0, high="first")
    model.add_chance("B", {"x": 1}, properties=(("Title", "mine"), ("Relevance", "3")))
    assert list(through(model, ending)) == list(model)


@pytest.mark.parametrize("kind", ["DBN", "DynamicLIMID", "SMM"])
def test_a_dynamic_network_opens(kind):
    assert pondera.track(opened(FILE, kind), horizon=2)["A [2]"]["no"] == pytest.approx(1 / 8)


@pytest.mark.parametrize("kind", ["DEC_POMDP", "POMDP", "DynamicLIMID"])
def test_a_kind_that_cannot_be_evaluated_is_named(kind):
    with pytest.raises(pondera.PonderaError, match=f"line 1: .*'{kind}' is .* cannot evaluate"):
        opened(FILE.replace('role="chance"', 'role="decision"'), kind)


@pytest.mark.parametrize(("name", "remedy"), [("m.xbn", "XBN.*Export"), ("m.NETA", "as .dne")])
def test_a_format_that_is_not_read_is_named(name, remedy):
    with pytest.raises(pondera.PonderaError, match=remedy):
        pondera.load(name)


def test_a_packed_file_is_refused_by_the_size_that_it_states():
    data = gzip.compress(bytes(2**20), compresslevel=0)[:-4] + (2**30).to_bytes(4, "little")
    with pytest.raises(pondera.PonderaError, match="limit of 512 MiB"):
        decoded(data, Path("m.pgmx.gz"))
