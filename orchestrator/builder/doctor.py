"""What this computer has for building and running, and how to get the rest."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from orchestrator.android.abi import HOST
from orchestrator.builder.cmake.commands import CMAKE, NINJA, check_cache_path
from orchestrator.builder.plan.options import BuildOptions
from orchestrator.builder.plan.targets import toolchain_request
from orchestrator.cache import cache_root
from orchestrator.errors import OrchestrateError, ToolchainError, without_credentials
from orchestrator.runtimes.recipes import default_recipe, local_file
from orchestrator.toolchain import embedded
from orchestrator.toolchain.select import ToolchainRequest, select_toolchain

NEEDED_FREE_BYTES = 2 * 10**9

_INSTALLERS = {
    "linux": "sudo apt install {}, or your system's equivalent",
    "darwin": "brew install {}",
    "win32": "winget install {}",
}
# Program, what it is for, and its package for each installer.
_OPTIONAL_PROGRAMS = (
    (
        "adb",
        "`run` and `serve` on a phone",
        ("adb", "android-platform-tools", "Google.PlatformTools"),
    ),
    ("qemu-aarch64", "`run --android-root`", ("qemu-user", None, None)),
    ("javac", "the Java API", ("default-jdk-headless", "temurin", "Microsoft.OpenJDK.17")),
    ("ccache", "`--launcher ccache`", ("ccache", "ccache", "Ccache.Ccache")),
)


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "absent", "broken"]
    """`absent` is an optional part; `broken` stops a build."""
    detail: str
    fix: str | None = None


def _check(name: str, probe: Callable[[], str], *, optional: bool = False) -> Check:
    try:
        return Check(name, "ok", probe())
    except OrchestrateError as error:
        detail = f"{error.message}: {error.detail}" if error.detail else error.message
        return Check(name, "absent" if optional else "broken", detail, error.fix)


def _version_of(program: Path) -> str:
    try:
        answer = subprocess.run([program, "--version"], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        fix = f"pip install --force-reinstall {program.stem}"
        raise ToolchainError(f"{program} does not run: {error}", fix=fix) from error
    return answer.stdout.partition("\n")[0]


def _cache() -> str:
    root = cache_root()
    check_cache_path()
    existing = next(folder for folder in (root, *root.parents) if folder.exists())
    elsewhere = "set ORCHESTRATE_CACHE_DIR to another folder"
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise OrchestrateError(f"{root} cannot be written", fix=elsewhere)
    free = shutil.disk_usage(existing).free
    summary = f"{root}, {free / 10**9:.1f} GB free"
    if free < NEEDED_FREE_BYTES:
        raise OrchestrateError(summary, fix=f"run `orchestrate cache prune --all`, or {elsewhere}")
    return summary


def _index() -> str:
    from orchestrator.sources.index import index_settings

    settings = index_settings()
    places = [without_credentials(url) for url in (*settings.index_urls, *settings.find_links)]
    return ", ".join(places) or "none: only what is cached can be built"


def _android_toolchain() -> str:
    recipe = default_recipe(local_file())
    abi = next((abi for abi in recipe.spec.abis if abi != HOST), "arm64-v8a")
    toolchain = select_toolchain(abi, recipe.spec.api, toolchain_request(recipe, BuildOptions()))
    state = str(toolchain.root)
    if toolchain.kind == "embedded":
        state = "ready" if embedded.is_ready(abi, toolchain.api) else "fetched by the first build"
    return f"{toolchain.kind}, {toolchain.version} ({state}): {toolchain.why}"


def doctor() -> list[Check]:
    return list(_checks())


def _checks() -> Iterator[Check]:
    yield _check("cmake", lambda: _version_of(CMAKE))
    yield _check("ninja", lambda: _version_of(NINJA))
    yield _check("cache", _cache)
    yield _check("index", _index)
    yield (recipe := _check("recipe", lambda: str(default_recipe(local_file()).path)))
    if recipe.status == "ok":
        yield _check("toolchain", _android_toolchain)
    yield _check(
        "host", lambda: select_toolchain(HOST, 0, ToolchainRequest()).version, optional=True
    )
    system = sys.platform if sys.platform in _INSTALLERS else "linux"
    for program, purpose, packages in _OPTIONAL_PROGRAMS:
        package = dict(zip(_INSTALLERS, packages, strict=True))[system]
        if path := shutil.which(program):
            yield Check(program, "ok", path)
        elif package:
            fix = _INSTALLERS[system].format(package)
            yield Check(program, "absent", f"needed only for {purpose}", fix)
        else:
            yield Check(program, "absent", f"needed only for {purpose}, which needs Linux")
