"""Features that their recipe says an app should not ship."""

from collections.abc import Iterator, Mapping, Sequence

from orchestrator.audit.app import App
from orchestrator.audit.findings import Finding
from orchestrator.audit.library import Library
from orchestrator.runtimes import RUNTIMES, is_model_library, runtime_built_by, shows_in
from orchestrator.runtimes.needs import Supplier


def _may_supply(library: Library, supplier: Supplier) -> bool:
    """A name in a model or a program is a need, never a supply."""
    if library.is_executable or is_model_library(library.elf):
        return False
    if (runtime := runtime_built_by(supplier.project)) is None:
        return True
    return runtime.is_runtime(library.elf) or runtime.is_plugin(library.elf)


def _held(library: Library, supplier: Supplier) -> list[str]:
    needs = supplier.needs if _may_supply(library, supplier) else ()
    return [
        *(need.name for need in needs if shows_in(library.elf, need, supplier.project)),
        *(name for name in supplier.symbols if name in library.elf.exports),
    ]


def _advice(flag: str | None, caution: str | None) -> tuple[str, str]:
    """A finding's message and fix."""
    return f"it is built with {flag}: {caution}", f"ship a runtime built with -D {flag}=OFF"


def check(app: App) -> Iterator[Finding]:
    for _, library in app.libraries():
        # The built-in recipes are slow to load, and their cautions are all about their runtimes.
        is_runtime = any(r.recipe and r.is_runtime(library.elf) for r in RUNTIMES.values())
        for supplier in app.suppliers if is_runtime else app.own_suppliers:
            if supplier.caution and (held := _held(library, supplier)):
                message, fix = _advice(supplier.flag, supplier.caution)
                yield library.finding("unsafe-feature", message, fix, symbols=tuple(held))


def unreported(abi: str, cautions: Mapping[str, str], found: Sequence[Finding]) -> list[Finding]:
    """A build knows its flags, so it warns also where the binary shows nothing."""
    said = {finding.message for finding in found if finding.abi == abi}
    advice = (_advice(flag, caution) for flag, caution in cautions.items())
    return [
        Finding(code="unsafe-feature", severity="warning", abi=abi, message=message, fix=fix)
        for message, fix in advice
        if message not in said
    ]
