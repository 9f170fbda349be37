"""A kill, a full disk or an interrupt loses no file, and leaves no wrong answer behind."""

import inspect
import itertools
import subprocess
import sys
from functools import partial

import pytest

import pondera

SAVES = {
    "toml": "convert hiv",
    "html": "report asia -o",
    "xlsx": "report hiv -o",
    "csv": "sample asia -n 3000 -o",
    "parquet": "sample asia -n 3000 -o",
    "cases.xlsx": "sample asia -n 3000 -o",
}
# Past the limit a write fails as on a full disk, or with SIG_DFL kills the process in mid-file.
WITH_LITTLE_ROOM = """
import resource, signal
from pondera.cli import main
from pondera.engine import jit

jit.allow(float("inf"))
signal.signal(signal.SIGXFSZ, signal.{})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
"""


def saved_over(path, command, handler, work="main()"):
    pytest.importorskip("resource")
    path.write_text("what was there")
    script = WITH_LITTLE_ROOM.format(handler) + work
    words = [sys.executable, "-B", "-c", script, *command.split(), path]
    return subprocess.run(words, capture_output=True, text=True)


@pytest.mark.parametrize("ending", SAVES)
def test_a_full_disk_is_named_and_spares_the_old_file(tmp_path, ending):
    done = saved_over(path := tmp_path / f"étude 1.{ending}", SAVES[ending], "SIG_IGN")
    [message] = done.stderr.splitlines()
    assert (done.returncode, path.read_text()) == (2, "what was there")
    assert "was not saved: File too large" in message
    assert [*tmp_path.iterdir()] == [path]


@pytest.mark.parametrize("ending", ["toml", "html", "xlsx", "csv"])
def test_a_kill_in_mid_save_spares_the_old_file(tmp_path, ending):
    done = saved_over(path := tmp_path / f"study.{ending}", SAVES[ending], "SIG_DFL")
    assert done.returncode < 0
    assert path.read_text() == "what was there"
    assert [draft.stat().st_size for draft in tmp_path.glob(".study*")] == [500]


def interrupted(work, calls):
    """Raise what Ctrl-C raises, at Pondera's call with this number. Say whether that came."""
    counter, home = itertools.count(), pondera.__path__[0]

    def watch(frame, event, _):
        code = frame.f_code  # of no generator, as Python drops what one raises while it is freed
        is_ours = code.co_filename.startswith(home) and not code.co_flags & inspect.CO_GENERATOR
        if event == "call" and is_ours and next(counter) == calls:
            raise KeyboardInterrupt

    sys.setprofile(watch)
    try:
        work()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False


@pytest.mark.parametrize(
    ("name", "analyse"),
    [
        ("asia", lambda model: pondera.infer(model, {"xray": "yes"})),
        ("oil-wildcatter", pondera.solve),
        ("hiv", pondera.cea),
        ("hiv", lambda model: pondera.psa(model, 20, seed=1).estimates()),
    ],
)
def test_a_model_answers_rightly_after_an_interrupt_at_any_point(name, analyse):
    expected, calls = analyse(pondera.example(name)).to_dict(), 1
    while interrupted(partial(analyse, model := pondera.example(name)), calls):
        assert analyse(model).to_dict() == expected
        calls += 1 + calls // 4
    assert calls > 50


def test_it_works_without_what_only_posix_has(tmp_path):
    script = """
import os, sys
for name in ("fork", "sched_getaffinity", "getuid", "fchmod", "register_at_fork", "killpg"):
    vars(os).pop(name, None)
sys.modules.update(fcntl=None, resource=None, termios=None)
import pondera
pondera.save(pondera.example("hiv"), sys.argv[1])
print(pondera.psa(pondera.load(sys.argv[1]), 50, seed=1).cost.mean())
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "VIH é.toml"])
    assert float(printed) == pytest.approx(
        pondera.psa(pondera.example("hiv"), 50, seed=1).cost.mean()
    )


@pytest.mark.parametrize("handler", ["SIG_IGN", "SIG_DFL"])
def test_the_editors_save_spares_the_old_file(tmp_path, handler):
    save = """
from pathlib import Path
import pondera, sys
from pondera.editor.document import Document
from pondera.editor.folder import Folder
path = Path(sys.argv[1])
Document(Folder(path.parent), pondera.example("hiv")).save(path, overwrite=True)
"""
    done = saved_over(path := tmp_path / "study.toml", "", handler, save)
    assert "was not saved" in done.stderr if handler == "SIG_IGN" else done.returncode < 0
    assert path.read_text() == "what was there"
