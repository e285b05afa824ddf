"""Cuts quantised types from ggml. The linker then drops the kernels that nothing names."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from selection import chosen, keeps_all, report
from source_edits import LEFT_OUT, give_up, read, write

FLAG = "TENSOR_TYPES"
_ENTRY = re.compile(r"\[(GGML_TYPE_\w+)\] *= *\{([^{}]*)\}")
_REPACKER = re.compile(r"static const (ggml::cpu::repack::tensor_traits<.*>) +(\w+);")


def _table(path: Path, name: str) -> str:
    text = read(path) if path.is_file() else ""
    table = re.search(rf"\b{name}\[GGML_TYPE_COUNT\] *= *\{{[\s\S]*?\n\}};", text)
    return table[0] if table else give_up(FLAG, f"{name} in {path.name}")


def _member(entry: str, name: str) -> str:
    member = re.search(rf'\.{name} *= *"?(\w+)', entry)
    return member[1] if member else ""


def _blank(path: Path, table: str, cut: Collection[str]) -> None:
    """ggml refuses a tensor whose type has no block size, as it does those that it dropped."""

    def blank(entry: re.Match[str]) -> str:
        if entry[1] not in cut:
            return entry[0]
        name = _member(entry[2], "type_name")
        body = f'.type_name = "{name}{LEFT_OUT}"' if name else "0"
        return f"[{entry[1]}] = {{ {body} " + "\n" * entry[0].count("\n") + "}"

    write(path, read(path).replace(table, _ENTRY.sub(blank, table)))


def _without_branches(text: str, cut: Collection[str]) -> str:
    """No tensor has these types, so code that only they reach is dead."""
    types = "|".join(cut)
    text = re.sub(rf"\bcase (?:{types}) *:", ";", text)
    text = re.sub(rf"->type == (?:{types})\b", r"\g<0> && 0", text)
    # These objects are made whether or not a branch returns them.
    for kind, name in _REPACKER.findall(text):
        maker = f"const auto {name} = [] {{ static const {kind} made; return &made; }};"
        text = re.sub(rf"static const {re.escape(kind)} +{name};", maker, text)
        text = re.sub(rf"&{name}\b", f"{name}()", text)
    return text


def cut_types(ggml: Path, asked: Sequence[str], build_folder: Path) -> bool:
    """Whether any was cut."""
    if keeps_all(asked):
        return False
    base, cpu = ggml / "src/ggml.c", ggml / "src/ggml-cpu/ggml-cpu.c"
    traits, cpu_traits = _table(base, "type_traits"), _table(cpu, "type_traits_cpu")
    entries = {t: e for t, e in _ENTRY.findall(traits) if _member(e, "blck_size") not in ("", "0")}
    names = {kind: _member(entry, "type_name") for kind, entry in entries.items()}
    wanted = chosen(FLAG, asked, names.values())
    # A product first converts its other operand to one of these.
    operands = {_member(entry, "vec_dot_type") for _, entry in _ENTRY.findall(cpu_traits)}
    cut = [
        kind
        for kind, entry in entries.items()
        if _member(entry, "is_quantized") == "true"
        and kind not in operands
        and names[kind] not in wanted
    ]
    report(FLAG, (name for kind, name in names.items() if kind not in cut), build_folder)
    if cut:
        _blank(base, traits, cut)
        _blank(cpu, cpu_traits, cut)
        kernels = (path for path in cpu.parent.rglob("*") if path.suffix in (".c", ".cpp"))
        for path in (base, base.with_name("ggml-quants.c"), *kernels):
            write(path, _without_branches(read(path), cut))
    return bool(cut)
