"""ncnn's pinned sources, as published, and the scripts that read them."""

import os
import subprocess
import sys

from orchestrator.sources.pinned import unpack
from orchestrator.system.resources import RUNTIME_SRC_DIR
from tests.support.pinned import pinned_archive


def run_cut_script(source, folder, off, layers):
    command = [sys.executable, "-B", RUNTIME_SRC_DIR / "ncnn/scripts/cut.py", source, folder]
    command += ["--off", *off, "--layers", *layers]
    environment = {**os.environ, "PYTHONPATH": str(RUNTIME_SRC_DIR / "common/cut")}
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def pinned_sources():
    return unpack("ncnn", pinned_archive("ncnn"))
