"""Running programs on a real Android loader under qemu-user."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from orchestrator.android.abi import ABIS

ROOTS_VARIABLE = "ORCHESTRATE_TEST_ANDROID_ROOTS"


def android_root(abi):
    """The configured folder whose system/bin holds a loader for `abi`; skips without one."""
    facts = ABIS[abi]
    for root in filter(None, os.environ.get(ROOTS_VARIABLE, "").split(os.pathsep)):
        loader = Path(root, "system/bin", "linker64" if facts.bits == 64 else "linker")
        if loader.is_file() and loader.read_bytes()[18] == facts.elf_machine:
            if not shutil.which(facts.qemu):
                pytest.skip(f"{facts.qemu} is needed to run a real Android system")
            return Path(root)
    pytest.skip(f"{ROOTS_VARIABLE} names no real Android system for {abi}")


def run_on(abi, program, *arguments, library_dirs=(), env=None, cwd=None):
    """Run `program` on Android's loader, or directly if `abi` is host."""
    command = [str(program), *map(str, arguments)]
    search = [str(folder) for folder in library_dirs]
    environment = {**os.environ, **(env or {})}
    if abi == "host":
        environment["LD_LIBRARY_PATH"] = ":".join(search)
    else:
        root = android_root(abi)
        system = root / "system" / ("lib64" if ABIS[abi].bits == 64 else "lib")
        path = ":".join([str(system), *search])
        command = [ABIS[abi].qemu, "-L", str(root), "-E", f"LD_LIBRARY_PATH={path}", *command]
    return subprocess.run(
        command, capture_output=True, text=True, env=environment, cwd=cwd, timeout=600
    )
