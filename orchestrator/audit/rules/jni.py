"""Java `native` methods that nothing implements."""

from collections.abc import Iterator
from contextlib import suppress

from orchestrator.audit.app import App
from orchestrator.audit.findings import Finding
from orchestrator.audit.library import Library
from orchestrator.audit.wording import listing
from orchestrator.errors import FormatError
from orchestrator.formats.jni import NativeMethod

_TAIL = 3


def check(app: App) -> Iterator[Finding]:
    if not app.abis or app.has_unseen_libraries:
        return
    missing = unexported(app)
    # RegisterNatives takes each method's name, so a library that registers it must spell it.
    unspelt = {method.name.encode(errors="replace") for method in missing}
    for abi in app.abis:
        dependencies = abi.dependencies
        registrars = (
            [library for library in abi.libraries if library.has_jni_entry] if unspelt else []
        )
        for library in dict.fromkeys(m for r in registrars for m in dependencies.groups[r].links):
            unspelt -= _spelt_in(library, unspelt) if unspelt else set()
    classes: dict[tuple[str, tuple[str, ...]], list[NativeMethod]] = {}
    for method, abis in missing.items():
        if method.name.encode(errors="replace") in unspelt or len(abis) < len(app.abis):
            classes.setdefault((method.owner, tuple(abis)), []).append(method)
    for (owner, where), methods in classes.items():
        owner = owner.replace("/", ".")
        for abi_name in where if len(where) < len(app.abis) else (None,):
            yield app.contents.native_methods[methods[0]].finding(
                "missing-jni-method",
                f"no library exports or registers the native {listing(m.name for m in methods)} "
                f"of {owner}, so a call throws UnsatisfiedLinkError",
                f'package its library, or define {methods[0].short_symbol} as extern "C" JNIEXPORT',
                abi=abi_name,
                library=None,
                dependency=owner,
                symbols=tuple(dict.fromkeys(method.short_symbol for method in methods)),
            )


def unexported(app: App) -> dict[NativeMethod, list[str]]:
    """Each method that some ABI does not export under a JNI name, with those ABIs."""
    names = {m: {m.short_symbol, m.long_symbol} for m in app.contents.native_methods}
    wanted: set[str] = set().union(*names.values())
    missing: dict[NativeMethod, list[str]] = {}
    for abi in app.abis:
        exported = {name for library in abi.libraries for name in library.elf.symbols.among(wanted)}
        for method, symbols in names.items():
            if exported.isdisjoint(symbols):
                missing.setdefault(method, []).append(abi.name)
    return missing


def _spelt_in(library: Library, names: set[bytes]) -> set[bytes]:
    """Those of `names` that end a C string; linkers store a string inside one that ends alike."""
    by_tail: dict[bytes, list[bytes]] = {}
    for name in names:
        by_tail.setdefault(name[-_TAIL:], []).append(name)
    data = _constants(library)
    found = {name for name in names if len(name) < _TAIL and name + b"\0" in data}
    for text in data.split(b"\0"):
        if text[-_TAIL:] in by_tail:
            found.update(filter(text.endswith, by_tail[text[-_TAIL:]]))
    return found


def _constants(library: Library) -> bytes:
    elf = library.elf
    with suppress(FormatError):
        sections = dict(zip(elf.section_names, elf.sections, strict=False))
        if ".rodata" in sections:
            wanted = (sections[n] for n in (".rodata", ".data.rel.ro", ".data") if n in sections)
            return b"\0".join(elf.data[s.offset : s.offset + s.size] for s in wanted)
    return elf.data[:]
