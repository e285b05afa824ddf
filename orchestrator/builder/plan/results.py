"""Results in the cache. One key may have several, each with a record of what else it read."""

import glob
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, TypedDict

from orchestrator import cache
from orchestrator.builder.plan.fingerprints import UNKNOWN, Probe, Prober
from orchestrator.builder.plan.source import GIT, PlannedSource
from orchestrator.cache import store
from orchestrator.cache.hashes import Hashes
from orchestrator.sources.demand import Want
from orchestrator.system.progress import Progress


class Record(TypedDict):
    probes: list[tuple[Probe, str]]
    sources: dict[str, tuple[list[Want], str, str]]
    """For each local source: the wants, and digests of the files and the repository they got."""
    needed: dict[str, "Record"]
    """Of the results that it was built on, by key."""
    findings: list[dict[str, Any]]
    """What the build had to say, to be said again at each use."""
    kept: dict[str, list[str]]
    """By flag, what the project says that it kept."""


class Planned(Protocol):
    @property
    def key(self) -> str: ...
    @property
    def result_prefix(self) -> Path: ...
    @property
    def sources(self) -> Sequence[PlannedSource]: ...
    @property
    def prerequisites(self) -> Sequence["Planned"]: ...


def _entry(plan: Planned, record: object) -> Path:
    return plan.result_prefix.with_name(f"{plan.result_prefix.name}-{cache.digest(record)}")


def record_of(entry: Path) -> Record:
    record: Record = store.notes_of(entry)
    return record


def _holds(record: Record, plan: Planned, prober: Prober, may_run: bool) -> bool:
    for (kind, subject), answer in record["probes"]:
        is_asked = may_run or kind != "version"
        if answer == UNKNOWN or (is_asked and prober.answer((kind, subject)) != answer):
            return False
    for source in (source for source in plan.sources if source.name in record["sources"]):
        listed, files, repository = record["sources"][source.name]
        wants = {(kind, text) for kind, text in listed}
        extras, state = source.extras(wants, may_run)
        if cache.digest(extras) != files:
            return False
        if may_run and GIT in wants and cache.digest(state) != repository:
            return False
    return all(_holds(record["needed"][p.key], p, prober, may_run) for p in plan.prerequisites)


def candidates(plan: Planned, *, may_run: bool) -> Iterator[Path]:
    """Entries whose record holds. Unless `may_run`, what only a program could tell is assumed."""
    prefix = plan.result_prefix
    for entry in sorted(prefix.parent.glob(f"{glob.escape(prefix.name)}-{'?' * 16}")):
        record, memo = record_of(entry), Hashes(entry / "probes")
        # An entry is named after its record, so a damaged record shows.
        is_current = entry == _entry(plan, record) and _holds(record, plan, Prober(memo), may_run)
        memo.save()
        if is_current:
            yield entry


def take(plan: Planned, progress: Progress) -> Path | None:
    """A whole result that a fresh build would equal."""
    for entry in candidates(plan, may_run=True):
        with cache.locked(entry, progress):
            if store.take(entry, progress):
                return entry
    return None


def publish(plan: Planned, draft: Path, record: Record, progress: Progress) -> Path:
    entry = _entry(plan, record)
    with cache.locked(entry, progress):
        store.publish(draft, entry, record)
    return entry
