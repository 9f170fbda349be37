"""What the readers and writers of other programs' files share."""

import random
import re

import numpy as np
import pytest

from pondera import Model
from pondera.formats import recall
from pondera.formats.base import FormatError
from pondera.formats.decimals import finite_numbers
from pondera.formats.identifiers import IDENTIFIER, Identifiers, restored
from pondera.formats.infix import Call, Dialect, Operator, Untranslatable, parse, spelt
from pondera.formats.scanning import Scanner
from pondera.model import Kind, expressions

LIKE_C = Dialect(
    operators=[
        Operator("&&", "and", 1),
        Operator("<", "<", 2),
        *(Operator(sign, sign, 3) for sign in "+-"),
        Operator("*", "*", 4),
    ],
    prefixes=[Operator("-", "negative", 5), Operator("!", "not", 5)],
    calls=[Call("Ln", "log"), Call("Sqrt", "sqrt"), Call("Gauss", "Normal", ("mean", "sd"))],
    constants={},
    name=IDENTIFIER,
    string=re.compile("'[^']*'"),
    quoted=lambda text: f"'{text}'",
    unquoted=lambda string: string[1:-1],
)


def test_another_dialect_is_only_another_table():
    term = parse(Scanner("!a && LN(b) < Gauss(1, 2)"), LIKE_C)
    assert term == expressions.parse("not a and log(b) < Normal(1, sd=2)")
    assert spelt(expressions.parse("Normal(1, variance=4)"), LIKE_C) == "Gauss (1, Sqrt (4))"
    with pytest.raises(Untranslatable):
        spelt(expressions.parse("a / b"), LIKE_C)


def test_precedence_agrees_with_python_and_survives_printing():
    rng = random.Random(0)

    def text(depth):
        if not depth:
            return str(rng.randint(1, 9))
        form = rng.choice(["{} + {}", "{} - {}", "{} * {}", "({} - {})", "-{}"])
        return form.format(text(depth - 1), text(rng.randrange(depth)))

    for source in (text(4) for _ in range(200)):
        term = parse(Scanner(source), LIKE_C)
        assert expressions.evaluate(term, {}).item() == eval(source)
        assert parse(Scanner(spelt(term, LIKE_C)), LIKE_C) == term


def test_numbers_are_read_in_bulk_and_a_fault_has_its_line():
    assert np.array_equal(Scanner("((1, .5)\n(-2e1,+3.))").numbers("(),"), [1, 0.5, -20, 3])
    for word in ("1_0", "inf", "1e", "0x1", "--1"):
        with pytest.raises(FormatError, match=re.escape(repr(word))) as caught:
            Scanner(f"1 2\n3\n4 {word}\n5").numbers()
        assert caught.value.line == 3


def test_identifiers_are_distinct_and_lead_back():
    rng = random.Random(0)
    names = {"".join(rng.choices("a_2 é小", k=rng.randint(1, 4))) for _ in range(500)}
    identifiers = Identifiers(sorted(names), reserved={"a"})
    originals = {identifiers[name]: name for name in sorted(names)}
    assert len(originals) == len(names)
    assert all(IDENTIFIER.fullmatch(word) and word != "a" for word in originals)
    assert restored(originals) == originals


def test_a_copied_node_does_not_take_the_name_of_its_original():
    assert restored({"a_b": "a b", "a_b_1": "a b"}) == {"a_b": "a_b", "a_b_1": "a_b_1"}


def test_decisions_remember_along_paths_only():
    model = Model()
    model.add_chance("Seen", {"a": 1})
    model.add_decision("First", ["a"], parents="Seen")
    model.add_chance("Result", ["a"], parents="First", table=[[1]])
    model.add_decision("Second", ["a"], parents="Result")
    assert recall.usual_kind(model) is Kind.INFLUENCE_DIAGRAM
    model.add_decision("Aside", ["a"])
    assert recall.usual_kind(model) is Kind.LIMID
    assert recall.remembered(model) == {"Second": ("First", "Seen")}


def test_numbers_are_those_of_float_however_they_are_spelt():
    rng = random.Random(5)
    drawn = [rng.random() * 10.0 ** rng.randint(-320, 300) for _ in range(500)]
    like_json = [*map(repr, drawn), *(f"{x:.25E}" for x in drawn), "9" * 40, "9007199254740993"]
    for words in like_json, [*like_json, ".5"], ["+1", "2.", "007"], []:
        for between in " ", "\t", "\n  ":
            assert finite_numbers(f" {between.join(words)} ").tolist() == [*map(float, words)]
    for wrong in "1,5", "1 1e999", "true", "null", '"1"', "[1]", "1] [2", "1 inf":
        assert finite_numbers(wrong) is None
