"""When a kernel is interpreted, and when it is compiled."""

import runpy

import pytest

from pondera.engine import jit

SECOND = 1e6


@pytest.fixture
def started(tmp_path):
    """Return a kernel of one fresh installation, as each new process finds it."""
    (tmp_path / "installed.py").write_text("def double(x):\n    return 2 * x\n")
    return lambda: jit.Kernel(runpy.run_path(tmp_path / "installed.py")["double"])


def is_interpreted(kernel, microseconds):
    return kernel.costing(microseconds) is kernel.interpreted


def test_commands_compile_once_interpreting_has_cost_as_much_between_them(started):
    jit.expect_few_jobs(0)
    assert [is_interpreted(started(), 0.9 * SECOND) for _ in range(4)] == [True, True, False, False]


def test_a_long_job_compiles_at_once(started):
    jit.expect_few_jobs()
    assert not is_interpreted(started(), 60 * SECOND)


@pytest.mark.parametrize(
    ("clock", "interpreted"),
    [([0, 0.1, 60], [True, False, False]), ([0, 60, 120], [True, True, True])],
    ids=["loop", "person"],
)
def test_only_a_loop_runs_out_of_patience(started, monkeypatch, clock, interpreted):
    monkeypatch.setattr(jit, "monotonic", iter(clock).__next__)
    jit.allow(0, patience=SECOND / 2)
    kernel = started()
    assert [is_interpreted(kernel, cost) for cost in (SECOND, 1, 1)] == interpreted


def test_a_kernel_that_was_compiled_is_used_by_later_processes(started, monkeypatch):
    monkeypatch.setattr(jit, "_compiled", lambda function, _: function)
    assert started().costing(1)(21) == 42
    jit.expect_few_jobs(0)
    assert not is_interpreted(started(), 1)


def test_without_a_place_for_the_tally_it_compiles(started, tmp_path):
    (tmp_path / "__pycache__").touch()
    jit.expect_few_jobs(0)
    assert not is_interpreted(started(), 1)
