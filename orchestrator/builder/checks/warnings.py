"""What a build that passed did without, or did badly: things that its exit code does not show."""

import re
from collections.abc import Iterator, Sequence

from orchestrator.android.abi import HOST
from orchestrator.audit import Finding, Severity
from orchestrator.builder.cmake.file_api import Target
from orchestrator.builder.plan.plan import Plan

MOST_SHOWN = 5
_LONGEST_WARNING = 240
_NOT_FOUND = re.compile(r"^-- Could NOT find (\w+?)(?:_(?:C|CXX|Fortran))?\b", re.MULTILINE)
_WARNING = re.compile(
    r"^CMake Warning(?: at (\S.*?) \(\w+\)| in .*)?:\n((?:  .*\n|\n)+)", re.MULTILINE
)
_NO_PACKAGE = re.compile(r'By not providing "Find(\w+)\.cmake"')
_LAPACK = 'add recipes = ["lapack"] to the recipe'
_SPEEDS_UP = {
    "OpenMP": "build with an NDK, which has it, or turn on the project's own threads",
    "BLAS": _LAPACK,
    "LAPACK": _LAPACK,
}
# Each ABI's baseline, as Android's compatibility rules give it, and the options that pass it.
_BEYOND_BASELINE = {
    "arm64-v8a": r"-march=(?!armv8-a(\+(fp|simd|no\w+))*(?!\S))\S+"
    r"|-mcpu=(?!(generic|cortex-a(35|53|57|72|73))(?!\S))\S+",
    "armeabi-v7a": r"-march=armv[89]\S*|-mfpu=\S*(vfpv4|armv8)\S*",
    "x86": r"-m(sse4|avx|fma|f16c|bmi|popcnt)\S*"
    r"|-march=(?!(i[3-6]86|atom|core2|prescott)(?!\S))\S+",
    "x86_64": r"-m(avx|fma|f16c|bmi)\S*"
    r"|-march=(?!(x86-64(-v2)?|core2|corei7|nehalem|atom)(?!\S))\S+",
}


def _finding(plan: Plan, code: str, severity: Severity, message: str, fix: str | None) -> Finding:
    return Finding(code=code, severity=severity, abi=plan.abi, message=message, fix=fix)


def _from_cmake(plan: Plan, output: str) -> Iterator[Finding]:
    absent = dict.fromkeys([*_NOT_FOUND.findall(output), *_NO_PACKAGE.findall(output)])
    for name in sorted(absent, key=lambda name: name not in _SPEEDS_UP):
        message = f"CMake could NOT find {name}, and {plan.recipe.name} is built without it"
        severity: Severity = "warning" if name in _SPEEDS_UP else "note"
        yield _finding(plan, "package-not-found", severity, message, _SPEEDS_UP.get(name))
    warnings = {" ".join(text.split()): where for where, text in _WARNING.findall(output)}
    for text, where in warnings.items():
        if not _NO_PACKAGE.search(text) and "Manually-specified variables" not in text:
            said = f"{where}: {text}" if where else text
            said = said.replace(f"{plan.workspace.as_posix()}/", "")[:_LONGEST_WARNING]
            yield _finding(plan, "cmake-warning", "warning", said, None)


def _names(targets: Sequence[Target]) -> str:
    more = f" and {len(targets) - 1} more targets are" if len(targets) > 1 else " is"
    return f"{targets[0].name}{more}"


def _is_unoptimised(flags: str) -> bool:
    levels = re.findall(r"(?<!\S)-O(\w*)", flags)
    return not levels or levels[-1] in ("0", "g")


def _from_flags(plan: Plan, targets: Sequence[Target]) -> Iterator[Finding]:
    compiled = [target for target in targets if target.compile_flags]
    if slow := [t for t in compiled if all(map(_is_unoptimised, t.compile_flags))]:
        message = f"{_names(slow)} compiled without optimisation (Debug or -O0), and so slow"
        fix = 'for an app, set cmake.build_type = "Release", and drop -O0'
        yield _finding(plan, "unoptimized-build", "warning", message, fix)
    if plan.abi == HOST:
        return
    beyond = re.compile(rf"(?<!\S)(?:{_BEYOND_BASELINE[plan.abi]})")
    newer = [t for t in compiled if all(map(beyond.search, t.compile_flags))]
    # Projects that choose code by CPU keep it in some files, in object libraries or in plugins.
    if len(newer) < len(compiled):
        newer = [t for t in newer if t.kind not in ("OBJECT_LIBRARY", "MODULE_LIBRARY")]
    if newer and (option := beyond.search(newer[0].compile_flags[0])):
        message = (
            f"{_names(newer)} compiled with {option[0]}, so may crash on older {plan.abi} devices"
        )
        fix = "drop the option, unless the app checks the CPU before that code runs"
        yield _finding(plan, "above-baseline", "warning", message, fix)


def _overridden(plan: Plan) -> Iterator[Finding]:
    defines = plan.configuration.cmake_variables
    for name, value in plan.toolchain.cmake_defines().items():
        if name in defines and str(defines[name]) != value:
            message = f"the recipe's {name} is ignored, because the toolchain sets it"
            fix = "remove it; use --abi, --api, --ndk, or CC and CXX for host"
            yield _finding(plan, "overridden-setting", "warning", message, fix)


def losses(plan: Plan, configure_output: str, targets: Sequence[Target]) -> list[Finding]:
    said = list(_from_cmake(plan, configure_output))
    if len(said) > MOST_SHOWN:
        message = f"CMake had {len(said) - MOST_SHOWN} more warnings"
        fix = "see them all with `build --fresh -v`"
        said[MOST_SHOWN:] = [_finding(plan, "cmake-warning", "note", message, fix)]
    return [*said, *_from_flags(plan, targets), *_overridden(plan)]
