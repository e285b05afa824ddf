"""Asking Ninja for a build's commands, and for the files that each one read."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

from orchestrator.builder.cmake.commands import NINJA


def _tool(build: Path, *words: str) -> str:
    command = [str(NINJA), "-t", *words]
    done = subprocess.run(command, cwd=build, capture_output=True, check=False)
    return "" if done.returncode else os.fsdecode(done.stdout).replace(os.linesep, "\n")


def read_commands(build: Path) -> dict[str, str]:
    """By output, as Ninja spells it."""
    steps = json.loads(_tool(build, "compdb", "-x") or "[]", strict=False)
    return {step["output"]: step["command"] for step in steps if step["command"]}


def read_inputs(build: Path) -> dict[str, list[str]]:
    """For each output that is up to date with Ninja's log, the absolute paths that it read."""
    absolute = cache(lambda line: os.path.normpath(build / line[4:]))
    inputs = {}
    for block in _tool(build, "deps").split("\n\n"):
        title, *lines = block.strip("\n").split("\n")
        if lines and title.endswith("(VALID)"):
            inputs[title.rpartition(": #deps ")[0]] = list(map(absolute, lines))
    return inputs
