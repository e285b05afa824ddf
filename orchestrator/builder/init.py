"""A first recipe for a CMake project, from what CMake says of it."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from orchestrator import cache
from orchestrator.builder.attempt import configured
from orchestrator.builder.cmake import commands, file_api
from orchestrator.builder.plan.options import BuildOptions
from orchestrator.builder.plan.planner import plan
from orchestrator.builder.public_headers import public_headers
from orchestrator.dist.names import plain_name
from orchestrator.errors import InputError, UsageError
from orchestrator.formats.toml_text import toml_key, toml_value
from orchestrator.recipe.load import DEFAULT_FILE, load_recipe
from orchestrator.system.progress import SILENT, Progress

_SHARED = "BUILD_SHARED_LIBS"
_NOT_THE_PROJECTS = ("CMAKE_", "ANDROID", "ORCHESTRATE_", "FETCHCONTENT_", "CPACK_", _SHARED)
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_.+-]*")
# As CMake's if() reads a constant.
_FALSE = re.compile(r"|0|OFF|NO|FALSE|N|IGNORE|(.*-)?NOTFOUND", re.IGNORECASE)


@dataclass(frozen=True)
class _Project:
    targets: Sequence[file_api.Target]
    cache: Sequence[dict[str, Any]]
    abis: Sequence[str]
    api: int
    is_told_to_share: bool
    name: str
    headers: Sequence[dict[str, str]] = ()

    def named(self, *kinds: str) -> list[str]:
        return [target.name for target in self.targets if target.kind in kinds]

    @property
    def libraries(self) -> list[str]:
        return self.named(*file_api.SHARED_KINDS) or self.named("STATIC_LIBRARY")


def _survey(folder: Path, options: BuildOptions, progress: Progress, share: bool) -> _Project:
    with tempfile.TemporaryDirectory() as scratch:
        text = (
            f'name = "init"\ntargets = ["all"]\nsources.project.path = {toml_value(str(folder))}\n'
        )
        text += f"defines.{_SHARED} = true\n" if share else ""
        (draft := Path(scratch, DEFAULT_FILE)).write_text(text, "utf-8")
        plans = plan(load_recipe(draft), options)
    with cache.keeping_entries(), configured(plans[0], progress):
        build = commands.build_folder(plans[0])
        targets, entries = file_api.targets(build), file_api.cache_entries(build)
        title = next((e["value"] for e in entries if e["name"] == "CMAKE_PROJECT_NAME"), "")
        abis, name = [each.abi for each in plans], plain_name(title or folder.name)
        project = _Project(targets, entries, abis, plans[0].api, share, name)
        return replace(project, headers=public_headers(plans[0], project.libraries, name))


def _features(project: _Project) -> Iterator[str]:
    for entry in project.cache:
        name, value = entry["name"], entry["value"]
        facts = {each["name"]: each["value"] for each in entry["properties"]}
        choices = facts.get("STRINGS", "").split(";")
        is_choice = entry["type"] == "STRING" and len(choices) > 1 and value in choices
        is_own = _IDENTIFIER.fullmatch(name) and not name.startswith(_NOT_THE_PROJECTS)
        if is_own and (entry["type"] == "BOOL" or is_choice) and facts.get("ADVANCED") != "1":
            yield f"\n[features.{toml_key(name)}]"
            yield f"help = {toml_value(' '.join(facts.get('HELPSTRING', '').split()))}"
            yield from [f"choices = {toml_value(choices)}"] if is_choice else []
            yield f"default = {toml_value(value if is_choice else not _FALSE.fullmatch(value))}"


def _headers(project: _Project) -> Iterator[str]:
    def table(entry: dict[str, str]) -> str:
        return f"{{ {', '.join(f'{key} = {toml_value(text)}' for key, text in entry.items())} }}"

    yield "# The headers that the AAR offers to an app's C and C++ code, through Prefab."
    if project.headers:
        yield from ("files = [", *(f"  {table(entry)}," for entry in project.headers), "]")
    else:
        example = {"source": project.name, "path": "include", "to": "include"}
        yield f"# The project declares none. Name yours like this:\n# files = [{table(example)}]"


def _recipe(project: _Project, folder: Path) -> Iterator[str]:
    name, static = project.name, project.named("STATIC_LIBRARY")
    chosen = project.libraries or project.named("EXECUTABLE")
    if not chosen:
        raise InputError(
            f"the project in {folder} builds no library or program",
            fix="name the folder of one that does",
        )
    yield "# `orchestrate plan` shows what this means, and `orchestrate build` builds it."
    yield f"format = 1\nname = {toml_value(name)}"
    yield "# arm64-v8a, armeabi-v7a, x86, x86_64 or host."
    yield f"abis = {toml_value(project.abis)}\n# Your app's minSdk.\napi = {project.api}"
    yield "# What goes into dist/, with the shared libraries that it links."
    yield f"targets = {toml_value(chosen)}"
    for label, names in (("static libraries", static), ("programs", project.named("EXECUTABLE"))):
        if names and names != chosen:
            yield f"# The project also has these {label}: {', '.join(names)}"
    yield from _headers(project) if project.libraries else ()
    yield f'\n[sources.{toml_key(name)}]\npath = "."\nexclude = {toml_value([DEFAULT_FILE])}'
    licences = [
        f.name
        for f in sorted(folder.iterdir())
        if re.match(r"(?i)licen[cs]e|copying|notice", f.name) and f.is_file()
    ]
    yield f"# These go into dist/licenses/ and the AAR.\nlicense_files = {toml_value(licences)}"
    yield "\n# CMake variables with a fixed value.\n[defines]"
    yield from [f"{_SHARED} = true"] if project.is_told_to_share else []
    if features := list(_features(project)):
        yield "\n# The project's options, as flags for -D. Give one provides.symbols = [...], and"
        yield "# every build checks that the flag took effect."
        yield from features


def _check_absent(file: Path) -> None:
    if os.path.lexists(file):
        raise UsageError(f"{file} is already there", fix="edit it, or move it away first")


def init(
    folder: Path | str = ".", options: BuildOptions | None = None, progress: Progress = SILENT
) -> Path:
    """Write orchestrate.toml into `folder`, and return its path. This runs the project's CMake."""
    folder, options = Path(folder), options or BuildOptions()
    if not (folder / "CMakeLists.txt").is_file():
        inner = sorted(folder.glob("[!.]*/CMakeLists.txt")) + sorted(
            folder.glob("**/src/main/cpp/CMakeLists.txt")
        )
        fix = (
            f"run `orchestrate init {inner[0].parent}`"
            if inner
            else "name a CMake project's folder"
        )
        raise InputError(f"{folder.resolve()} holds no CMakeLists.txt", fix=fix)
    _check_absent(file := folder / DEFAULT_FILE)
    project = _survey(folder.resolve(), options, progress, share=False)
    if not project.named(*file_api.SHARED_KINDS):
        # An app can load only shared libraries.
        other = _survey(folder.resolve(), options, progress, share=True)
        project = other if other.named(*file_api.SHARED_KINDS) else project
    text = "\n".join([*_recipe(project, folder.resolve()), ""])
    # One may have been written while CMake ran.
    _check_absent(file)
    with file.open("x", encoding="utf-8") as stream:
        stream.write(text)
    return file
