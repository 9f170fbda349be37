"""One seed gives one result, wherever the draws are evaluated and however they are cut up."""

import itertools
import json
import multiprocessing
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache, partial

import distributed
import numpy as np
import psutil
import pytest

import pondera
from pondera import Criterion, Distribution, PonderaError
from pondera.base import progress
from pondera.cli import cluster as connection
from pondera.cli import main
from pondera.engine import chunks

PLACES = ["threads", "one thread", "processes", "dask executor", "dask client"]
DRAWS, STAGES = 23, [f"stage {at}" for at in range(9)]


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    local["scheduler_kwargs"] = {"dashboard": False}  # its health pages still need that address
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.fixture(params=PLACES)
def executor(request):
    pondera.set_threads({"threads": 3, "one thread": 1}.get(request.param))
    if request.param == "dask executor":
        yield request.getfixturevalue("client").get_executor()
    else:
        fixture = {"processes": "processes", "dask client": "client"}.get(request.param)
        yield fixture and request.getfixturevalue(fixture)
    pondera.set_threads(None)


def diagram(kind):
    """Sums over nine stages, which are long enough for their order to show in the last bit."""
    model = pondera.Model(kind=kind, criteria=[Criterion("cost", "cost"), Criterion("health")])
    model.set_parameter("mix", [1 / 9] * 9, distribution=Distribution("dirichlet", alpha=[3] * 9))
    model.set_parameter("hit", 0.8, distribution=Distribution("beta", alpha=8, beta=2))
    model.set_parameter("price", 900, distribution=Distribution("gamma", mean=900, sd=200))
    model.add_chance("Stage", STAGES, table=[f"mix[{at}]" for at in range(9)])
    model.add_decision("Test", ["no", "yes"])
    found = [[[1, 0]] * 9, [["rest", f"hit * {at + 1} / 9"] for at in range(9)]]
    model.add_chance("Result", ["clear", "found"], parents=["Test", "Stage"], table=found)
    model.add_decision("Treat", ["no", "yes"], parents=["Test", "Result"][: 1 + (kind != "dan")])
    if kind == "dan":
        model.reveal("Test", "Result", "yes")
    bills, years = [[0, "price"], [70, "70 + price"]], [[9 - at, "7 + hit"] for at in range(9)]
    model.add_utility("Bill", parents=["Test", "Treat"], table=bills, criterion="cost")
    model.add_utility("Life", parents=["Stage", "Treat"], table=years, criterion="health")
    return model


def model_named(name):
    return pondera.example(name) if name in ("hiv", "hip") else diagram(name)


@cache
def in_one_piece(name):
    return pondera.psa(model_named(name), DRAWS, seed=5, chunk=DRAWS)


# A cohort's every bit is the same. The compiled kernel that sums a diagram's factors may fuse and
# reorder its additions, by the number of draws in a chunk, and the interpreted one does not.
@pytest.mark.parametrize(
    ("name", "rounding"), [("hiv", 0), ("hip", 0), ("influence-diagram", 1e-14), ("dan", 1e-14)]
)
def test_the_result_is_the_same_on_any_executor_and_in_any_chunks(name, rounding, executor):
    expected = in_one_piece(name)
    assert len(np.unique(expected.effect[:, 0])) == DRAWS
    for chunk in (1, 7, None):
        found = pondera.psa(model_named(name), DRAWS, seed=5, executor=executor, chunk=chunk)
        assert found.names == expected.names
        np.testing.assert_allclose(found.cost, expected.cost, rtol=rounding, atol=0)
        np.testing.assert_allclose(found.effect, expected.effect, rtol=rounding, atol=0)


@pytest.mark.parametrize(("name", "parameter"), [("hiv", "relative_risk"), ("dan", "hit")])
def test_an_impossible_draw_gives_one_message_everywhere(name, parameter, executor):
    def refusal(**where):
        with pytest.raises(PonderaError, match=rf"in draw [1-9]\d*, .*{parameter}=-") as error:
            pondera.psa(model, 60, seed=3, **where)
        return str(error.value), error.value.parameters

    model = model_named(name)
    model.set_parameter(parameter, 0.2, distribution=Distribution("normal", mean=0.2, sd=0.14))
    assert refusal(executor=executor, chunk=7) == refusal(chunk=60)


def test_what_is_no_executor_is_refused():
    with pytest.raises(PonderaError, match="an executor needs a submit method"):
        pondera.psa(pondera.example("hiv"), 10, executor="dask")


