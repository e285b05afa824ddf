"""The check on every build: the result loads, and holds what its flags say and no more."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from orchestrator.android.abi import HOST
from orchestrator.audit import AuditOptions, Finding, Report, audit
from orchestrator.audit.findings import Level
from orchestrator.build import layout
from orchestrator.build.plan import Plan
from orchestrator.formats.binary import read_file
from orchestrator.formats.elf import Elf
from orchestrator.formats.static_archive import defined_symbols
from orchestrator.formats.tvm_names import holds_name
from orchestrator.recipe.schema import Provides
from orchestrator.suppliers import builtin_suppliers, recipe_suppliers


class _Contents:
    """What the built binaries hold."""

    def __init__(self, linked: list[Path], archives: list[Path]) -> None:
        self._elves = [Elf.open(path) for path in linked]
        self._archives = [read_file(path) for path in archives]
        self._archived = frozenset().union(*map(defined_symbols, self._archives))

    def present(self, provides: Provides) -> set[str]:
        images = [*(elf.data for elf in self._elves), *self._archives]
        functions = {n for n in provides.functions if any(holds_name(i, n) for i in images)}
        return functions | {
            name
            for name in provides.symbols
            if name in self._archived or any(name in elf.exports for elf in self._elves)
        }


def _names(provides: Provides) -> tuple[str, ...]:
    return (*provides.functions, *provides.symbols)


def _some(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"


def _feature_findings(plan: Plan, contents: _Contents) -> Iterator[Finding]:
    spec = plan.recipe.spec
    expected = {name for part in plan.configuration.parts for name in _names(part.provides)}

    def finding(code: str, names: list[str], message: str, fix: str) -> Finding:
        return Finding(
            code=code,
            severity="error",
            abi=plan.abi,
            symbol=names[0],
            symbols=tuple(names),
            message=message,
            fix=fix,
        )

    if absent := sorted(set(_names(spec.provides)) - contents.present(spec.provides)):
        message = f"{spec.name} says that it provides {_some(absent)}, but the result does not"
        yield finding("missing-feature", absent, message, "mend the project, or `provides`")
    for flag in plan.flags:
        feature = spec.features[flag.name]
        option, present = feature.option or flag.name, contents.present(feature.provides)
        fix = f"make the CMake project obey {option}: it may ignore or reset it"
        if flag.value and (absent := sorted(set(_names(feature.provides)) - present)):
            message = f"{flag}, but the result lacks {_some(absent)}"
            fix += ", hide the symbol, or let the linker drop its object from a static library"
            yield finding("missing-feature", absent, message, fix)
        elif not flag.value and (extra := sorted(present - expected)):
            message = f"{flag}, but the result holds {_some(extra)}"
            yield finding("unexpected-feature", extra, message, fix)


def gate(plan: Plan, files: Mapping[PurePosixPath, Path]) -> Report:
    """Audit `files`, keyed by their place in dist/."""
    folders = (layout.libraries(plan.abi), layout.programs(plan.abi))
    linked = [file for place, file in files.items() if place.parent in folders]
    archives = [file for place, file in files.items() if place.suffix == ".a"]
    if linked and plan.abi != HOST:
        options = AuditOptions(
            min_sdk=plan.api,
            abis=(plan.abi,),
            suppliers=lambda: [*recipe_suppliers(plan.recipe), *builtin_suppliers()],
        )
        report = audit(linked, options)
    else:
        # Android's loader never sees these.
        level = Level(plan.api, "the build")
        report = Report(findings=(), min_sdk=level, target_sdk=level)

    # The report is published, so it names files by their place in dist/, not in the cache.
    places = {str(file): str(place) for place, file in files.items()}
    findings = [replace(f, path=places.get(f.path or "")) for f in report.findings]
    # A name in a model is a need, never a supply.
    models = {model.library_name for model in plan.models}
    built = [file for file in linked if file.name not in models]
    findings += _feature_findings(plan, _Contents(built, archives))
    inputs = tuple(places.get(path, path) for path in report.inputs)
    return replace(report, findings=tuple(findings), inputs=inputs)
