"""The check on every build: the result loads, and holds what its flags say and no more."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from orchestrator.android.abi import HOST
from orchestrator.audit import AuditOptions, Finding, Report, audit
from orchestrator.audit.findings import Level
from orchestrator.audit.rules import cautions
from orchestrator.builder.checks.pruning import cut_findings
from orchestrator.builder.plan.plan import Plan
from orchestrator.dist import layout
from orchestrator.formats.binary import read_file
from orchestrator.formats.elf import Elf
from orchestrator.formats.static_archive import defined_symbols
from orchestrator.formats.strings import holds_name
from orchestrator.recipe.schema import Part
from orchestrator.runtimes import shows_in
from orchestrator.runtimes.recipes import builtin_suppliers, needs_met_by, recipe_suppliers


class _Contents:
    """What the built binaries hold."""

    def __init__(self, linked: list[Path], archives: list[Path], project: str) -> None:
        self._project = project
        self._elves = [Elf.open(path) for path in linked]
        self._archives = [read_file(path) for path in archives]
        self._archived = frozenset().union(*map(defined_symbols, self._archives))

    def present(self, part: Part) -> set[str]:
        met = (
            need
            for need in needs_met_by(part)
            if any(shows_in(elf, need, self._project) for elf in self._elves)
            or any(holds_name(archive, need.name) for archive in self._archives)
        )
        return {need.name for need in met} | {
            name
            for name in part.provides.symbols
            if name in self._archived or any(name in elf.exports for elf in self._elves)
        }


def _names(part: Part) -> tuple[str, ...]:
    return (*(need.name for need in needs_met_by(part)), *part.provides.symbols)


def _some(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"


def _feature_findings(plan: Plan, contents: _Contents) -> Iterator[Finding]:
    spec = plan.recipe.spec
    expected = {name for part in plan.configuration.parts for name in _names(part)}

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

    if absent := sorted(set(_names(spec)) - contents.present(spec)):
        message = f"{spec.name} says that it provides {_some(absent)}, but the result does not"
        yield finding("missing-feature", absent, message, "correct the project, or `provides`")
    for flag in plan.flags:
        feature = spec.features[flag.name]
        option, present = feature.option or flag.name, contents.present(feature)
        fix = f"make the CMake project obey {option}: it may ignore or reset it"
        if flag.value and (absent := sorted(set(_names(feature)) - present)):
            message = f"{flag}, but the result lacks {_some(absent)}"
            fix += ", hide the symbol, or let the linker drop its object from a static library"
            yield finding("missing-feature", absent, message, fix)
        elif not flag.value and (extra := sorted(present - expected)):
            message = f"{flag}, but the result holds {_some(extra)}"
            yield finding("unexpected-feature", extra, message, fix)


def _with_fix_for_a_build(finding: Finding, plan: Plan) -> Finding:
    """The audit's own is for a finished app, and names options that `build` lacks."""
    if finding.code != "missing-library":
        return finding
    if finding.dependency == "libc++_shared.so":
        fix = 'build with an NDK and defines.ANDROID_STL = "c++_shared", or put an NDK\'s copy '
        return replace(finding, fix=f"{fix}beside {finding.library}")
    if "--provided" in (finding.fix or ""):
        fix = f"put {finding.dependency} in one of the sources of {plan.recipe.name} and link it "
        return replace(finding, fix=f"{fix}from there, or name its recipe under `recipes`")
    return finding


def gate(
    plan: Plan,
    files: Mapping[PurePosixPath, Path],
    kept: Mapping[str, Sequence[str]],
    is_linked: bool,
) -> Report:
    """Audit `files`, keyed by their place in dist/.

    A recipe that another links is audited with that one, so only its flags are checked here.
    """
    folders = (layout.libraries(plan.abi), layout.programs(plan.abi))
    linked = [file for place, file in files.items() if place.parent in folders]
    archives = [file for place, file in files.items() if place.suffix == ".a"]
    weights = [file for model in plan.models for file in model.weights.values()]
    if linked and plan.abi != HOST and not is_linked:
        options = AuditOptions(
            min_sdk=plan.api,
            abis=(plan.abi,),
            suppliers=lambda: [*recipe_suppliers(plan.recipe), *builtin_suppliers()],
        )
        report = audit([*linked, *weights], options)
    else:
        # Android's loader never sees these.
        level = Level(plan.api, "the build")
        report = Report(findings=(), min_sdk=level, target_sdk=level)

    # The report is published, so it names files by their place in dist/, not in the cache.
    places = {str(file): str(place) for place, file in files.items()}
    findings = [replace(f, path=places.get(f.path or "")) for f in report.findings]
    findings = [_with_fix_for_a_build(finding, plan) for finding in findings]
    # A name in a model is a need, never a supply.
    models = {model.library_name for model in plan.models}
    built = [file for file in linked if file.name not in models]
    findings += _feature_findings(plan, _Contents(built, archives, plan.recipe.project))
    libraries = {file.name: Elf.open(file) for file in built if file.suffix == ".so"}
    findings += cut_findings(plan, libraries, kept)
    findings += cautions.unreported(plan.abi, {} if is_linked else plan.cautions, findings)
    inputs = tuple(places.get(path, path) for path in report.inputs)
    return replace(report, findings=tuple(findings), inputs=inputs)
