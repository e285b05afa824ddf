"""Whether each TVM model finds, by name, all that it asks of the app's TVM runtime."""

from collections.abc import Iterable, Iterator, Sequence

from orchestrator.audit.admission import unreadable
from orchestrator.audit.app import App
from orchestrator.audit.findings import Finding
from orchestrator.audit.library import Library, Place
from orchestrator.audit.options import Supplier
from orchestrator.audit.wording import listing, some
from orchestrator.errors import FormatError
from orchestrator.formats.tvm_blob import KNOWN_BYTECODE
from orchestrator.formats.tvm_model import LOADER_PREFIX, Model, is_model, model_of
from orchestrator.formats.tvm_names import holds_name

# Stock TVM splits these between libtvm_ffi.so and libtvm_runtime.so.
_RUNTIME_EXPORTS = ("TVMFFIFunctionGetGlobal", "TVMFuncGetGlobal", "TVMBackendParallelLaunch")
_REGISTRATION_CALLS = ("TVMFFIFunctionSetGlobal", "TVMFFIFunctionSetGlobalFromMethodInfo")
_BYTECODE_VERSION = "TVMRuntimeBytecodeVersion"
_SAME_VERSION = "compile the model with the TVM version that the runtime is built from"


def _is_runtime(library: Library) -> bool:
    return any(name in library.elf.exports for name in _RUNTIME_EXPORTS)


def _models(libraries: Iterable[Library]) -> list[Library]:
    return [each for each in libraries if is_model(each.elf) and not _is_runtime(each)]


def _holders(libraries: Iterable[Library], name: str) -> list[Library]:
    return [library for library in libraries if holds_name(library.elf.data, name)]


def load_order(libraries: Sequence[Library]) -> Iterator[tuple[Library, Library]]:
    """It is the runtime that opens a model, so the runtime is there first."""
    runtimes = list(filter(_is_runtime, libraries))
    return ((model, runtime) for model in _models(libraries) for runtime in runtimes)


def check(app: App) -> Iterator[Finding]:
    by_abi = {abi.name: abi.libraries for abi in app.abis}
    for place, model in app.contents.unlinked_models:
        yield from _check_model(app, place, model, by_abi)
    for libraries in by_abi.values():
        for library in _models(libraries):
            try:
                if linked := model_of([library.elf]):
                    yield from _check_model(app, library.place, linked, by_abi)
            except FormatError as error:
                yield unreadable(library.place, error)
        for runtime in filter(_is_runtime, libraries):
            yield from _cautions(app, runtime)


def _cautions(app: App, runtime: Library) -> Iterator[Finding]:
    for supplier in app.suppliers:
        held = [
            name for name in supplier.functions if supplier.caution and _holders([runtime], name)
        ]
        if held:
            message = f"it is built with {supplier.flag}: {supplier.caution}"
            fix = f"ship a runtime built with -D {supplier.flag}=OFF"
            yield runtime.finding("unsafe-feature", message, fix, symbols=tuple(held))


def _check_model(
    app: App, place: Place, model: Model, by_abi: dict[str, list[Library]]
) -> Iterator[Finding]:
    libraries = by_abi.get(place.abi or "", [])
    runtimes = list(filter(_is_runtime, libraries))
    if not runtimes:
        yield _no_runtime(app, place, model, by_abi)
    elif mismatch := _version_mismatch(place, model, runtimes):
        yield mismatch
    else:
        yield from _missing_functions(app, place, model, runtimes, libraries)


def _no_runtime(app: App, place: Place, model: Model, by_abi: dict[str, list[Library]]) -> Finding:
    if others := [abi for abi, libraries in by_abi.items() if any(map(_is_runtime, libraries))]:
        built_for = place.abi or "another machine"
        message = f"the model is compiled for {built_for}, and the runtime for {listing(others)}"
        fix = f'compile it with the target api.tvm_target("{others[0]}")'
        return place.finding("wrong-machine", message, fix)
    known = {name for supplier in app.suppliers for name in supplier.functions}
    needs = model.needs(known)
    flags = [s.flag for s in app.suppliers if s.flag and set(s.functions) & set(needs)]
    message = "this is a TVM model, and no TVM runtime is among the inputs to check it against"
    message += f"; it needs {listing(flags)}" if flags else ""
    fix = "audit it together with the runtime, or build one with `orchestrate build --model`"
    return place.finding("model-without-runtime", message, fix, symbols=tuple(needs))


def _version_mismatch(place: Place, model: Model, runtimes: list[Library]) -> Finding | None:
    runtime = listing(library.name for library in runtimes)
    if unknown := sorted(hook for hook in model.hooks if not _holders(runtimes, hook)):
        message = f"it is from another generation of TVM: {runtime} does not know {some(unknown)}"
        return place.finding("model-version", message, _SAME_VERSION, symbols=tuple(unknown))
    stated = [data for each in runtimes if (data := each.elf.symbol_data(_BYTECODE_VERSION))]
    readable = stated[0].rstrip(b"\0").decode(errors="replace") if stated else KNOWN_BYTECODE
    for version in model.bytecode_versions:
        if version != readable:
            reads = f"reads only {readable}" if stated else "may not read that"
            message = f"its VM bytecode is version {version}, and {runtime} {reads}"
            severity = "error" if stated else "warning"
            return place.finding("model-version", message, _SAME_VERSION, severity=severity)
    return None


def _cure(supplier: Supplier | None) -> str:
    if supplier is None:
        return "add a feature that provides it to your recipe, or compile the model without it"
    if supplier.flag is None:
        return f"build the runtime with `orchestrate build {supplier.recipe}`"
    return f"build the runtime with -D {supplier.flag}=ON, or pass the model to `build --model`"


def _missing_functions(
    app: App, place: Place, model: Model, runtimes: list[Library], libraries: list[Library]
) -> Iterator[Finding]:
    suppliers = {name: each for each in reversed(app.suppliers) for name in each.functions}
    sure = model.needs(suppliers)
    unsure = sorted(name for name in model.strings - set(sure) if "." in name)
    # A name in a model is a need, never a supply.
    plugins = [
        library
        for library in libraries
        if not is_model(library.elf) and any(map(library.imports, _REGISTRATION_CALLS))
    ]
    runtime = listing(library.name for library in runtimes)
    groups: dict[tuple[str, str, str, str], list[str]] = {}
    for name in (name for name in (*sure, *unsure) if not _holders(runtimes, name)):
        code = "missing-feature" if name.startswith(LOADER_PREFIX) else "missing-function"
        severity, rest, fix = "error", "", _cure(suppliers.get(name))
        if holders := _holders(plugins, name):
            severity, rest = "warning", f"; {holders[0].name} may register it"
            fix = f"load {holders[0].name} before the model"
        elif name in unsure:
            severity, rest = "warning", "; the model is stripped, so this may be only a string"
        elif app.has_unseen_libraries:
            severity, rest = "warning", "; a library that was not read may register it"
        groups.setdefault((code, severity, rest, fix), []).append(name)
    for (code, severity, rest, fix), names in groups.items():
        if code == "missing-feature":
            kinds = listing(name.removeprefix(LOADER_PREFIX) for name in names)
            message = f"the model holds {kinds} code, which {runtime} cannot load"
        else:
            message = f"the model calls {some(names, 'function')}, which {runtime} lacks"
        yield place.finding(code, message + rest, fix, severity=severity, symbols=tuple(names))
