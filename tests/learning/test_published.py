"""The figures of OpenMarkov's tutorial, chapter 2, from the counts behind each of them."""

from itertools import combinations

import polars as pl

import pondera


def counted(names, counts):
    rows = [[*cells, count] for cells, count in counts.items()]
    return pl.DataFrame(rows, schema=[*names, "n"], orient="row")


def test_the_first_gains_of_k2_on_asia10k():
    first = counted(["Bronchitis", "Dyspnea"], {"00": 4864, "01": 685, "10": 852, "11": 3599})
    second = counted(["LungCancer", "Either"], {"00": 9349, "01": 89, "11": 562})
    found = [pondera.Learner(c, score="k2", weights="n").proposals() for c in (first, second)]
    assert [(one.text, round(one.gain, 2)) for one in (*found[0], found[1][0])] == [
        ("add Dyspnea -> Bronchitis", 2577.12),
        ("add Bronchitis -> Dyspnea", 2577.11),
        ("add LungCancer -> Either", 1896.85),
    ]


def test_pc_removes_seven_links_of_asia10k_without_conditioning():
    both_present = [  # of 10,000 cases, for each pair of variables
        [4969, 516, 47, 44, 552, 754, 2985, 2730],
        [516, 562, 5, 8, 562, 546, 319, 448],
        [47, 5, 94, 7, 12, 13, 47, 50],
        [44, 8, 7, 97, 97, 95, 36, 75],
        [552, 562, 12, 97, 651, 633, 354, 518],
        [754, 546, 13, 95, 633, 1103, 540, 697],
        [2985, 319, 47, 36, 354, 540, 4451, 3599],
        [2730, 448, 50, 75, 518, 697, 3599, 4284],
    ]
    links = 0
    for a, b in combinations(range(8), 2):
        both, one, other = both_present[a][b], both_present[a][a], both_present[b][b]
        cells = {
            "11": both,
            "10": one - both,
            "01": other - both,
            "00": 10_000 - one - other + both,
        }
        rows = counted("AB", {cell: count for cell, count in cells.items() if count})
        links += len(pondera.learn(rows, method="pc", weights="n").links)
    assert 28 - links == 7


def test_the_first_conditional_test_on_asia10k():
    cells = {"000": 9267, "001": 82, "010": 549, "011": 5, "110": 90, "111": 7}
    rows = counted(["Tuberculosis", "Either", "Visit"], cells)
    first = pondera.Learner(rows, method="pc", weights="n").proposals()[0]
    assert (first.text, first.given) == ("remove Either - Visit", ("Tuberculosis",))
    assert round(first.p, 4) == 0.9981


def test_adult_loses_583_rows(tmp_path):
    patterns = {"a,a,a": 30162, "a,a,?": 556, "?,?,a": 1809, "?,?,?": 27, "a,?,a": 7}
    lines = "".join(f"{pattern},x\n" * count for pattern, count in patterns.items())
    (tmp_path / "adult.csv").write_text(f"workclass,occupation,country,income\n{lines}")
    rules = {"workclass": "state", "occupation": "state", "*": "erase"}
    assert 32_561 - len(pondera.prepare(tmp_path / "adult.csv", missing=rules)) == 583
