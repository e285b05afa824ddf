"""Keeping the symbols of a project that strips its own binaries."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from orchestrator.audit import Finding
from orchestrator.builder.cmake import unstripped_link
from orchestrator.builder.cmake.file_api import Target
from orchestrator.formats.elf import Elf

LAUNCHER = (Path(sys.executable).as_posix(), "-IS", Path(unstripped_link.__file__).as_posix())
LAUNCHER_DEFINES = [f"-DCMAKE_{lang}_LINKER_LAUNCHER={';'.join(LAUNCHER)}" for lang in ("C", "CXX")]


def with_symbols(binary: Path) -> Path:
    """The file as it left the linker, if that was kept and is the same build; else itself."""
    copy = binary.with_name(binary.name + unstripped_link.COPY_SUFFIX)
    is_same = copy.is_file() and Elf.open(copy).build_id == Elf.open(binary).build_id
    return copy if is_same else binary


def _has_debug_option(flags: str) -> bool:
    levels = re.findall(r"(?<!\S)-g(\d?|gdb\d?|dwarf\S*|line-tables-only)(?!\S)", flags)
    return bool(levels) and not levels[-1].endswith("0")


def stripped(targets: Sequence[Target]) -> Iterator[tuple[Path, str]]:
    """The binaries to ship that have lost something, and what."""
    for target in targets:
        if target.is_shipped and target.path and target.kind != "STATIC_LIBRARY":
            sections = Elf.open(with_symbols(target.path)).section_names
            has_lines = any(name.endswith("debug_line") for name in sections)
            if ".symtab" not in sections:
                yield target.path, "symbols"
            elif not has_lines and any(map(_has_debug_option, target.compile_flags)):
                yield target.path, "line numbers"


def stripped_findings(abi: str, targets: Sequence[Target]) -> Iterator[Finding]:
    for binary, lost in stripped(targets):
        yield Finding(
            code="stripped-symbols",
            severity="warning",
            abi=abi,
            message=f"the project strips {binary.name}, so its copy in symbols/ has no {lost} "
            "for reading a crash",
            fix="turn off the project's own stripping; what ships is stripped anyway",
        )
