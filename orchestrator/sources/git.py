"""Running git, and fetching one commit with its submodules."""

import os
import subprocess
from pathlib import Path

from orchestrator import cache
from orchestrator.errors import DownloadError, without_credentials
from orchestrator.sources.origin import Commit
from orchestrator.system.files import remove
from orchestrator.system.process import tool_environment
from orchestrator.system.progress import Progress

# The same files on every computer.
_SETTINGS = ("core.autocrlf=false", "core.eol=lf", f"core.hooksPath={os.devnull}")


def git(folder: Path, *words: str) -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(
            ["git", *words],
            cwd=folder,
            env=tool_environment() | {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            check=False,
        )
    except FileNotFoundError as error:
        raise DownloadError("git is not on PATH", fix="install git") from error


def failure(url: str, message: str, said: str) -> DownloadError:
    shown = without_credentials(url)
    return DownloadError(
        f"{message} {shown}",
        detail=said.replace(url, shown),
        fix="check the address, the commit, and that `git ls-remote` can reach it",
    )


def _check_out(pin: Commit, folder: Path) -> None:
    # A repository on the network may not name files of this computer as its submodules.
    is_local = pin.url.startswith("file://") or Path(pin.url).is_absolute()
    settings = (*_SETTINGS, *(["protocol.file.allow=always"] if is_local else []))
    options = [word for setting in settings for word in ("-c", setting)]

    def run(*words: str) -> None:
        if (done := git(folder, *options, *words)).returncode:
            raise failure(pin.url, f"cannot fetch the commit {pin.commit} of", done.stderr)

    run("init", "--quiet", f"--object-format={'sha1' if len(pin.commit) == 40 else 'sha256'}")
    run("remote", "add", "--", "origin", pin.url)
    # Some servers hand out a commit only as part of a branch or a tag.
    if git(folder, *options, "fetch", "--quiet", "--depth=1", "origin", pin.commit).returncode:
        run("fetch", "--quiet", "--tags", "origin")
    run("checkout", "--quiet", "--detach", f"{pin.commit}^{{commit}}")
    run("submodule", "--quiet", "update", "--init", "--recursive", "--checkout")
    for repository in list(folder.rglob(".git")):
        remove(repository)


def fetch_commit(name: str, pin: Commit, progress: Progress) -> Path:
    """The cache entry that holds its files."""

    def fill(folder: Path) -> None:
        progress.step(name, f"fetching {without_credentials(pin.url)}")
        _check_out(pin, folder)

    return cache.ensure(cache.entry_path("downloads", "git", pin.commit[:16]), fill, progress)
