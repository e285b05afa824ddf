"""Renaming a finished change into dist/, from a journal that lets anyone finish the job.

Gradle reads dist/ and knows no journal, so the renames run in a process of their own, which
outlives a `kill -9` of ours. If that one dies too, the next change finishes them first.
"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from orchestrator.dist import layout
from orchestrator.system.files import read_table, remove, replace, write_json

REPORTS = "reports/*/*.json"


def places(tree: Path, pattern: str = "**/*") -> set[Path]:
    return {file.relative_to(tree) for file in tree.glob(pattern) if file.is_file()}


def commit(out: Path, incoming: Path, stale: Iterable[Path]) -> None:
    """From here on, the change will land. Hold the folder's lock."""
    write_json(out / layout.MARKER / "stale.json", {"files": [str(place) for place in stale]})
    replace(incoming, out / layout.PENDING)


@contextmanager
def settled(out: Path) -> Iterator[None]:
    """Hold the folder's lock, with no change left half made."""
    ready, journal = out / layout.PENDING, out / layout.MARKER / "stale.json"
    with FileLock(ready.with_name("lock")):
        if ready.is_dir():
            stale = [out / place for place in read_table(journal).get("files", ())]
            for file in stale:
                remove(file)
            # Reports go last, so that none lists a file that has yet to come.
            reports = places(ready, REPORTS)
            for place in (*places(ready) - reports, *reports):
                (out / place).parent.mkdir(parents=True, exist_ok=True)
                replace(ready / place, out / place)
            remove(ready)
            for file in stale:
                with suppress(OSError):
                    file.parent.rmdir()
        remove(journal)
        yield


if __name__ == "__main__":
    with settled(Path(sys.argv[1])):
        pass
