"""Add what an NDK's stub libraries know to the tables in orchestrator/android/tables.

New libraries and symbols are added, and provisional levels are replaced. Any other level that the
stubs contradict is listed and kept: it comes from AOSP's symbol maps, which say what devices have.
"""

import argparse
import csv
import sys
from pathlib import Path

from orchestrator.android.abi import ABIS, LOWEST_API
from orchestrator.android.levels import NEWEST_API
from orchestrator.android.platform import TABLES_DIR
from orchestrator.errors import FormatError
from orchestrator.formats.elf import Elf
from orchestrator.formats.elf_constants import STT_FUNC, STT_OBJECT
from orchestrator.formats.sniff import describe

TRIPLES = {name: abi.sysroot_triple for name, abi in ABIS.items()} | {
    "riscv64": "riscv64-linux-android"
}
KINDS = {STT_FUNC: "func", STT_OBJECT: "object"}

Row = dict[str, str]


def read_table(path: Path) -> list[Row]:
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def write_table(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(sorted(rows, key=lambda row: (row["library"], row.get("symbol"))))


def read_stubs(ndk: Path) -> dict[tuple[str, str, str], Row]:
    """For each library, symbol and ABI: its first level, and its newest kind and version."""
    facts: dict[tuple[str, str, str], Row] = {}
    for abi, triple in TRIPLES.items():
        stubs = ndk.glob(f"toolchains/llvm/prebuilt/*/sysroot/usr/lib/{triple}/[0-9]*/lib*.so")
        for stub in sorted(stubs, key=lambda path: int(path.parent.name)):
            level = int(stub.parent.name)
            data = stub.read_bytes()
            if level < LOWEST_API or describe(data[:512]) == "a linker script":
                continue
            try:
                exports = Elf(data).exports
            except FormatError as error:
                sys.exit(f"{stub}: {error.message}")
            for name, symbol in exports.items():
                if symbol.kind in KINDS:
                    fact = facts.setdefault((stub.name, name, abi), {"level": str(level)})
                    fact.update(kind=KINDS[symbol.kind], version=symbol.version or "")
    return facts


def refresh(ndk: Path, tables: Path) -> None:
    stubs = read_stubs(ndk)
    if not stubs:
        sys.exit(f"{ndk} holds no stub libraries; name an NDK's own folder")
    rows, libraries = read_table(tables / "symbols.tsv"), read_table(tables / "libraries.tsv")
    private = read_table(tables / "private-symbols.tsv")
    known = {
        (row["library"], row["symbol"], abi): row
        for row in (*private, *rows)
        for abi in TRIPLES
        if row[abi]
    }
    by_symbol = {(row["library"], row["symbol"], row["version"]): row for row in rows}
    added = 0
    for (library, name, abi), fact in stubs.items():
        row = known.get((library, name, abi))
        if row is None:
            row = by_symbol.get((library, name, fact["version"]))
            if row is None:
                row = {"library": library, "symbol": name, "kind": fact["kind"]}
                row |= {"version": fact["version"], **dict.fromkeys(TRIPLES, "")}
                rows.append(by_symbol.setdefault((library, name, fact["version"]), row))
            row[abi] = fact["level"]
            added += 1
        elif row[abi] == str(NEWEST_API):
            row[abi] = fact["level"]
        elif row[abi] != fact["level"]:
            print(f"kept {library} {name} {abi}: {row[abi]}; the stubs say {fact['level']}")
    listed = {row["library"] for row in libraries}
    for library in {row["library"] for row in rows} - listed:
        first = min(int(fact["level"]) for key, fact in stubs.items() if key[0] == library)
        libraries.append({"library": library, "first_api": str(first)})
    write_table(tables / "symbols.tsv", rows)
    write_table(tables / "libraries.tsv", libraries)
    print(f"added {added} of the stubs' {len(stubs)} pairs of symbol and ABI")
    if (newest := max(int(fact["level"]) for fact in stubs.values())) > NEWEST_API:
        print(f"set NEWEST_API in orchestrator/android/levels.py to {newest}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ndk", type=Path)
    parser.add_argument("--tables", type=Path, default=TABLES_DIR)
    arguments = parser.parse_args()
    refresh(arguments.ndk, arguments.tables)
