"""The compiler of this computer, for the `host` ABI."""

import os
import shutil
import subprocess
import sys

from orchestrator.errors import ToolchainError


def host_compiler(variable: str, default: str) -> str:
    """The program that CC or CXX names, else `default`."""
    if sys.platform != "linux":
        raise ToolchainError(
            "the host ABI builds only on Linux", fix="build an Android ABI, such as --abi arm64-v8a"
        )
    name = os.environ.get(variable) or default
    if (path := shutil.which(name)) is None:
        raise ToolchainError(
            f"the host ABI needs a compiler, and {name!r} is not a program on PATH",
            fix=f"install one (`sudo apt install g++`), or set {variable} to its path",
        )
    return path


def compiler_version(compiler: str) -> str:
    answer = subprocess.run([compiler, "--version"], capture_output=True, text=True, check=False)
    if answer.returncode:
        raise ToolchainError(f"`{compiler} --version` failed", detail=answer.stderr)
    return answer.stdout.partition("\n")[0]
