"""Shared libraries that a project links, and that none of its targets builds."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from orchestrator.android import libraries as known
from orchestrator.android.platform import public_libraries
from orchestrator.audit import Finding
from orchestrator.builder.cmake.commands import build_folder
from orchestrator.builder.cmake.file_api import Target
from orchestrator.builder.plan.plan import Plan
from orchestrator.builder.plan.source import PlannedSource
from orchestrator.errors import FormatError
from orchestrator.formats.elf import Elf

_WORD = re.compile(r'(?:"[^"]*"|\S)+')
_VERSION = re.compile(r"(?<=\.so)\..*")
# A project may hold a stub of one of these to link with. The device has the real one.
_ON_DEVICES = known.PUBLIC_WITHOUT_STUB | known.VENDOR | known.PRIVATE
_OFTEN_BUNDLED = {"libcrypto.so", "libexpat.so", "libsqlite.so", "libssl.so"}


def _linked_files(target: Target, build: Path) -> Iterator[Path]:
    """What its link line may lead to, in the linker's order."""
    line = re.sub(r"(?<!\S)(-[Ll])\s+", r"\1", target.link_line)
    words = [word.replace('"', "") for word in _WORD.findall(line)]
    folders = [build / word[2:] for word in words if word.startswith("-L")]
    for word in words:
        if word.startswith("-l"):
            name = word[3:] if word.startswith("-l:") else f"lib{word[2:]}.so"
            yield from (folder / name for folder in folders)
        elif not word.startswith("-"):
            yield build / word


def _name_of(file: Path) -> str | None:
    """What a library that links it asks the loader for."""
    try:
        return Elf.open(file).soname or file.name
    except (FormatError, OSError):
        return None


def prebuilt_libraries(
    plan: Plan, targets: Sequence[Target], shipped: Collection[str]
) -> dict[str, Path]:
    """By name, those that the binaries need beyond `shipped`, and those that these need in turn.

    Only the workspace's count: a source's pin, licence and entry in the SBOM then cover them.
    """
    binaries = [t for t in targets if t.is_shipped and t.path and t.kind != "STATIC_LIBRARY"]
    paths = (file for target in binaries for file in _linked_files(target, build_folder(plan)))
    files = [Path(os.path.normpath(file)) for file in paths if ".so" in file.name]
    files = [file for file in dict.fromkeys(files) if file.is_relative_to(plan.workspace)]
    linked = {_name_of(file): file for file in reversed(files)}
    on_device = {*public_libraries(), *_ON_DEVICES} - _OFTEN_BUNDLED
    on_device |= set(plan.configuration.vendor_libraries)

    found: dict[str, Path] = {}
    waiting = [target.path for target in binaries if target.path]
    for user in waiting:
        for name in Elf.open(user).needed:
            is_settled = name in shipped or name in found or _VERSION.sub("", name) in on_device
            beside = user.parent / name if user in found.values() else None
            file = linked.get(name) or beside
            if file and not is_settled and Path(name).name == name and _name_of(file):
                found[name] = file
                waiting.append(file)
    return found


def _has_own_license(plan: Plan, source: PlannedSource) -> bool:
    """The licence of the user's own code says nothing of another's library among it."""
    is_users_code = source.is_users and source.name == plan.recipe.spec.cmake.source
    return bool(source.spec.license_files and (source.spec.contains or not is_users_code))


def prebuilt_findings(plan: Plan, libraries: dict[str, Path]) -> Iterator[Finding]:
    for name, file in libraries.items():
        source = next((each for each in plan.sources if file.is_relative_to(each.folder)), None)
        if source and not _has_own_license(plan, source):
            yield Finding(
                code="prebuilt-license",
                severity="warning",
                abi=plan.abi,
                message=f"{name} ships from the source {source.name}, which has no licence for it",
                fix="give the library a source of its own, with `license` and `license_files`",
            )
        if ".symtab" not in Elf.open(file).section_names:
            yield Finding(
                code="stripped-symbols",
                severity="warning",
                abi=plan.abi,
                message=f"{name} came stripped, so symbols/ has nothing for reading a crash in it",
                fix="link an unstripped copy if there is one; what ships is stripped anyway",
            )
