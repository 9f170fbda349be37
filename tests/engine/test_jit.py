"""When a kernel is interpreted, and when it is compiled."""

import runpy
from math import inf

import pytest

from pondera.engine import jit

SECOND = 1e6


class Clock:
    now = 0.0

    def read(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(jit, "monotonic", clock.read)
    monkeypatch.setattr(jit, "thread_time", clock.read)
    return clock


@pytest.fixture
def started(tmp_path, monkeypatch, clock):
    """Return a kernel of one fresh installation, as each new process finds it."""
    monkeypatch.setattr(jit, "_compiled", lambda *_: lambda *_: False)
    source = tmp_path / "installed.py"
    source.write_text("def work(seconds):\n    clock.now += seconds\n    return True\n")
    return lambda: jit.Kernel(runpy.run_path(source, {"clock": clock})["work"])


def is_interpreted(kernel, seconds, estimate=None):
    return kernel.costing(SECOND * (estimate or seconds))(seconds)


def test_commands_compile_once_interpreting_has_cost_as_much_between_them(started):
    jit.allow(0, patience=inf)
    assert [is_interpreted(started(), 0.8) for _ in range(4)] == [True, True, False, False]


def test_estimates_that_are_too_high_do_not_add_up(started):
    jit.allow(0, patience=inf)
    assert all(is_interpreted(started(), 0.01, estimate=1) for _ in range(20))


def test_a_long_job_compiles_at_once_and_later_processes_gain_by_it(started):
    jit.allow(0, patience=inf)
    assert not is_interpreted(started(), 60)
    assert not is_interpreted(started(), 0.001)


@pytest.mark.parametrize(("pause", "second"), [(0.1, False), (60, True)], ids=["loop", "person"])
def test_only_a_loop_runs_out_of_patience(started, clock, pause, second):
    jit.allow(0, patience=SECOND / 2)
    kernel = started()
    assert is_interpreted(kernel, 1)
    clock.now += pause
    assert is_interpreted(kernel, 0.001) == second


def test_without_a_place_for_the_tally_it_compiles(started, tmp_path):
    (tmp_path / "__pycache__").touch()
    jit.allow(0, patience=inf)
    assert not is_interpreted(started(), 0.001)
