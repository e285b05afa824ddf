"""Entries appear whole or not at all, and are checked against their manifest at each use."""

import glob
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from orchestrator.cache.hashes import Hashes, Listing
from orchestrator.cache.leases import lease, locked
from orchestrator.cache.paths import digest
from orchestrator.system.files import read_table, remove, replace, write_json
from orchestrator.system.progress import SILENT, Progress


def manifest_of(entry: Path) -> Path:
    return entry.with_name(f"{entry.name}.manifest")


def listing_of(entry: Path) -> Listing:
    """What it held when it was made."""
    return dict(read_table(manifest_of(entry)).get("files", {}))


def notes_of(entry: Path) -> Any:
    return read_table(manifest_of(entry)).get("notes")


def is_whole(entry: Path) -> bool:
    hashes = Hashes(entry)
    try:
        return hashes.listing(entry) == read_table(manifest_of(entry)).get("files")
    except OSError:
        return False
    finally:
        hashes.save()


@contextmanager
def drafting(entry: Path) -> Iterator[Path]:
    """A folder beside `entry`, whose lock is held. No process of a killed build knows its name."""
    for leftover in entry.parent.glob(f"{glob.escape(entry.name)}.*.partial"):
        remove(leftover)
    draft = entry.with_name(f"{entry.name}.{os.urandom(4).hex()}.partial")
    draft.mkdir()
    try:
        yield draft
    finally:
        remove(draft)


def discard(entry: Path) -> None:
    """Renamed first, so that an interruption never leaves half an entry under its name."""
    doomed = entry.with_name(f"{entry.name}.pruned")
    remove(doomed)
    if os.path.lexists(entry):
        replace(entry, doomed)
    remove(manifest_of(entry))
    remove(doomed)


def publish(draft: Path, entry: Path, notes: object = None) -> None:
    """Make `draft` the entry, whose lock is held."""
    files = Hashes().listing(draft)
    # Others may be reading an equal one.
    is_there = listing_of(entry) == files and digest(notes_of(entry)) == digest(notes)
    if not (is_there and is_whole(entry)):
        discard(entry)
        write_json(manifest_of(entry), {"files": files, "notes": notes})
        replace(draft, entry)
    lease(entry)


def take(entry: Path, progress: Progress = SILENT) -> bool:
    """Start to use the entry, whose lock is held. If it is damaged, it is discarded."""
    if not is_whole(entry):
        if manifest_of(entry).exists() and entry.exists():
            progress.note(f"the cache's {entry.name} is damaged, and is made again")
        discard(entry)
        return False
    lease(entry)
    # `cache prune` goes by the time of last use.
    os.utime(entry)
    return True


def ensure(entry: Path, fill: Callable[[Path], object], progress: Progress = SILENT) -> Path:
    """Return the folder `entry`; if it is absent or damaged, `fill` writes it first."""
    with locked(entry, progress):
        if not take(entry, progress):
            with drafting(entry) as draft:
                fill(draft)
                publish(draft, entry)
    return entry
