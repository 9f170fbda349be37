"""Gains and p-values against their definitions."""

from math import prod

import numpy as np
import polars as pl
import pytest
from scipy import stats
from structure_oracle import family_score, parents_in, random_cases, rows_of

import pondera
from pondera.learning.counting import Counter
from pondera.learning.independence import TESTS, Independence

SCORES = ["sparse", "bic", "aic", "entropy", "k2", "bd", "bdeu"]


def check_gains(frame, start, count, **options):
    def total(links, children):
        parents = parents_in(links, children)
        return sum(family_score(frame, child, parents[child], **options) for child in children)

    learner = pondera.Learner(frame, max_parents=9, **options)
    learner.set_links(start)
    proposals = learner.proposals(count, only_positive=False)
    assert {one.edit.verb for one in proposals} == {"add", "remove", "reverse"}
    assert [one.gain for one in proposals] == sorted((one.gain for one in proposals), reverse=True)
    for one in proposals:
        verb, *link, _ = one.edit
        after = set(start) ^ {tuple(link)} | ({tuple(link[::-1])} if verb == "reverse" else set())
        assert one.gain == pytest.approx(total(after, link) - total(start, link), abs=1e-5)


@pytest.mark.parametrize("score", SCORES)
def test_each_gain_is_a_difference_of_scores(score, both_ways):
    start = [("A", "D"), ("B", "D"), ("C", "D"), ("E", "A")]
    check_gains(random_cases(1, 6, 150)[1], start, 99, score=score)


@pytest.mark.parametrize(("score", "alpha"), [("bd", 0.3), ("bdeu", 10)])
def test_a_prior_of_one_s_own(score, alpha):
    check_gains(random_cases(2, 4, 200)[1], [("A", "B")], 99, score=score, alpha=alpha)


@pytest.mark.parametrize("score", ["bic", "bdeu"])
@pytest.mark.parametrize("weighing", ["none", "equal", "unequal"])
def test_gains_of_a_large_family_over_several_blocks_of_cases(score, weighing):
    frame = random_cases(3, 11, 11_000, most_states=4)[1]
    unequal = np.random.default_rng(0).uniform(0.1, 3, len(frame)).tolist()
    weights = {"none": None, "equal": [2.5] * len(frame), "unequal": unequal}[weighing]
    learner = pondera.Learner(frame, score=score, weights=weights)
    for count in 3, 5:
        parents = list("BCDEF"[:count])
        learner.set_links((parent, "A") for parent in parents)
        gains = {one.edit[:3]: one.gain for one in learner.proposals(999, only_positive=False)}
        before = family_score(frame, "A", parents, score, weights=weights)
        for verb, other in ("add", "K"), ("remove", "C"):
            after = family_score(frame, "A", {*parents} ^ {other}, score, weights=weights)
            assert gains[verb, other, "A"] == pytest.approx(after - before, abs=1e-5)


def p_value(frame, one, other, given, test):
    statistic, rows = 0.0, frame.select(one, other, *given).drop_nulls()
    for stratum in rows.partition_by(given) if given else [rows]:
        table = stats.contingency.crosstab(stratum[one].to_list(), stratum[other].to_list()).count
        power = "log-likelihood" if test == "g" else "pearson"
        statistic += stats.chi2_contingency(table, correction=False, lambda_=power).statistic
    sizes = [len(frame[name].dtype.categories) for name in (one, other, *given)]
    return stats.chi2.sf(statistic, (sizes[0] - 1) * (sizes[1] - 1) * prod(sizes[2:]))


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("blank", [0, 0.1])
def test_p_values_match_scipy(test, blank, both_ways):
    frame, random = random_cases(4, 10, 300, density=0.2)[1], np.random.default_rng(1)
    kept = {name: pl.Series(random.random(len(frame)) >= blank) for name in frame.columns}
    frame = frame.select(pl.when(kept[name]).then(name).alias(name) for name in frame.columns)
    tester = Independence(Counter(pondera.prepare(frame)), TESTS[test])
    for size in 0, 1, 4:
        given = list("BCDE"[:size])
        found = tester.p_values([((*range(1, size + 1), 0), [5, 6, 7, 8, 9])])
        expected = [p_value(frame, "A", other, given, test) for other in "FGHIJ"]
        assert found == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("test", TESTS)
def test_a_test_that_the_cases_cannot_inform_gives_one(test):
    frame = rows_of({"XYZK": None, "0000": 10, "1110": 10})
    tester = Independence(Counter(pondera.prepare(frame)), TESTS[test])
    assert tester.p_values([((3, 1), [2]), ((1,), [0])]).tolist() == [1, 1]  # X, Y | Z; X, K


def many_states(seed, count, blank=0.0):
    """Return related columns of 2 to 40 states, some of which have no rows of bits."""
    random = np.random.default_rng(seed)
    cause = random.integers(40, size=count)
    sizes = dict(zip("ABCDEFGHIJ", [30, 3, 40, 2, 7, 26, 4, 3, 12, 2], strict=True))
    columns = []
    for name, size in sizes.items():
        states = [f"s{state}" for state in range(size)]
        drawn = (cause + random.integers(3, size=count)) * size // 42
        cells = [None if random.random() < blank else states[at] for at in drawn]
        columns.append(pl.Series(name, cells, pl.Enum(states)))
    return pl.DataFrame(columns)


@pytest.mark.parametrize("score", ["bic", "bdeu"])
def test_gains_with_many_states_whichever_family_met_a_set_first(score):
    frame = many_states(5, 2500)
    learner = pondera.Learner(frame, score=score)
    for child, parents in ("A", "BD"), ("B", "AD"), ("D", "AB"), ("E", "B"):
        learner.set_links((parent, child) for parent in parents)
        gains = {one.edit[:3]: one.gain for one in learner.proposals(999, only_positive=False)}
        before = family_score(frame, child, parents, score)
        for verb, other in ("add", "J"), ("add", "I"), ("remove", parents[0]):
            after = family_score(frame, child, {*parents} ^ {other}, score)
            assert gains[verb, other, child] == pytest.approx(after - before, abs=1e-5)


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("blank", [0, 0.1])
def test_statistics_with_many_states_are_the_same_when_asked_again(test, blank):
    frame = many_states(6, 1500, blank)
    cases, power = Counter(pondera.prepare(frame)), "log-likelihood" if test == "g" else "pearson"
    for given, one in (4, 0), (0, 4), (4, 1), (4, 0):
        others = [2, 3, 5, 6, 8, 9]
        found = cases.measure([((given, one), others)], TESTS[test])
        for other, statistic in zip(others[::2], found[::2], strict=True):
            rows = frame.select(pl.nth(given, one, other).to_physical()).drop_nulls().to_numpy()
            strata = (rows[rows[:, 0] == state, 1:] for state in set(rows[:, 0]))
            tables = (stats.contingency.crosstab(*stratum.T).count for stratum in strata)
            tests = (stats.chi2_contingency(t, correction=False, lambda_=power) for t in tables)
            assert statistic == pytest.approx(sum(one.statistic for one in tests), abs=1e-7)
