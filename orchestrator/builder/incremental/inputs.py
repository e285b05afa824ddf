"""Sorting what a build read: into wants of its local sources, and probes of all else."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache as once
from functools import cached_property
from pathlib import Path

from orchestrator import cache
from orchestrator.builder.cmake import commands, debug_symbols, file_api
from orchestrator.builder.incremental import references
from orchestrator.builder.incremental.trace import read_trace
from orchestrator.builder.plan.fingerprints import Probe
from orchestrator.builder.plan.plan import PROJECT_INCLUDE, Plan
from orchestrator.builder.plan.source import GIT, PlannedSource
from orchestrator.sources.demand import Want, mentions

_LARGEST_SCRIPT = 1 << 20
_DEVICES = ("/dev/", "/proc/", "/sys/")
# CMake's own modules pass these on or restore them. What PATH leads to is probed by itself.
_AMBIENT = re.compile(r"PATH|HOME|LANG|LC_\w+|LANGUAGE|.*\*.*")
_MISSING_HEADER = re.compile(r"^(.+)/[^/]+:\d+:\d+: fatal error: '?([^':]+)", re.MULTILINE)
_RUNS_GIT = re.compile(r"\bgit\b|GIT_EXECUTABLE")
_FOUND_BY_CMAKE = re.compile(r"^(?!CMAKE_)[^#/\n][^:\n]*:FILEPATH=(.+)", re.MULTILINE)


def _text(path: str | Path, largest: float = float("inf")) -> str:
    file = Path(path)
    try:
        data = file.read_bytes() if file.is_file() and file.stat().st_size <= largest else b""
    except (OSError, ValueError):
        return ""
    return "" if b"\0" in data else os.fsdecode(data)


def system_folders(plan: Plan) -> tuple[str, ...]:
    """Where the toolchain keeps its own files."""
    root = plan.toolchain.root
    return (f"{root}{os.sep}", f"{root.as_posix()}/") if root else ("/usr/", "/lib/", "/lib64/")


def recipe_paths(plan: Plan) -> set[str]:
    """What the recipe itself points at."""
    project, variables = plan.recipe.spec.cmake, commands.cache_variables(plan)
    named = [
        (project.source, project.folder),
        *((c.source, c.path) for c in plan.configuration.files),
    ]
    named += [(source.name, file) for source in plan.sources for file in source.spec.license_files]
    values = (variables[name] for name in plan.configuration.cmake_variables if name in variables)
    words = (word for value in values for word in (value if isinstance(value, tuple) else [value]))
    return {
        *(f"{plan.source_folder(source)}/{path}" for source, path in named if source),
        *(path for word in words for path in references.paths_in_word(str(word))),
    }


def _within(source: PlannedSource, paths: Iterable[str]) -> Iterator[str]:
    start = f"{source.folder.as_posix()}/"
    for path in (f"{os.path.normpath(path)}/".replace(os.sep, "/") for path in paths):
        if path.startswith(start):
            yield path[len(start) : -1]


def _path_wants(source: PlannedSource, paths: Iterable[str]) -> set[Want]:
    return {("path", path) for path in _within(source, paths) if path not in source.hashes}


def recipe_wants(plan: Plan, source: PlannedSource) -> set[Want]:
    """Those that are known before anything runs."""
    wants = _path_wants(source, recipe_paths(plan))
    copied = (copy.path for copy in plan.configuration.files if copy.source == source.name)
    wants |= {("tree", "" if path == "." else path) for path in copied}
    return wants.union(*(mentions(_text(patch), source.omissions) for patch in source.spec.patches))


class Reads:
    """Of one attempt at a build, as far as it got."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._build = plan, commands.build_folder(plan)
        self._foreign = (
            *(commands.CMAKE_PACKAGE, PROJECT_INCLUDE.as_posix()),
            f"{self._build.as_posix()}/CMakeFiles/",
            *(system_folders(plan) if plan.toolchain.root else ()),
        )
        self.trace = read_trace(commands.trace_file(plan))
        self._code = file_api.cmake_inputs(self._build)
        self._found = _FOUND_BY_CMAKE.findall(_text(self._build / "CMakeCache.txt"))
        self.paths = self.trace.paths.union(self._code, self._found, recipe_paths(plan))
        self._scripts = [_text(path, _LARGEST_SCRIPT) for path in self.trace.handed_over]
        self._scripts += self.trace.command_lines
        self.paths.update(*map(references.paths_in, self._scripts))
        self._searched: set[str] = set()
        self._texts = list(self._scripts)
        self._mentions = once(mentions)

    def add_steps(self, steps: Mapping[str, str], inputs: Mapping[str, Sequence[str]]) -> None:
        """Ninja's commands, and what they read."""
        lines = [command for output, command in steps.items() if (self._build / output).is_file()]
        self.paths.update(
            *map(references.paths_in, lines), *map(references.linked_libraries, lines)
        )
        self._searched.update(*map(references.searched_folders, lines))
        read: set[str] = set().union(*inputs.values())
        self.paths |= read
        pinned = (f"{s.folder}{os.sep}" for s in self._plan.sources if not s.is_users)
        known = (*system_folders(self._plan), *pinned)
        own = [path for path in read if not path.startswith(known)]
        self._searched |= {os.path.dirname(path) for path in own}  # noqa: PTH120
        # Assembly without a preprocessor has no dependency file.
        own += [path for path in self.paths if path.endswith((".s", ".asm"))]
        texts = [_text(path) for path in own]
        self._texts += texts
        if any(".inc" in text and re.search(r"\.incbin|\.include\b", text) for text in texts):
            self.paths.update(*map(references.paths_in, texts))

    def add_failure(self, output: str) -> None:
        self._texts.append(output)
        self.paths |= {f"{self._build / at}/{name}" for at, name in _MISSING_HEADER.findall(output)}

    def wants(self, source: PlannedSource) -> set[Want]:
        trace = self.trace
        wants = recipe_wants(self._plan, source) | _path_wants(source, self.paths)
        wants |= {("tree", p) for p in _within(source, trace.trees) if p not in source.hashes}
        wants |= {("glob", pattern) for pattern in _within(source, trace.globs)}
        wants = wants.union(*(self._mentions(text, source.omissions) for text in self._texts))
        if trace.runs - {"git"}:
            wants.add(("program", ""))
        names_it = any(text.partition("/")[0] == ".git" for _, text in wants)
        if "git" in trace.runs or names_it or any(map(_RUNS_GIT.search, self._scripts)):
            wants.add(GIT)
        return wants

    @cached_property
    def _keyed(self) -> tuple[str, ...]:
        """The starts of the paths that the key answers for."""
        plan, root = self._plan, cache.cache_root()
        folders = [plan.workspace, root / "toolchains", root / "sources"]
        files = [commands.CMAKE_PACKAGE, *commands.launcher(plan), *debug_symbols.LAUNCHER]
        keyed = [*folders, commands.NINJA, PROJECT_INCLUDE, *map(Path, files)]
        return (*(f"{path}{os.sep}" for path in keyed), *_DEVICES)

    def _outside(self, paths: Iterable[str]) -> set[str]:
        normal = {os.path.normpath(self._build / path) for path in paths if "\0" not in path}
        normal.discard(str(cache.cache_root()))
        outside = (path for path in normal if not f"{path}{os.sep}".startswith(self._keyed))
        # Such as /W4, an option of another compiler.
        return {
            p
            for p in outside
            if len(parts := Path(p).parts) > 1 and os.path.lexists(Path(*parts[:2]))
        }

    def outside_code(self) -> set[str]:
        """CMake code of the user's that lies in none of the sources."""
        code = (f for f in self._code if f.endswith(("CMakeLists.txt", ".cmake")))
        outside = self._outside(f for f in code if not f.startswith((*self._foreign, "/usr/")))
        return {Path(file).as_posix() for file in outside}

    def _variables(self) -> set[str]:
        names = set[str]().union(*map(references.variables_in_script, self._scripts))
        for file in self._code:
            found = references.variables_in_cmake(_text(file))
            is_foreign = file.startswith(self._foreign)
            names |= {name for name in found if not (is_foreign and _AMBIENT.fullmatch(name))}
        if "*" in names:
            # Any word may be the name; but a value, which may be a secret, is not to be stored.
            names |= self.trace.words - (set(os.environ.values()) - os.environ.keys())
        return names - {"*"}

    def probes(self) -> list[Probe]:
        plan = self._plan
        # What untraced code does with a folder that the recipe names is not known.
        is_traced = all(source.is_users for source in plan.sources)
        trees = self._outside(self.trace.trees | (set() if is_traced else recipe_paths(plan)))
        programs = self.trace.programs | {Path(p).name for p in self._found if shutil.which(p)}
        return [
            *(("variable", name) for name in sorted(self._variables())),
            *(("file", path) for path in sorted(self._outside(self.paths))),
            *(("names", path) for path in sorted(self._outside(self._searched))),
            *(("tree", path) for path in sorted(trees) if os.path.isdir(path)),  # noqa: PTH112
            *(("glob", pattern) for pattern in sorted(self._outside(self.trace.globs))),
            *(("program", name) for name in sorted(programs)),
            *(("version", name) for name in self._plan.configuration.tools),
        ]
