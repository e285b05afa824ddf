"""Under one name, every ABI of a package must hold the same model."""

from collections.abc import Iterator, Mapping

from orchestrator.audit import Finding
from orchestrator.dist import layout
from orchestrator.errors import InputError
from orchestrator.formats.binary import read_file
from orchestrator.formats.elf import Elf
from orchestrator.formats.elf_constants import STT_OBJECT
from orchestrator.models.stamp import source_of
from orchestrator.ship.release import Release

_LARGEST_POINTER = 8


def _exported_data(library: Elf) -> tuple[bytes | None, ...]:
    """A model's program and constants, which do not depend on the ABI as its kernels do."""
    return tuple(
        library.symbol_data(name)
        for name, symbol in sorted(library.exports.items())
        if symbol.kind == STT_OBJECT and symbol.size > _LARGEST_POINTER
    )


def _sides(by_abi: Mapping[str, object]) -> str | None:
    """None if all are equal."""
    groups: dict[object, list[str]] = {}
    for abi, value in by_abi.items():
        groups.setdefault(value, []).append(abi)
    return "; another for ".join(map(", ".join, groups.values())) if len(groups) > 1 else None


def _refusal(release: Release, name: str, sides: str, fix: str) -> InputError:
    return InputError(
        f"the ABIs of {release.name} differ in the model {name}",
        detail=f"{name} is one model for {sides}",
        fix=fix,
    )


def _compare(release: Release, name: str) -> Iterator[Finding]:
    abis = (build.abi for build in release.builds)
    files = {abi: read_file(release.dist / layout.libraries(abi) / name) for abi in abis}
    sources = {abi: source for abi, data in files.items() if (source := source_of(data))}
    if sides := _sides(sources):
        raise _refusal(release, name, sides, "build every ABI from the same file and shapes")
    if len(sources) == len(files):
        return
    sides = _sides({abi: _exported_data(Elf(data)) for abi, data in files.items()})
    calls = {build.model_twins.get(name) for build in release.builds}
    if sides is None:
        message = "it has one program and the same constants for every ABI, but it does not say "
        message += "what it was compiled from, so its kernels were not compared"
        yield Finding(code="not-checked", severity="note", library=name, message=message)
    elif len(calls) == 1 and None not in calls:
        message = f"as given to `build`, it is one model for {sides}"
        fix = "unless you meant that, export the model again for every ABI"
        yield Finding(
            code="different-models", severity="warning", library=name, message=message, fix=fix
        )
    else:
        fix = "export the model again for every ABI; if they are to differ, give `build` all the "
        raise _refusal(release, name, sides, f"{fix}ABIs' files in each call")


def check_same_models(release: Release) -> list[Finding]:
    """Raises if they differ. Returns what is to be said of those that hold no stamp."""
    names = release.builds[0].models if len(release.builds) > 1 else ()
    return [finding for name in names for finding in _compare(release, name)]
