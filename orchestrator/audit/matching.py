"""When a definition satisfies an import."""

from orchestrator.android.levels import ALL_LEVELS, Levels, below, since
from orchestrator.android.platform import PlatformSymbol
from orchestrator.audit.library import Library
from orchestrator.formats.elf_symbols import Symbol

VERSIONS_SINCE = 23
_VERSION_BLIND = below(VERSIONS_SINCE)


def library_levels(provider: Library, wanted: Symbol) -> Levels:
    """The levels on which the loader takes `wanted` from `provider`."""
    symbols = provider.elf.symbols
    definitions = symbols.definitions(wanted.name)
    if not definitions:
        return frozenset()
    if not symbols.has_versions:
        return ALL_LEVELS
    if wanted.version is None:
        matches = any(not definition.hidden for definition in definitions)
    else:
        expected = wanted.version if wanted.version in symbols.defined_versions else None
        matches = any(definition.version == expected for definition in definitions)
    return ALL_LEVELS if matches else _VERSION_BLIND


def platform_levels(definition: PlatformSymbol, wanted: Symbol) -> Levels:
    """The levels on which the loader takes `wanted` from a system library."""
    present = since(definition.first_api)
    # A symbol that was given its public version late had the private one, and keeps it.
    was_private = wanted.version == "LIBC_PRIVATE" and definition.library == "libc.so"
    renamed = was_private and definition.versioned_since > definition.first_api
    if wanted.version is None or definition.version is None or renamed:
        return present
    if wanted.version == definition.version:
        return present & _VERSION_BLIND | since(definition.versioned_since)
    return present & _VERSION_BLIND