def test_a_cluster_is_sent_what_the_jobs_share_only_once(client):
    class Shared:
        sent = 0

        def __reduce__(self):
            self.sent += 1
            return int, ("100",)

    def times_sent(count):
        shared = Shared()
        jobs = (partial(int.__add__, shared, at) for at in range(count))
        with chunks.results(jobs, count, client, "Adding") as results:
            assert list(results) == list(range(100, 100 + count))
        return shared.sent

    assert times_sent(20) == times_sent(1)


@contextmanager
def interrupted_after_one_chunk():
    @contextmanager
    def listener(*_):
        def advance(_):
            raise KeyboardInterrupt

        yield advance

    with progress.reported_to(listener), pytest.raises(KeyboardInterrupt):
        yield


def test_an_interrupt_drops_the_chunks_not_yet_started():
    started, gate = [], threading.Event()

    def job(_, at):
        started.append(at)
        return at == 0 or gate.wait(30)

    with ThreadPoolExecutor(1) as pool:
        jobs = (partial(job, None, at) for at in range(1000))
        with interrupted_after_one_chunk(), chunks.results(jobs, 1000, pool, "Waiting") as results:
            list(results)
        gate.set()
    assert started in ([0], [0, 1])


def test_an_interrupt_leaves_no_task_on_a_cluster(client):
    def job(_, at):
        return at == 0 or distributed.Event("gate").wait(30)

    def wanted(dask_scheduler):
        return [key for key, task in dask_scheduler.tasks.items() if task.who_wants]

    worker = next(iter(client.nthreads()))
    jobs = (partial(job, None, at) for at in range(1000))
    executor = client.get_executor(workers=[worker])
    with interrupted_after_one_chunk(), chunks.results(jobs, 1000, executor, "Waiting") as results:
        list(results)
    # The scheduler takes a client's messages in order, so it has heard of the interrupt by now.
    client.submit(int, pure=False, workers=list(client.nthreads().keys() - {worker})).result()
    left = [key for key in client.run_on_scheduler(wanted) if not key.startswith("int")]
    distributed.Event("gate", client).set()
    assert left == []


def test_a_worker_that_dies_is_a_users_error():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        work = chunks.results([partial(os._exit, 1)], 1, pool, "Dying")
        with pytest.raises(PonderaError, match="did not finish the work"), work as results:
            list(results)


def test_a_worker_lost_in_mid_run_changes_no_draw(client):
    before, counter = client.run(os.getpid), itertools.count()

    def advance(_):
        if next(counter) == 3:
            psutil.Process(next(iter(before.values()))).kill()

    with progress.reported_to(lambda title, _: nullcontext(advance if "draws" in title else abs)):
        found = pondera.psa(model_named("hip"), DRAWS, seed=5, executor=client, chunk=1)
    client.wait_for_workers(2)  # which its nanny restores
    assert client.run(os.getpid) != before
    np.testing.assert_array_equal(found.cost, in_one_piece("hip").cost)
    np.testing.assert_array_equal(found.effect, in_one_piece("hip").effect)


def test_the_command_uses_a_cluster(client):
    words = ["psa", "hiv", "-n", "500", "--seed", "1", "--chunk", "100", "--json"]
    with distributed.get_task_stream(client) as stream:
        done = subprocess.run(
            [sys.executable, "-m", "pondera", *words, "--dask", client.scheduler.address],
            capture_output=True,
            text=True,
        )
    assert (done.returncode, done.stderr) == (0, "")
    on_threads = pondera.psa(pondera.example("hiv"), 500, seed=1).estimates()
    assert json.loads(done.stdout) == on_threads.to_dict()
    assert sum("chunk" in task["key"] for task in stream.data) == 5


@pytest.fixture
def complaint(capsys, monkeypatch):
    monkeypatch.setattr("pondera.engine.jit.expect_few_jobs", lambda: None)

    def complaint(address):
        with pytest.raises(SystemExit) as stop:
            main(["psa", "hiv", "--dask", address])
        out, err = capsys.readouterr()
        assert (stop.value.code, out, err.count("\n")) == (2, "", 1)
        return err

    return complaint


@pytest.fixture
def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


def test_the_command_says_when_nothing_listens(complaint, closed_port, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE", 0.2)
    assert f"no Dask scheduler answers at {closed_port}" in complaint(closed_port)
    assert "needs a scheduler's address" in complaint("")


def test_the_command_says_when_dask_is_missing(complaint, closed_port, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "Dask, which is not installed" in complaint(closed_port)


def test_the_command_refuses_workers_with_another_version(complaint, client, monkeypatch):
    monkeypatch.setattr(distributed.Client, "run", lambda *_, **__: {"far away": "0.0.1"})
    assert "worker far away has Pondera 0.0.1" in complaint(client.scheduler.address)
