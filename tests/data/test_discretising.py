from collections import Counter
from itertools import pairwise
from math import inf, log2

import numpy as np
import polars as pl
import pytest

import pondera
from pondera import PonderaError
from pondera.data.preparation import prepare
from pondera.data.rules import by_column


def cut(numbers, rule, *, weights=None, **others):
    frame = pl.DataFrame({"x": numbers, **others})
    dataset = prepare(frame, discretise={"x": rule}, weights=weights)
    return dataset.domains["x"], dataset.codes[0]


def test_equal_widths_are_named_for_the_range_and_take_numbers_beyond_it():
    domain, codes = cut([6.981, 14.024, 14.023, 28.11, 21.067], "width:3")
    assert domain.states == ("[6.981, 14.024)", "[14.024, 21.067)", "[21.067, 28.11]")
    assert codes.tolist() == [0, 1, 0, 2, 2]
    model = pondera.Model()
    model.add_chance("x", domain, table=[0.2, 0.3, 0.5])
    model.add_chance("y", ["no", "yes"], parents=["x"], table=[[1, 0], [0.5, 0.5], [0, 1]])
    assert pondera.predict(model, pl.DataFrame({"x": [5, 15, 30]}), "y")["yes"].to_list() == [
        0,
        0.5,
        1,
    ]


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e9, 1), (0, 1e-12), (-5, 1e6)])
def test_equal_widths_match_a_histogram(offset, scale):
    numbers = offset + scale * np.random.default_rng(0).normal(size=2000)
    assert np.bincount(cut(numbers, "width:7")[1]).tolist() == np.histogram(numbers, 7)[0].tolist()


def test_equal_frequencies_match_ranks():
    numbers = np.random.default_rng(0).lognormal(size=1000)
    assert (cut(numbers, "frequency:4")[1] == numbers.argsort().argsort() // 250).all()


def test_equal_values_stay_together_and_a_constant_is_one_state():
    assert cut([0] * 90 + [*range(1, 11)], "frequency:3")[0].edges == (-inf, 0.5, inf)
    for rule in "width:3", "frequency:3":
        assert cut([5, 5], rule)[0].states == ("[5, 5]",)


def test_infinities_fall_in_the_outer_intervals():
    assert cut([-inf, 0, 10, inf], "width:2")[1].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("rule", [[10, 20], np.array([10, 20]), "cuts:10, 20"])
def test_a_cut_point_belongs_to_the_interval_above(rule):
    assert cut([9.9, 10, 20, None], rule)[1].tolist() == [0, 1, 2, -1]


def entropy(pairs):
    counts = Counter(label for _, label in pairs).values()
    return -sum(n / len(pairs) * log2(n / len(pairs)) for n in counts)


def fayyad_irani(pairs):
    """Try every cut, straight from the paper's formulas."""
    splits = []
    for low, high in pairwise(sorted({x for x, _ in pairs})):
        parts = [p for p in pairs if p[0] <= low], [p for p in pairs if p[0] > low]
        left = sum(len(part) * entropy(part) for part in parts) / len(pairs)
        splits.append((round(left, 11), (low + high) / 2, parts))
    if not splits:
        return []
    left, point, (a, b) = min(splits)
    k, ka, kb = (len({label for _, label in part}) for part in (pairs, a, b))
    delta = log2(3**k - 2) - (k * entropy(pairs) - ka * entropy(a) - kb * entropy(b))
    if entropy(pairs) - left <= (log2(len(pairs) - 1) + delta) / len(pairs):
        return []
    return [*fayyad_irani(a), point, *fayyad_irani(b)]


def test_mdl_matches_brute_force():
    found = set()
    for seed in range(40):
        random = np.random.default_rng(seed)
        labels = random.integers(0, random.integers(2, 5), 120)
        numbers = np.round(labels * random.uniform(0, 12) + random.normal(0, 4, 120))
        expected = fayyad_irani(list(zip(numbers, labels, strict=True)))
        assert list(cut(numbers, "mdl:y", y=labels)[0].edges[1:-1]) == expected
        found.add(len(expected))
    assert found >= {0, 1, 2, 3}


@pytest.mark.parametrize("rule", ["frequency:3", "mdl:y"])
def test_a_weight_counts_like_repeated_rows(rule):
    numbers, weights = np.arange(8.0), [9, 1, 1, 7, 20, 1, 9, 30]
    labels = np.array([0, 1, 0, 0, 1, 0, 1, 0])
    weighted = cut(numbers, rule, weights=weights, y=labels)[0]
    assert weighted == cut(numbers.repeat(weights), rule, y=labels.repeat(weights))[0]
    assert weighted != cut(numbers, rule, y=labels)[0]


def test_mdl_passes_over_rows_that_lack_either_value():
    numbers, labels = [*range(20), 9.9, None], [*"a" * 10, *"b" * 10, None, "a"]
    assert cut(pl.Series(numbers, strict=False, dtype=float), "mdl:y", y=labels)[0].edges[1] == 9.5


def test_a_command_line_cannot_give_a_column_two_rules():
    with pytest.raises(PonderaError, match="'age' has two rules"):
        by_column(["age=none", "age=width:2"])
