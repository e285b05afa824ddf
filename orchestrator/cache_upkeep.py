"""Measuring and pruning the cache. Only folders that we named are ever touched."""

import re
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from filelock import Timeout

from orchestrator import cache

_ENTRY_NAME = re.compile(r".+-[0-9a-f]{16}(\.partial|\.pruned)?")
SECONDS_PER_DAY = 86_400


@dataclass(frozen=True)
class Entry:
    kind: str
    path: Path
    size: int
    last_used: float

    @property
    def is_leftover(self) -> bool:
        return self.path.suffix in (".partial", ".pruned")


def entries() -> Iterator[Entry]:
    for kind in get_args(cache.Kind):
        for path in sorted((cache.cache_root() / kind).glob("*")):
            if _ENTRY_NAME.fullmatch(path.name) and path.is_dir() and not path.is_symlink():
                try:
                    size = sum(file.lstat().st_size for file in path.rglob("*"))
                    yield Entry(kind, path, size, path.stat().st_mtime)
                except FileNotFoundError:
                    # A running build is changing it.
                    continue


def _remove(entry: Entry) -> bool:
    whole = entry.path.with_suffix("") if entry.is_leftover else entry.path
    try:
        with cache.lock_of(whole).acquire(blocking=False):
            # Renamed first, so that an interruption never leaves half an entry under its name.
            doomed = whole.with_name(f"{whole.name}.pruned")
            if entry.path != doomed and entry.path.exists():
                shutil.rmtree(doomed, ignore_errors=True)
                entry.path.rename(doomed)
            shutil.rmtree(doomed, ignore_errors=True)
    except Timeout:
        return False
    return True


def prune(unused_days: float) -> list[Entry]:
    """Remove what has gone unused for that long, and what killed builds left behind."""
    found = list(entries())
    cutoff = time.time() - unused_days * SECONDS_PER_DAY
    return [e for e in found if (e.is_leftover or e.last_used <= cutoff) and _remove(e)]
