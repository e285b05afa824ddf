"""Moving results into dist/ so that no failure leaves half of one there."""

import json
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from filelock import FileLock

from orchestrator.build import layout
from orchestrator.cache import file_sha256
from orchestrator.errors import UsageError


@dataclass(frozen=True)
class Delivery:
    """One ABI's files, keyed by their place in dist/, and the report that lists their hashes."""

    files: Mapping[PurePosixPath, Path]
    report: dict[str, Any]

    @property
    def report_place(self) -> PurePosixPath:
        return layout.report(self.report["recipe"], self.report["abi"])


def check_destination(out: Path) -> None:
    existing = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    if not existing.is_dir():
        raise UsageError(f"cannot write to {out}: {existing} is a file", fix="pass another --out")


def _holds(path: Path, sha256: str) -> bool:
    return path.is_file() and file_sha256(path) == sha256


def _listed_files(report: Path) -> dict[str, str]:
    """What an earlier build says that it wrote. An unreadable report vouches for nothing."""
    try:
        return dict(json.loads(report.read_bytes())["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _stale_files(out: Path, deliveries: Sequence[Delivery]) -> list[Path]:
    """Files that we wrote, that nobody has changed, and that no report will list any more."""
    replaced = {out / delivery.report_place for delivery in deliveries}
    wanted = {place for delivery in deliveries for place in delivery.report["files"]}
    for report in set(out.glob("reports/*/*.json")) - replaced:
        wanted |= _listed_files(report).keys()
    return [
        out / place
        for report in replaced
        for place, sha256 in _listed_files(report).items()
        if place not in wanted
        and (out / place).resolve().is_relative_to(out.resolve())
        and _holds(out / place, sha256)
    ]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and SIGTERM until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    previous = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


def _write_aside(out: Path, deliveries: Sequence[Delivery], waiting: Path) -> dict[Path, Path]:
    """Copy what differs into `waiting`. Returns each target and its copy, reports last."""
    moves: dict[Path, Path] = {}
    for delivery in deliveries:
        for place, source in delivery.files.items():
            target = out / place
            if target not in moves and not _holds(target, delivery.report["files"][str(place)]):
                moves[target] = Path(shutil.copy(source, waiting / str(len(moves))))
    for delivery in deliveries:
        copy = moves[out / delivery.report_place] = waiting / str(len(moves))
        copy.write_bytes(json.dumps(delivery.report, indent=2).encode() + b"\n")
    for target in moves:
        if target.is_dir():
            raise UsageError(f"cannot write {target}: it is a folder", fix="move it away")
        target.parent.mkdir(parents=True, exist_ok=True)
    return moves


def stage(out: Path, deliveries: Sequence[Delivery]) -> None:
    """All that can fail happens first; what remains is renames, and each report lands last."""
    waiting = out / layout.MARKER / "incoming"
    waiting.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(waiting.with_name("lock")):
        shutil.rmtree(waiting, ignore_errors=True)
        waiting.mkdir()
        try:
            moves = _write_aside(out, deliveries, waiting)
            stale = _stale_files(out, deliveries)
            with uninterrupted():
                for file in stale:
                    file.unlink(missing_ok=True)
                for target, copy in moves.items():
                    copy.replace(target)
            for file in stale:
                with suppress(OSError):
                    file.parent.rmdir()
        finally:
            shutil.rmtree(waiting, ignore_errors=True)
