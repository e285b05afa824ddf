"""examples/github_actions is a valid workflow, and its commands work in their order."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.cli import ROOT
from tests.support.manual import shell

WORKFLOW = ROOT / "examples/github_actions/android.yml"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_it():
    process = subprocess.run(["actionlint", WORKFLOW], capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr


def test_its_commands(tmp_path):
    project = shutil.copytree(Path(__file__).with_name("sample"), tmp_path / "project")
    matrix, build, *rest = re.findall(r"(orchestrate (?:matrix|[bpa]\w+.*))", WORKFLOW.read_text())
    job = json.loads(shell(matrix, project))["include"][0]
    assert set(re.findall(r"\{\{ matrix\.([\w-]+)", WORKFLOW.read_text())) == job.keys()
    shell("\n".join([build, *rest]), project, ABI=job["abi"])
    assert json.loads((project / "audit.sarif").read_text())["runs"][0]["results"] == []
