import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pondera
from pondera import Intervals, Model, PonderaError, PonderaWarning
from pondera.data import table
from pondera.data.preparation import prepare, prepared
from pondera.model import Labelled


def cases(dataset):
    return dataset.to_polars().to_dict(as_series=False)


def states(column, **options):
    frame = pd.DataFrame({"x": column}) if isinstance(column, pd.Series) else {"x": column}
    frame = pl.DataFrame(frame) if isinstance(frame, dict) else frame
    return list(prepare(frame, **options).domains["x"].states)


@pytest.fixture
def model():
    model = Model()
    model.add_chance("level", ["low", "mid", "high"])
    model.add_chance("fever", Intervals([30, 38, 45], ["normal", "high"]))
    model.add_chance("region", ["NA", "EU"])
    return model


FRAMES = {
    "polars": lambda frame: frame,
    "lazy": lambda frame: frame.lazy(),
    "categorical": lambda frame: frame.cast({"word": pl.Categorical}),
    "arrow": lambda frame: frame.to_arrow(),
    "pandas": lambda frame: frame.to_pandas(),
    "wide integers": lambda frame: frame.cast({"big": pl.Int128}),
    "pandas on arrow": lambda frame: frame.to_pandas(use_pyarrow_extension_array=True),
    "pandas objects": lambda frame: frame.to_pandas().astype(object),
    "pandas categories": lambda frame: frame.to_pandas().astype("category"),
    "pandas nullable": lambda frame: frame.to_pandas().convert_dtypes(),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_every_kind_of_frame_gives_the_same_cases(kind):
    frame = pl.DataFrame(
        {
            "word": ["yes", None, "no", "?"],
            "count": [10, 9, None, -1],
            "big": [10**9, 5, 5, 5],
            "flag": [True, False, None, True],
            "share": [0.5, float("nan"), 1.0, None],
        }
    )
    dataset = prepare(FRAMES[kind](frame))
    assert {name: domain.states for name, domain in dataset.domains.items()} == {
        "word": ("no", "yes"),
        "count": ("-1", "9", "10"),
        "big": ("5", "1000000000"),
        "flag": ("false", "true"),
        "share": ("0.5", "1"),
    }
    expected = [[1, -1, 0, -1], [2, 1, -1, 0], [1, 0, 0, 0], [1, 0, -1, 1], [0, -1, 1, -1]]
    assert dataset.codes.tolist() == expected
    assert dataset.codes.dtype == np.int16
    assert dataset.codes.flags.c_contiguous


@pytest.mark.parametrize(
    "ordered",
    [
        ["absent", "present"],
        ["FALSE", "TRUE"],
        ["ZERO", "LOW", "NORMAL", "HIGH"],
        ["None", "mild", "severe"],
        ["-3", "01", "1", "2.5", "10"],
        ["a", "B", "c2", "c10"],
        ["<5", "5-9", "10-14", ">=15"],
        ["[-10, -2)", "[-2, 3)", "[3, 20]"],
    ],
)
def test_states_keep_their_spelling_and_their_order_whatever_the_rows(ordered):
    assert states(ordered) == states(ordered[::-1]) == ordered


def test_declared_states_stay_even_if_unused_or_spelt_like_missing():
    declared = ["yes", "NA", "?", "no"]
    assert states(pl.Series(["no", "NA"], dtype=pl.Enum(declared))) == declared
    assert states(pd.Series(pd.Categorical(["no"], declared, ordered=True))) == declared
    assert states(pd.Series(pd.Categorical(["b"], ["b", "unused"]))) == ["b"]


def test_invisible_differences_make_no_states_and_visible_ones_are_pointed_out():
    assert states(["é b", " e\u0301 b ", "é\u00a0b"]) == ["é b"]
    with pytest.warns(PonderaWarning, match="'x' has states that look alike: 'Yes', 'yes'"):
        prepared(pl.DataFrame({"x": ["yes", "Yes", "no"]}))


def test_a_whole_number_is_one_state_with_or_without_its_point():
    assert cases(prepare(pl.DataFrame({"x": ["1", "1.0", "10.0", "2.05"]}))) == {
        "x": ["1", "1", "10", "2.05"]
    }
    assert states(["1.0", "2.0", "beta"]) == ["1.0", "2.0", "beta"]
    with pytest.warns(PonderaWarning, match="look alike: '1.5', '1.50', '2', '2.00'"):
        prepared(pl.DataFrame({"x": ["1.5", "1.50", "2", "2.00", "20"]}))


def test_na_is_missing_among_numbers_and_a_question_among_labels():
    frame = pl.DataFrame({"n": ["1", "NA", "2"], "region": ["EU", "EU", "NA"]})
    with pytest.raises(PonderaError, match=r"row 2 .*'region': 'NA' could be a state or a missing"):
        prepare(frame)
    assert cases(prepare(frame, na="state")) == {
        "n": ["1", None, "2"],
        "region": ["EU", "EU", "NA"],
    }
    assert cases(prepare(frame, na={"n": "state", "*": "missing"})) == {
        "n": ["1", "NA", "2"],
        "region": ["EU", "EU", None],
    }


def test_forcing_states_does_not_settle_na():
    with pytest.raises(PonderaError, match="'NA' could be"):
        states([*(f"c{n}" for n in range(30)), "NA"], discretise="none")


def test_a_model_gives_names_states_and_intervals_and_settles_na(model):
    frame = pl.DataFrame(
        {
            "Level ": ["high", "LOW", "NA"],
            "fever": [38.0, 37.9, None],
            "region": ["NA", "EU", ""],
            "ward": ["b", "a", "b"],
        }
    )
    dataset = prepare(frame, model=model)
    assert dataset.domains == {**{n.name: n.domain for n in model}, "ward": Labelled(["a", "b"])}
    assert dataset.codes.tolist() == [[2, 0, -1], [1, 0, -1], [0, 1, -1], [1, 0, 1]]


def test_only_the_model_s_columns_are_read_but_a_slip_is_caught(model):
    frame = pl.DataFrame({"level": ["low"], "junk": [[1]]})
    with pytest.warns(PonderaWarning, match="No node is named 'junk'"):
        assert list(prepared(frame, model=model, variables="model").domains) == ["level"]
    slip = frame.with_columns(fevre=39)
    with pytest.raises(PonderaError, match="Did you mean 'fever'"):
        prepare(slip, model=model, variables="model")
    assert len(prepare(slip, model=model, variables="model", ignore="fevre").domains) == 1


def test_the_first_unknown_value_names_its_row_and_column(model):
    frame = pl.DataFrame({"fever": [37, 99, 50, 12]})
    with pytest.raises(PonderaError, match=r"row 1 \(counting from 0\), column 'fever'.* 99"):
        prepare(frame, model=model)


def test_a_dataset_is_returned_or_recoded_by_name(model):
    dataset = prepare(pl.DataFrame({"level": ["mid", "?", "high"]}), weights=[1, 2, 3])
    assert prepared(dataset) is dataset
    recoded = prepared(dataset, model=model)
    assert dataset.codes.tolist() == [[0, -1, 1]]
    assert recoded.codes.tolist() == [[1, -1, 2]]
    assert recoded.weights.tolist() == [1, 2, 3]
    assert dataset.notes[0] in recoded.notes


SURVEY = pl.DataFrame(
    {
        "work": ["?", "farm", "shop", "mine", "farm", "?"],
        "land": ["here", "?", "there", None, "here", "there"],
        "age": [20, 30, 40, 99, None, 60],
        "void": [None] * 6,
    }
)


def test_missing_values_become_a_state_in_some_columns_and_erase_rows_in_others():
    missing = {"work": "state", "age": "state", "*": "erase"}
    dataset = prepare(SURVEY, missing=missing, discretise="width:2")
    assert cases(dataset) == {
        "work": ["missing", "shop", "farm", "missing"],
        "land": ["here", "there", "here", "there"],
        "age": ["[20, 40)", "[40, 60]", "missing", "[40, 60]"],
    }
    assert dataset.domains["work"].states == ("missing", "farm", "shop")
    assert dataset.domains["age"].find(-1e300) == 1
    assert dataset.notes == (
        "Took 2 blank cells as missing: 1 in 'land' (row 3, counting from 0); "
        "1 in 'age' (row 4, counting from 0).",
        "Took 3 cells with '?' as missing: 2 in 'work' (rows 0, 5, counting from 0); "
        "1 in 'land' (row 1, counting from 0).",
        "Erased 2 rows with a missing value (rows 1, 3, counting from 0).",
        "Missing values are the state 'missing' in 'work', 'age'.",
        "Left out 'void', with no values.",
    )


@pytest.mark.parametrize("suffix", [".toml", ".pgmx"])
def test_a_saved_model_with_a_missing_state_still_places_raw_numbers(tmp_path, suffix):
    options = {"variables": "age", "missing": "state"}
    dataset = prepare(SURVEY, discretise="width:2", **options)
    model = Model()
    model.add_chance("age", dataset.domains["age"], table=[0.2, 0.4, 0.4])
    pondera.save(model, tmp_path / f"m{suffix}")
    again = prepare(SURVEY, model=pondera.load(tmp_path / f"m{suffix}"), **options)
    assert again.codes.tolist() == dataset.codes.tolist() == [[1, 1, 1, 2, 0, 2]]


def test_a_missing_state_does_not_overflow_narrow_codes():
    labels = [f"s{n}" for n in range(128)]
    column = pd.Categorical(["s126", None], labels[:127], ordered=True)
    assert prepare(pd.DataFrame({"x": column}), missing="state").codes.tolist() == [[127, 0]]


@pytest.mark.parametrize(
    ("column", "options", "warned"),
    [
        (["a", "?"], {}, 1),
        (["a", None], {"missing": "erase"}, 1),
        (["a", "b"], {"weights": [1, 0]}, 1),
        (["a", None, ""], {}, 0),
    ],
)
def test_learning_is_warned_of_text_taken_as_missing_and_of_lost_rows(column, options, warned):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        dataset = prepared(pl.DataFrame({"x": column}), **options)
    assert [str(warning.message) for warning in caught] == [" ".join(dataset.notes)] * warned


def test_rows_of_weight_0_leave_no_trace():
    frame = pl.DataFrame({"x": ["a", "b", "c"], "n": ["2,5", "0", "1"]})
    dataset = prepare(frame, weights="n")
    assert cases(dataset) == {"x": ["a", "c"], "weight": [2.5, 1]}
    assert dataset.domains["x"].states == ("a", "c")


WIDE = pl.DataFrame(
    {
        "row": range(300),
        "PatientID": [n * n for n in range(300)],
        "name": [f"p{n}" for n in range(300)],
        "income": [n * n for n in range(300)],
        "dose": [n % 21 for n in range(300)],
        "town": [f"t{n % 101}" for n in range(300)],
        "rating": [n % 5 for n in range(300)],
        "same": 7,
    }
)


def test_every_column_that_would_make_a_huge_table_is_named_at_once():
    message = "'row', 'PatientID', 'name', as with an id.*'income', 'dose': over 20.*100 .* 'town'"
    with pytest.raises(PonderaError, match=message):
        prepare(WIDE)
    assert len(prepare(WIDE, discretise="none").domains["name"].states) == 300


def test_one_rule_for_all_touches_only_measurements():
    with pytest.raises(PonderaError, match="'row', 'PatientID', 'name', as with an identifier"):
        prepare(WIDE, discretise="width:3")
    dataset = prepare(WIDE, discretise="width:3", ignore=["row", "PatientID", "name", "town"])
    assert [len(domain.states) for domain in dataset.domains.values()] == [3, 3, 5, 1]
    named = prepare(WIDE, variables="rating", discretise={"rating": "width:2"})
    assert named.domains["rating"].states == ("[0, 2)", "[2, 4]")


def test_the_result_does_not_depend_on_the_order_of_rows_or_columns(monkeypatch):
    options = {"discretise": "mdl:rating", "variables": ["income", "dose", "rating"]}
    first, order = prepare(WIDE, **options), np.random.default_rng(1).permutation(300)
    monkeypatch.setattr(table, "_CELLS_AT_ONCE", 1)
    second = prepare(WIDE[order, ::-1], **options)
    assert first.domains == second.domains
    assert (first.take(order).codes == second.codes).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ignore": "wrok"}, "no column 'wrok'. Did you mean 'work'"),
        ({"variables": []}, "no column is left"),
        ({"variables": "model"}, "there is no model"),
        ({"variables": "void"}, "every column that was chosen is empty"),
        ({"model": "asia"}, "model must be a Model"),
        ({"missing": "drop"}, "missing cannot be 'drop'"),
        ({"discretise": 3}, "3 is not a way to discretise"),
        ({"discretise": "width:1"}, "from 2 to"),
        ({"discretise": [20, 10]}, "rising numbers"),
        ({"discretise": {"work": "width:2"}}, "row 1 .*'work': 'farm' is not a number"),
        ({"discretise": Intervals([0, 50])}, r"row 3 .*'age': 99 is in no interval.*\[0, 50\]"),
        ({"discretise": "mdl:void"}, "'void': the target of 'mdl' needs a few states"),
        ({"discretise": "mdl:work", "ignore": "work"}, "the target of 'mdl' is left out"),
        ({"weights": [1]}, "each of the 6 rows"),
        ({"weights": [1, 1, -1, 1, 1, 1]}, "row 2 .*0 or more"),
        ({"weights": "age"}, "row 4 .*'age': a weight must be a number"),
        ({"weights": "work"}, "a weight must be a number, not 'farm'"),
        ({"weights": [0] * 6}, "no case is left"),
        ({"sheet": "a"}, "workbook"),
    ],
)
def test_a_wrong_option_is_explained(options, message):
    with pytest.raises(PonderaError, match=message):
        prepare(SURVEY, **options)


