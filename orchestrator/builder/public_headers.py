"""A CMake project's public headers, as entries of a recipe's `files`."""

import posixpath
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from orchestrator.builder.cmake import commands, file_api
from orchestrator.builder.plan.plan import Plan
from orchestrator.dist.layout import HEADERS

_SUFFIXES = {".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tcc"}
_PUBLIC_FOLDERS = {"include", "inc", "public"}

Placed = tuple[Path, PurePosixPath]
"""A file or folder, and its place in dist/."""


def _headers_in(folder: Path, to: PurePosixPath) -> Iterator[Placed]:
    """File by file if the folder holds anything else, which must not reach the AAR."""
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    headers = [file for file in files if file.suffix.lower() in _SUFFIXES]
    if headers and headers == files:
        yield folder, to
    else:
        yield from ((file, to / file.relative_to(folder).as_posix()) for file in headers)


def _installed(rule: Mapping[str, Any], source: Path, prefix: Path) -> Iterator[Placed]:
    destination = rule.get("destination", "").removeprefix(f"{prefix.as_posix()}/")
    if not (to := PurePosixPath(posixpath.normpath(destination))).is_relative_to(HEADERS):
        return
    for entry in rule.get("paths", ()):
        origin = entry if isinstance(entry, str) else entry["from"]
        name = posixpath.basename(entry) if isinstance(entry, str) else entry["to"]
        if rule["type"] == "directory":
            yield from _headers_in(source / origin, to / name)
        elif rule["type"] in ("file", "fileSet"):
            yield source / origin, to / name


def _declared(target: Mapping[str, Any], source: Path) -> Iterator[Placed]:
    """Its public file sets, and its include folders whose names say that they are public."""
    for each in target.get("sources", ()):
        file_set = target["fileSets"][each["fileSetIndex"]] if "fileSetIndex" in each else {}
        if file_set.get("type") == "HEADERS" and file_set["visibility"] != "PRIVATE":
            file = source / each["path"]
            bases = (source / base for base in file_set["baseDirectories"])
            base = next(filter(file.is_relative_to, bases))
            yield file, HEADERS / file.relative_to(base).as_posix()
    own = source / target["paths"]["source"]
    groups = () if target.get("fileSets") else target.get("compileGroups", ())
    for each in (each for group in groups for each in group.get("includes", ())):
        folder = Path(posixpath.normpath(each["path"]))
        if folder.name.lower() in _PUBLIC_FOLDERS and folder.parent in (own, source):
            yield from _headers_in(folder, HEADERS)


def public_headers(plan: Plan, targets: Collection[str], name: str) -> list[dict[str, str]]:
    """Those that it installs, else those of `targets`. `name` is what to call its source."""
    build, source = commands.build_folder(plan), plan.sources[0].folder
    rules, prefix = file_api.install_rules(build), commands.install_prefix(plan)
    found = [each for rule in rules for each in _installed(rule, source, prefix)]
    replies = () if found else file_api.target_replies(build, targets)
    found += [each for target in replies for each in _declared(target, source)]
    entries = []
    for file, to in dict.fromkeys((Path(posixpath.normpath(f.as_posix())), to) for f, to in found):
        for root, keys in ((source, {"source": name}), (build, {})):
            if file.is_relative_to(root):
                entries.append({**keys, "path": file.relative_to(root).as_posix(), "to": str(to)})
    return entries
