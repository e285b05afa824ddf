import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.cli import ROOT
from tests.support.models import target_arguments

EXAMPLE = ROOT / "examples" / "plus_one"


def test_the_readme_commands_print_its_answer(abi, tmp_path):
    commands, answer = re.findall(r"```\w+\n(.*?)```", (EXAMPLE / "README.md").read_text(), re.S)
    commands = commands.replace("arm64-v8a", abi)
    commands = commands.replace(f"--abi {abi}", shlex.join(target_arguments(abi)))
    shutil.copy(EXAMPLE / "compile_model.py", tmp_path)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    printed = subprocess.check_output(
        ["sh", "-ec", commands], cwd=tmp_path, env={**os.environ, "PATH": path}, text=True
    )
    assert printed.endswith(answer)
