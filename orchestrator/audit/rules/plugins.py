"""Files that no DT_NEEDED entry or System.loadLibrary call reaches: plugins, programs, DSP code."""

import re
from collections.abc import Iterator

from orchestrator.audit.app import AbiLibraries, App
from orchestrator.audit.findings import Finding
from orchestrator.audit.library import Container, Library, Place
from orchestrator.audit.rules.families import STANDARD_SYMBOL
from orchestrator.formats import elf_constants as c
from orchestrator.runtimes import is_model_library

_NO_EXEC_FROM_TARGET = 29
_EXTRACT = "set packaging.jniLibs.useLegacyPackaging = true in Gradle"
_LISTS_A_FOLDER = re.compile(r"(fd)?opendir|scandir(64)?|glob|_ZNSt.*directory_iterator.*")
_PLUGIN_ENTRY = re.compile(r"(?!_Z).*(backend|plugin|delegate|dispatch|provider)", re.IGNORECASE)
_APP_ENTRIES = ("ANativeActivity_onCreate", "android_main", "SDL_main")
_SHORTEST_VARIANT = 6


def check(app: App) -> Iterator[Finding]:
    for file in app.rejected:
        if file.finding.code == "coprocessor-file" and _stays_packed(app, file.place):
            yield _packed(file.place, "the DSP's loader reads it from a folder")
    for abi, library in app.libraries():
        if library.is_executable:
            yield from _program(app, library)
        elif _is_orphan(abi, library):
            yield from _orphan(app, abi, library)


def _stays_packed(app: App, place: Place) -> bool:
    return not app.extracts_libraries and place.container in (Container.APK, Container.BUNDLE)


def _packed(place: Place, need: str, dependency: str | None = None) -> Finding:
    message = f"{need}, but extractNativeLibs is false, so it stays inside the APK"
    return place.finding("needs-extraction", message, _EXTRACT, dependency=dependency)


def _program(app: App, program: Library) -> Iterator[Finding]:
    if _stays_packed(app, program.place):
        yield _packed(program.place, "a program must be a file to be run")
    # Test apps hand their programs to the shell, which may run them.
    elif program.is_asset and app.target_sdk.value >= _NO_EXEC_FROM_TARGET and not app.debuggable:
        yield program.finding(
            "library-name",
            f"an app that targets API {_NO_EXEC_FROM_TARGET} or more may not run a program that "
            "it has copied out of its assets",
            f"package it as jniLibs/{program.abi}/lib<name>.so, and {_EXTRACT}",
        )


def _is_orphan(abi: AbiLibraries, library: Library) -> bool:
    is_opened = library.has_jni_entry or abi.dependencies.is_needed(library)
    if is_opened or library.is_asset or any(name in library.elf.exports for name in _APP_ENTRIES):
        return False
    return not is_model_library(library.elf)


def _orphan(app: App, abi: AbiLibraries, library: Library) -> Iterator[Finding]:
    host = _host_of(abi, library) if _stays_packed(app, library.place) else None
    registry = _registry_of(abi, library) if app.contents.java_files else None
    if not (host or registry) or _is_named(app, abi, library):
        return
    if host:
        need = f"nothing names it, and {host.name} seems to find plugins by listing a folder"
        yield _packed(library.place, need, host.name)
    elif registry:
        stem = library.name.removeprefix("lib").removesuffix(".so")
        yield library.finding(
            "unused-library",
            f"it seems to register itself with {registry.name} when loaded, but no library or "
            "Java code names it",
            f'call System.loadLibrary("{stem}") before using {registry.name}, or remove it',
            dependency=registry.name,
        )


def _host_of(abi: AbiLibraries, plugin: Library) -> Library | None:
    """The library that lists a folder, opens what it finds, and would know what to call here."""
    for other in abi.libraries:
        opens = other is not plugin and other.imports("dlopen")
        if opens and any(_LISTS_A_FOLDER.fullmatch(symbol.name) for symbol in other.elf.imports):
            entries = [name for name in plugin.elf.exports if not name.startswith("_")]
            if any(map(_PLUGIN_ENTRY.match, entries)):
                return other
    return None


def _registry_of(abi: AbiLibraries, library: Library) -> Library | None:
    if not library.elf.dynamic.get(c.DT_INIT_ARRAYSZ):
        return None
    # The C++ library and its unwinder serve everybody.
    own = {s.name for s in library.lookups if not STANDARD_SYMBOL.match(s.name)}
    own = {name for name in own if not name.startswith(("__", "_Unwind_", "_Zn", "_Zd"))}
    targets = abi.dependencies.groups[library].links[library].values()
    return next((t for t in targets if isinstance(t, Library) and t.elf.symbols.among(own)), None)


def _is_named(app: App, abi: AbiLibraries, library: Library) -> bool:
    stem = library.name.removeprefix("lib").removesuffix(".so")
    # Code may put the name together from a prefix and a variant.
    variant = stem.rpartition("-")[2]
    name = (variant if len(variant) >= _SHORTEST_VARIANT else stem).encode(errors="replace")
    others = (other for other in abi.libraries if other is not library)
    return any(other.holds_constant(name) for other in others) or any(
        file().find(name, 0) >= 0 for file in app.contents.java_files
    )
