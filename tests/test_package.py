"""The package as users get it."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pondera

ROOT = Path(__file__).parents[1]


def test_a_built_wheel_solves_an_example_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert "pondera/py.typed" in archive.namelist()
        archive.extractall(tmp_path / "site")
    program = "import pondera as p; print(p.__file__, p.solve(p.example('decide-test')).utility)"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment
    )
    origin, utility = printed.decode().rsplit(maxsplit=1)
    assert Path(origin).is_relative_to(tmp_path)
    assert round(float(utility), 4) == 9.5032


def test_every_public_name_exists_is_documented_and_is_typed():
    declared = Path(pondera.__file__).read_text("utf-8")
    for name in pondera.__all__:
        assert getattr(pondera, name).__doc__
        assert f"import {name} as {name}\n" in declared
