"""The README's commands, and installs outside the checkout, each with an empty cache."""

import re
import subprocess
import sys
import zipfile

import pytest

from tests.support.cli import ROOT
from tests.support.manual import shell, steps
from tests.support.projects import git

LIBRARY = "dist/jniLibs/arm64-v8a/libtvm_runtime.so"


@pytest.fixture
def clone(tmp_path):
    git(tmp_path, "clone", "-q", ROOT, "clone")
    return tmp_path / "clone"


def wheel_of(source, folder):
    command = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, source]
    subprocess.run(command, check=True)
    return next(folder.glob("orchestrate_android-*-py3-none-any.whl"))


def test_the_wheel_holds_all_that_a_build_reads(clone, tmp_path):
    folders = ("orchestrator", "recipes", "runtime_src", "toolchains")
    tracked = git(clone, "ls-files", *folders).split()
    with zipfile.ZipFile(wheel_of(clone, tmp_path)) as wheel:
        shipped = [name for name in wheel.namelist() if not name.endswith("/")]
    inside = {re.sub(r"^orchestrator/(data/)?", "", name) for name in shipped}
    assert {name.removeprefix("orchestrator/") for name in tracked} - inside == set()


@pytest.mark.full
def test_the_readmes_first_command(clone, empty_cache):
    commands, _ = steps(ROOT / "README.md")[0]
    assert "audit passed" in shell(commands, clone)
    assert (clone / LIBRARY).is_file()


@pytest.mark.full
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_builds_when_installed_elsewhere(clone, tmp_path, empty_cache, source):
    what = wheel_of(clone, tmp_path) if source == "wheel" else f"git+{clone.as_uri()}"
    (work := tmp_path / "work").mkdir()
    shell('python -m venv env; env/bin/pip install -q "$WHAT"', work, WHAT=str(what))
    clone.rename(tmp_path / "gone")
    assert "audit passed" in shell("env/bin/orchestrate build --abi arm64-v8a", work)
    assert (work / LIBRARY).is_file()
