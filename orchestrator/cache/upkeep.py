"""Measuring and pruning the cache. Only folders that we named are ever touched."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from filelock import Timeout

from orchestrator.cache.hashes import MEMO_FOLDER
from orchestrator.cache.leases import is_leased, lock_of
from orchestrator.cache.paths import Kind, cache_root
from orchestrator.cache.store import discard
from orchestrator.system.files import remove

_ENTRY_NAME = re.compile(r"(.+-[0-9a-f]{16})(\.[0-9a-f]{8}\.partial|\.pruned)?")
SECONDS_PER_DAY = 86_400


@dataclass(frozen=True)
class CacheEntry:
    kind: str
    path: Path
    size: int
    last_used: float

    @property
    def is_leftover(self) -> bool:
        return self.path.suffix in (".partial", ".pruned")


def entries() -> Iterator[CacheEntry]:
    for kind in get_args(Kind):
        for path in sorted((cache_root() / kind).glob("*")):
            if _ENTRY_NAME.fullmatch(path.name) and path.is_dir() and not path.is_symlink():
                try:
                    size = sum(file.lstat().st_size for file in path.rglob("*"))
                    yield CacheEntry(kind, path, size, path.stat().st_mtime)
                except FileNotFoundError:
                    # A running build is changing it.
                    continue


def _remove(entry: CacheEntry) -> bool:
    whole = entry.path.with_name(_ENTRY_NAME.sub(r"\1", entry.path.name))
    try:
        with lock_of(whole).acquire(blocking=False):
            if entry.is_leftover:
                remove(entry.path)
            elif is_leased(whole):
                return False
            else:
                discard(whole)
    except Timeout:
        return False
    return True


@dataclass(frozen=True)
class CacheInfo:
    path: Path
    entries: dict[str, list[CacheEntry]]
    """By kind."""


def cache_info() -> CacheInfo:
    found = list(entries())
    by_kind = {kind: [e for e in found if e.kind == kind] for kind in get_args(Kind)}
    return CacheInfo(cache_root(), by_kind)


def prune_cache(unused_days: float = 30) -> list[CacheEntry]:
    """Remove what has gone unused for that long, and what killed builds left behind.

    What a running build uses stays.
    """
    found = list(entries())
    cutoff = time.time() - unused_days * SECONDS_PER_DAY
    for memo in (cache_root() / MEMO_FOLDER).glob("[0-9a-f]" * 16 + ".json*"):
        with suppress(FileNotFoundError):
            if memo.stat().st_mtime <= cutoff:
                memo.unlink()
    return [e for e in found if (e.is_leftover or e.last_used <= cutoff) and _remove(e)]
