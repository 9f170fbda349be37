"""One model, used from several threads while kernels load, circuits form, or it is edited."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import pondera

FROM_COLD = """
from concurrent.futures import ThreadPoolExecutor
import pondera

model = pondera.example("disease-test")
def ask(at):
    return pondera.infer(model, {"Test": ["positive", "negative"][at % 2]})["Disease"]["present"]
with ThreadPoolExecutor(8) as pool:
    print(*pool.map(ask, range(4000)))
"""


@pytest.fixture
def restless_threads():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(usual)


def test_threads_agree_while_kernels_load_and_a_circuit_is_made():
    answers = subprocess.check_output([sys.executable, "-c", FROM_COLD], text=True).split()
    expected = [0.08 * 0.75 / 0.0968, 0.08 * 0.25 / (1 - 0.0968)] * 2000
    assert [*map(float, answers)] == pytest.approx(expected, rel=1e-12)


def set_pair(model, chance):
    """Change two tables, so that `B` is "yes" with 0.5 before and after, but not in between."""
    with model.atomic():
        model.set_table("A", [chance, 1 - chance])
        model.set_table("B", [[0.5 / chance, 1 - 0.5 / chance], [0, 1]])


@pytest.mark.parametrize(
    "ask",
    [
        lambda model: pondera.infer(model, targets="B")["B"]["yes"],
        lambda model: pondera.solve(model).utility,
    ],
    ids=["infer", "solve"],
)
def test_an_answer_is_from_before_an_edit_or_after_it(restless_threads, ask):
    model, over = pondera.Model(), threading.Event()
    model.add_chance("A", ["yes", "no"])
    model.add_chance("B", ["yes", "no"], parents="A")
    model.add_utility("Gain", parents="B", table=[1, 0])
    set_pair(model, 1.0)

    def keep_asking():
        answers = {round(ask(model), 12)}
        while not over.is_set():
            answers.add(round(ask(model), 12))
        return answers

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(keep_asking) for _ in range(2)]
        try:
            for at in range(150):
                set_pair(model, chance := 0.5 + at / 300)
                model.rename_node("Gain", "Profit")
                model.rename_node("Profit", "Gain")
                assert pondera.infer(model)["A"]["yes"] == pytest.approx(chance)
        finally:
            over.set()
        assert [reader.result() for reader in readers] == [{0.5}, {0.5}]
