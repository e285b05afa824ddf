"""Facts outside a build's key that the build read. A cached result serves while they all hold."""

import glob
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Literal

from orchestrator import cache
from orchestrator.cache.hashes import Hashes
from orchestrator.sources.folder import Folder
from orchestrator.system.files import changed_ns
from orchestrator.system.process import tool_environment
from orchestrator.toolchain.host import tool_version

Probe = tuple[Literal["variable", "file", "names", "tree", "glob", "program", "version"], str]
"""Variables by pattern; a file's contents; a folder's names, or contents; a pattern's matches;
the program that PATH gives for a name; what it says its version is."""

MOST_FILES = 50_000
UNKNOWN = "?"
"""As a recorded answer, it never holds."""


class _UnsteadyError(Exception):
    pass


def files_in(folder: str, *, with_bulk: bool = False) -> list[str]:
    """Raises OverflowError for a folder too large to look through at every build."""
    source = Folder(Path(folder), skip=[cache.cache_root()], most_files=MOST_FILES)
    is_readable = os.access(folder, os.R_OK) and Path(folder).is_dir()
    names = source.scan(with_bulk=with_bulk).files if is_readable else []
    return [f"{folder}/{name}" for name in sorted(names)]


class Prober:
    def __init__(self, memo: Hashes, since_ns: int | None = None) -> None:
        """What changed after `since_ns` may have been read before it did, so it is UNKNOWN."""
        self._memo, self._since_ns = memo, since_ns

    def answer(self, probe: Probe) -> str:
        """A digest, so that no variable's value is stored."""
        try:
            return cache.digest(list(self._facts(*probe)))
        except (OverflowError, _UnsteadyError):
            return UNKNOWN

    @cached_property
    def _environment(self) -> dict[str, str]:
        return tool_environment()

    def _facts(self, kind: str, subject: str) -> Iterator[object]:
        match kind:
            case "variable" if "*" not in subject:
                yield self._environment.get(subject)
            case "variable":
                yield from sorted(
                    v for v in self._environment.items() if fnmatchcase(v[0], subject)
                )
            case "file":
                yield self._contents(subject)
            case "names":
                yield from self._steady(files_in(subject))
            case "tree":
                yield from ((f, self._contents(f)) for f in files_in(subject, with_bulk=True))
            case "glob":
                matches = glob.iglob(subject, recursive=True, include_hidden=True)  # noqa: PTH207
                yield from self._steady(sorted(matches))
            case "program":
                yield (path := shutil.which(subject)) and self._contents(path)
            case "version":
                yield tool_version(subject)

    def _contents(self, path: str) -> str | None:
        try:
            if not stat.S_ISREG(Path(path).stat().st_mode):
                return "no file"
            contents = self._memo.of(path)
        except (OSError, ValueError):
            return None
        self._steady([path])
        return contents

    def _steady(self, paths: Iterable[str]) -> Iterable[str]:
        if self._since_ns is not None:
            for file in filter(Path.is_file, map(Path, paths)):
                if changed_ns(file, file.stat()) >= self._since_ns:
                    raise _UnsteadyError(file)
        return paths
