"""Listing what the embedded headers declare, as C expressions that measure it."""

import json
import re
from bisect import bisect
from collections.abc import Iterator
from typing import Any, NamedTuple

from tools.headers.sysroots import Sysroot, include_everything

Node = dict[str, Any]
# Arguments for macros such as WEXITSTATUS, S_ISREG and fpclassify.
_SAMPLES = ("0", "0x8b", "0x137f", "0x2a00", "0x41ed", "0x81a4", "0xa1ed", "-1.5", "1e-320")
_INITIALIZER = re.compile(r"PTHREAD_(?:\w+_)?(MUTEX|COND|RWLOCK)_INITIALIZER\w*")


class Probe(NamedTuple):
    fact: str
    expression: str
    is_type: bool = False


def probes(sysroot: Sysroot) -> tuple[list[Probe], set[str]]:
    """All probes, and the facts among them that come from our files, not from the kernel's.

    Bionic renames some of the kernel's types, so those are measured by layout alone.
    """
    found = {Probe("sizeof long double", "sizeof(long double)"): True}
    code, starts, owned, length = [], [], [], 0
    for line, is_ours in _lines(sysroot):
        if line.startswith("#"):
            found |= dict.fromkeys(_macro_probes(line), is_ours)
        else:
            code.append(line)
            starts.append(length)
            owned.append(is_ours)
            length += len(line) + 1
    tree = sysroot.clang("\n".join(code), "-fsyntax-only", "-Xclang", "-ast-dump=json")
    tree.check_returncode()
    declarations = [node for node in json.loads(tree.stdout)["inner"] if "offset" in node["loc"]]
    records = {node["id"]: node for node in declarations if node["kind"] == "RecordDecl"}
    for node in declarations:
        is_ours = owned[bisect(starts, node["loc"]["offset"]) - 1]
        found |= dict.fromkeys(_declaration_probes(node, records), is_ours)
    wanted = [probe for probe, is_ours in found.items() if is_ours or not probe.is_type]
    return wanted, {probe.fact for probe, is_ours in found.items() if is_ours}


def _lines(sysroot: Sysroot) -> Iterator[tuple[str, bool]]:
    """The sysroot's preprocessed lines and definitions, each with whether a file of ours has it."""
    output = sysroot.clang(include_everything(), "-E", "-dD")
    output.check_returncode()
    file = ""
    for line in output.stdout.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            file = marker[1]
        elif not file.startswith("<"):
            yield line, file.startswith(str(sysroot.folders[0]))


def _macro_probes(line: str) -> Iterator[Probe]:
    definition = re.match(r"#define ((?!__)\w+)(\([^)]*\))? \S", line)
    if definition is None:
        return
    name, parameters = definition.groups()
    if initializer := _INITIALIZER.fullmatch(name):
        words = f"int words[sizeof(pthread_{initializer[1].lower()}_t) / sizeof(int)]"
        yield Probe(name, f"(struct {{ {words}; }}){name}")
    elif parameters is None:
        yield Probe(name, name)
    elif re.fullmatch(r"\(\w+\)", parameters):
        yield from (Probe(f"{name}({sample})", f"{name}({sample})") for sample in _SAMPLES)


def _declaration_probes(node: Node, records: dict[str, Node]) -> Iterator[Probe]:
    name, kind = node.get("name", ""), node["kind"]
    if kind == "EnumDecl":
        for constant in node.get("inner", []):
            if constant["kind"] == "EnumConstantDecl":
                yield Probe(constant["name"], constant["name"])
    elif kind in ("FunctionDecl", "VarDecl"):
        # A macro's private helper is no part of the ABI.
        if name.startswith("__") and node.get("storageClass") == "static":
            return
        yield Probe(f"prototype {name}", f"__typeof__({name})", is_type=True)
        yield Probe(f"symbol {name}", f"&{name}")
    elif kind == "RecordDecl" and name and node.get("completeDefinition"):
        yield from _layout_probes(f"{node['tagUsed']} {name}", node)
    elif kind == "TypedefDecl" and not name.startswith("__"):
        yield Probe(f"type {name}", name, is_type=True)
        record = records.get(node["inner"][0].get("decl", {}).get("id"), {})
        yield from _layout_probes(name, {} if record.get("name") else record)


def _layout_probes(type_name: str, record: Node) -> Iterator[Probe]:
    yield Probe(f"sizeof {type_name}", f"sizeof({type_name})")
    yield Probe(f"alignof {type_name}", f"_Alignof({type_name})")
    for field in record.get("inner", []):
        name = field.get("name", "_")
        # Reserved names are padding, or the inside of an opaque type.
        if field["kind"] in ("FieldDecl", "IndirectFieldDecl") and not name.startswith("_"):
            yield Probe(f"offset {type_name}.{name}", f"__builtin_offsetof({type_name}, {name})")
            member = f"__typeof__((({type_name}*)0)->{name})"
            yield Probe(f"type {type_name}.{name}", member, is_type=True)
