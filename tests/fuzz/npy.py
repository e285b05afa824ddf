"""The runner's .npy reader, in a process under the address and undefined-behaviour sanitizers."""

import io
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from orchestrator.errors import InputError
from orchestrator.system.resources import RUNTIME_SRC_DIR

_SCRATCH = tempfile.TemporaryDirectory(prefix="orchestrate-npy-")
_INPUT = Path(_SCRATCH.name, "input.npy")


def saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asanyarray(array), version)
    return stream.getvalue()


def seeds():
    cube = np.arange(1, 25).reshape(2, 3, 4)
    arrays = [cube.astype(">i2").T, cube.astype("f2"), cube[:, :0], np.array(True)]
    return [saved(array, version) for array in arrays for version in ((1, 0), (2, 0))]


@cache
def _program():
    if not shutil.which("g++"):
        pytest.skip("needs g++")
    runner, program = RUNTIME_SRC_DIR / "common/runner", Path(_SCRATCH.name, "driver")
    checks = ["-fsanitize=address,undefined", "-fno-sanitize-recover", "-D_GLIBCXX_ASSERTIONS"]
    sources = [Path(__file__).with_name("npy_driver.cc"), runner / "npy.cc"]
    command = ["g++", "-std=c++20", *checks, f"-I{runner}", *sources, "-o", program]
    subprocess.run(command, check=True)
    return program


@cache
def _driver():
    pipe = subprocess.PIPE
    return subprocess.Popen([_program(), _INPUT], stdin=pipe, stdout=pipe, bufsize=0)


def read(data):
    _INPUT.write_bytes(data)
    _driver().stdin.write(b"\n")
    answer = _driver().stdout.readline()
    if answer == b"refused\n":
        raise InputError("refused")
    if answer != b"read\n":
        _driver.cache_clear()
        raise RuntimeError("the reader crashed or hung")
