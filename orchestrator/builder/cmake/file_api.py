"""Asking CMake's File API what a build made."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from orchestrator.errors import RecipeError, nearest

_API = Path(".cmake", "api", "v1")
SHARED_KINDS = ("SHARED_LIBRARY", "MODULE_LIBRARY")


@dataclass(frozen=True)
class Target:
    name: str
    kind: str
    """CMake's target type, such as SHARED_LIBRARY."""
    path: Path | None
    compile_flags: tuple[str, ...]
    """For each group of its C and C++ files that are compiled alike."""
    is_shipped: bool
    link_line: str = ""
    """Its options and libraries, as the shell gets them."""


def request_codemodel(build_folder: Path) -> None:
    query = build_folder / _API / "query"
    query.mkdir(parents=True, exist_ok=True)
    for kind in ("codemodel-v2", "cache-v2", "cmakeFiles-v1"):
        (query / kind).touch()


def _read(build_folder: Path, name: str) -> Any:
    return json.loads((build_folder / _API / "reply" / name).read_bytes())


def _reply(build_folder: Path, kind: str) -> Any:
    index = _read(build_folder, max((build_folder / _API / "reply").glob("index-*.json")).name)
    return _read(build_folder, index["reply"][kind]["jsonFile"])


def cmake_inputs(build_folder: Path) -> set[str]:
    """The files that a configure step read as code or as templates; none if it failed."""
    if not any((build_folder / _API / "reply").glob("index-*.json")):
        return set()
    listed = _reply(build_folder, "cmakeFiles-v1")
    return {Path(listed["paths"]["source"], each["path"]).as_posix() for each in listed["inputs"]}


def cache_entries(build_folder: Path) -> list[dict[str, Any]]:
    return list(_reply(build_folder, "cache-v2")["entries"])


def _codemodel(build_folder: Path) -> Any:
    return _reply(build_folder, "codemodel-v2")["configurations"][0]


def install_rules(build_folder: Path) -> list[dict[str, Any]]:
    folders = _codemodel(build_folder)["directories"]
    return [rule for f in folders for rule in _read(build_folder, f["jsonFile"])["installers"]]


def target_replies(build_folder: Path, names: Collection[str]) -> list[dict[str, Any]]:
    listed = _codemodel(build_folder)["targets"]
    return [_read(build_folder, each["jsonFile"]) for each in listed if each["name"] in names]


def targets(build_folder: Path, names: Sequence[str] | None = None) -> list[Target]:
    """The named ones, or all, and those they depend on. Of the latter, shared libraries ship."""
    listed = _codemodel(build_folder)["targets"]
    ids = {target["name"]: target["id"] for target in listed}
    files = {target["id"]: target["jsonFile"] for target in listed}
    chosen = list(ids) if names is None else names
    for name in chosen:
        if name not in ids:
            raise RecipeError(f"the CMake project has no target {name}", fix=nearest(name, ids))

    seen: set[str] = set()

    def walk(target_id: str) -> Iterator[Target]:
        if target_id not in seen:
            seen.add(target_id)
            target = _read(build_folder, files[target_id])
            path = build_folder / target["artifacts"][0]["path"] if "nameOnDisk" in target else None
            flags = tuple(
                " ".join(each["fragment"] for each in group.get("compileCommandFragments", ()))
                for group in target.get("compileGroups", ())
                if group["language"] in ("C", "CXX")
            )
            is_shipped = target["name"] in chosen or target["type"] in SHARED_KINDS
            fragments = target.get("link", {}).get("commandFragments", ())
            link_line = " ".join(each["fragment"] for each in fragments)
            yield Target(target["name"], target["type"], path, flags, is_shipped, link_line)
            for dependency in target.get("dependencies", ()):
                yield from walk(dependency["id"])

    return [target for name in chosen for target in walk(ids[name])]
