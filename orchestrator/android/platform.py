"""What Android's system libraries export, by ABI and API level. The facts are in tables/."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

TABLES_DIR = Path(__file__).with_name("tables")

PLAY_TARGET_API = 36
"""The targetSdk that Google Play has required of new apps and updates since 31 August 2026."""


class PlatformSymbol(NamedTuple):
    library: str
    name: str
    kind: str
    """`func` or `object`."""
    version: str | None
    first_api: int
    versioned_since: int
    """The first level that carries `version`; before it, only the bare name resolves."""
    private: bool
    """Devices export it, but nothing should link against it."""


def _rows(table: str) -> list[list[str]]:
    text = (TABLES_DIR / table).read_text(encoding="ascii")
    return [line.split("\t") for line in text.splitlines()]


@cache
def public_libraries() -> Mapping[str, int]:
    """The first API level of each library that the NDK has a stub for."""
    return {name: int(level) for name, level in _rows("libraries.tsv")[1:]}


@cache
def device_symbols(abi: str) -> Mapping[str, list[PlatformSymbol]]:
    """By name, all that the public libraries export on any level, private symbols included."""
    late_versions = {(row[0], row[1]): int(row[3]) for row in _rows("versioned-since.tsv")[1:]}
    by_name: dict[str, list[PlatformSymbol]] = {}
    for table, private in (("symbols.tsv", False), ("private-symbols.tsv", True)):
        header, *rows = _rows(table)
        column = header.index(abi)
        for row in rows:
            if row[column]:
                library, name, kind, version = row[:4]
                first = int(row[column])
                since = max(first, late_versions.get((library, name), 0))
                symbol = PlatformSymbol(library, name, kind, version or None, first, since, private)
                by_name.setdefault(name, []).append(symbol)
    return by_name


def public_symbols(abi: str, api: int) -> dict[str, list[PlatformSymbol]]:
    """What may be linked against at `api`: each library's symbols, as a link stub states them."""
    libraries: dict[str, list[PlatformSymbol]] = {
        name: [] for name, first in public_libraries().items() if first <= api
    }
    for symbols in device_symbols(abi).values():
        for symbol in symbols:
            if symbol.library in libraries and symbol.first_api <= api and not symbol.private:
                version = symbol.version if symbol.versioned_since <= api else None
                libraries[symbol.library].append(symbol._replace(version=version))
    return libraries