def test_a_word_among_measurements_is_named():
    with pytest.raises(PonderaError, match=r"row 30 .*'<5' is not a number"):
        states([*map(str, range(30)), "<5"], discretise="width:3")


def test_a_model_without_a_missing_state_cannot_take_one(model):
    with pytest.raises(PonderaError, match="node 'level' has no state 'missing'"):
        prepare(pl.DataFrame({"level": ["low", None]}), model=model, missing="state")


def test_a_dataset_shows_itself_and_survives_conversion():
    dataset = prepare(pl.DataFrame({"<x>": ["high", None, "low"]}))
    assert str(dataset).splitlines()[:3] == [
        "3 cases",
        "variable  missing  states",
        "<x>             1  'low', 'high'",
    ]
    assert "&lt;x&gt;" in dataset._repr_html_()
    for frame in dataset.to_polars(), dataset.to_pandas():
        assert prepare(frame).codes.tolist() == [[1, -1, 0]]
    assert dataset.to_pandas()["<x>"].cat.categories.tolist() == ["low", "high"]


def test_a_heading_is_never_taken_for_a_pattern():
    frame = pl.DataFrame({"^a$": [1.5, None], "*": [True, None], "^b$": ["x", "y"]})
    assert cases(prepare(frame)) == {"^a$": ["1.5", None], "*": ["true", None], "^b$": ["x", "y"]}
