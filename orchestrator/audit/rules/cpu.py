"""Code for newer processors than its ABI promises."""

import re
from collections.abc import Iterator

from orchestrator.audit.app import AbiLibraries, App
from orchestrator.audit.findings import Finding
from orchestrator.audit.library import Library
from orchestrator.audit.rules.families import STANDARD_SYMBOL
from orchestrator.audit.wording import listing
from orchestrator.formats import elf_constants as c
from orchestrator.formats.instructions import ATOMICS, Arm64Code, uses_avx_unasked
from orchestrator.runtimes import DEFAULT_RUNTIME

_ASKS = re.compile(rf"getauxval|cpuinfo_\w+|android_getCpu\w+|{DEFAULT_RUNTIME.cpu_query}")
_ASKING_PATHS = (b"/proc/cpuinfo", b"/proc/self/auxv")
# Kernels chosen at run time hold a few inline atomics; with -march, nearly all are inline.
_FEWEST_ATOMICS, _TIMES_THE_GUARDED = 8, 3


def check(app: App) -> Iterator[Finding]:
    for abi in app.abis:
        demands = {library: _demands(abi, library) for library in abi.libraries}
        plain = [library for library, needs in demands.items() if not needs]
        for library, needs in demands.items():
            if needs and not any(_stands_in(abi, other, library) for other in plain):
                older = "a Cortex-A53 or A73" if abi.name == "arm64-v8a" else "some emulators"
                yield library.finding(
                    "cpu-baseline",
                    f"it uses {listing(needs)} without checking the processor, and the app has no "
                    f"plainer build of it, so that code raises SIGILL on {older}",
                    "build it without -march and -mcpu, or package such a build too and choose "
                    "between them at run time",
                )


def _demands(abi: AbiLibraries, library: Library) -> list[str]:
    if library.abi in ("x86", "x86_64"):
        uses = uses_avx_unasked(library.elf)
        return ["AVX"] if uses and not _has_check(abi, library) else []
    if library.abi != "arm64-v8a":
        return []
    code = Arm64Code(library.elf)
    inline, guarded = code.atomics()
    is_throughout = inline >= max(_FEWEST_ATOMICS, _TIMES_THE_GUARDED * guarded)
    if is_throughout or not _has_check(abi, library):
        return [ATOMICS] * bool(inline) + list(code.extensions())
    return []


def _has_check(abi: AbiLibraries, library: Library) -> bool:
    """Whether it, or a library that needs it, asks what the processor has."""
    return any(
        any(_ASKS.fullmatch(symbol.name) for symbol in other.elf.imports)
        or other.elf.symbols.with_kind(c.STT_GNU_IFUNC)
        or any(map(other.holds_constant, _ASKING_PATHS))
        # A static program has its own getauxval.
        or (other.is_executable and not other.elf.needed)
        for other in abi.dependencies.reached_from[library]
    )


def _stands_in(abi: AbiLibraries, other: Library, library: Library) -> bool:
    """Whether `other` is another build of the same code."""
    if other in abi.dependencies.groups[library].links:
        return False
    own = {
        name
        for name in library.elf.exports
        if not (STANDARD_SYMBOL.match(name) or re.match(r"JNI_On|_Z[nd]|_[^Z]", name))
    }
    if own:
        return 2 * len(other.elf.symbols.among(own)) > len(own)
    return bool(re.match(rf"{re.escape(other.name.removesuffix('.so'))}[-_]", library.name))
