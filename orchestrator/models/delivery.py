"""Copying a compiled model from the cache into the user's folder."""

import filecmp
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from orchestrator.android.abi import ABIS, HOST
from orchestrator.dist.transaction import check_destination
from orchestrator.errors import UsageError
from orchestrator.models.compile_cache import CompiledModel
from orchestrator.models.stamp import source_of
from orchestrator.runtimes import COMPILER
from orchestrator.system import files


def _is_ours(file: Path) -> bool:
    return COMPILER.knows_weights(file) or (
        file.suffix == ".so" and source_of(file.read_bytes()) is not None
    )


def _outdated(compiled: CompiledModel, out: Path) -> Iterator[Path]:
    """The libraries of the same name, for other ABIs, that came from another model."""
    fresh = next(iter(compiled.libraries.values()))
    source = source_of(fresh.read_bytes())
    for abi in (abi for abi in (*ABIS, HOST) if abi not in compiled.libraries):
        other = out / abi / fresh.name
        if other.is_file() and source_of(other.read_bytes()) != source:
            yield other


def deliver(compiled: CompiledModel, out: Path) -> CompiledModel:
    """A file that is already right keeps its date, and one that we did not write stays."""
    places = {file: out / abi / file.name for abi, file in compiled.libraries.items()}
    libraries = dict(zip(compiled.libraries, places.values(), strict=True))
    if compiled.weights:
        places[compiled.weights] = out / compiled.weights.name
    changed = {
        place: file
        for file, place in places.items()
        if not (place.is_file() and filecmp.cmp(file, place, shallow=False))
    }
    if foreign := [str(place) for place in changed if place.is_file() and not _is_ours(place)]:
        raise UsageError(
            f"this would replace files that `compile` did not write; {out} is unchanged",
            detail="\n".join(foreign),
            fix="move or delete them, or choose another output folder",
        )
    for place in changed:
        check_destination(place.parent)
        place.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".orchestrate-", dir=out) as scratch:
        copies = [
            shutil.copy(file, Path(scratch, str(n))) for n, file in enumerate(changed.values())
        ]
        # Renamed, since a running program may have the old ones mapped.
        for place, copy in zip(changed, copies, strict=True):
            files.replace(Path(copy), place)
    notes = [
        f"{library} is from another model or other shapes; compile for its ABI too"
        for library in _outdated(compiled, out)
    ]
    summary = replace(compiled.summary, notes=[*compiled.summary.notes, *notes])
    weights = places[compiled.weights] if compiled.weights else None
    return CompiledModel(libraries, weights, summary, compiled.cached)
