"""What a project's CMake code asked for, from the trace of its configure step."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from orchestrator.builder.incremental.references import paths_in_word

_INERT = {"message", "option", "project", "function", "macro", "string", "cmake_policy"}
_RUNS = {"execute_process", "add_custom_command", "add_custom_target"}
_SEARCHES = {"include_directories", "target_include_directories", "link_directories"}
# To these, even a bare word is a path.
_TAKES_PATHS = {"add_subdirectory", "aux_source_directory", "file", "install", *_SEARCHES, *_RUNS}
_TAKES_FOLDERS_WHOLE = {"COPY", "INSTALL", "DIRECTORY", "ARCHIVE_CREATE"}
_NOT_READ_AFTER = {"WORKING_DIRECTORY", "DESTINATION", "RELATIVE", "COMMENT"}
_WORD = re.compile(r"[A-Za-z_][\w.+-]*")


class Call(NamedTuple):
    name: str
    words: list[str]
    file: str
    folders: tuple[str, ...]
    """What a relative path may start from."""


@dataclass
class Trace:
    """Paths are absolute, and may hold `..`."""

    paths: set[str] = field(default_factory=set)
    trees: set[str] = field(default_factory=set)
    """Those that, if they are folders, may be read whole."""
    globs: set[str] = field(default_factory=set)
    handed_over: set[str] = field(default_factory=set)
    """Paths on the command lines of programs that it runs."""
    command_lines: set[str] = field(default_factory=set)
    programs: set[str] = field(default_factory=set)
    """Names that it looks up on PATH."""
    runs: set[str] = field(default_factory=set)
    """The names of the programs that it runs."""
    words: set[str] = field(default_factory=set)
    """Every word that could be the name of a variable."""


def _calls(file: Path) -> Iterator[Call]:
    folder, seen = "", set()
    with file.open(encoding="utf-8", errors="surrogateescape") as lines:
        for line in lines:
            # Loops repeat their calls, and the keys after these tell only the line and the time.
            gist = line.rpartition(',"frame":')[0]
            if gist.endswith('/CMakeLists.txt"'):
                folder = gist.rpartition(',"file":')[2]
            if gist and (gist, folder) not in seen:
                seen.add((gist, folder))
                call = json.loads(f"{gist}}}")
                words = [word for argument in call["args"] for word in argument.split(";") if word]
                places = (call["file"], json.loads(folder or '""') or call["file"])
                folders = tuple({place.rpartition("/")[0] for place in places})
                yield Call(call["cmd"].lower(), words, call["file"], folders)


def _paths(call: Call, word: str) -> set[str]:
    found = paths_in_word(word)
    is_relative = not os.path.isabs(word) and not re.search(r"[\n<>$\\]|^-", word)  # noqa: PTH117
    if is_relative and (call.name in _TAKES_PATHS or "/" in word or "." in word):
        found |= {f"{folder}/{word}" for folder in call.folders}
    return found


def _note_commands(call: Call, trace: Trace) -> None:
    words = call.words
    trace.command_lines.add(" ".join(words))
    for i in (i for i, word in enumerate(words[:-1]) if word == "COMMAND"):
        program = words[i + 1]
        is_builtin = words[i + 2 : i + 3] == ["-E"] and words[i + 3 : i + 4] not in (
            ["env"],
            ["chdir"],
        )
        if not is_builtin:
            trace.runs.add(Path(program).stem)
        if _WORD.fullmatch(program):
            trace.programs.add(program)


def _note_paths(call: Call, trace: Trace) -> None:
    first = call.words[0]
    is_glob = call.name == "file" and first.startswith("GLOB")
    for before, word in zip(["", *call.words], call.words, strict=False):
        if _WORD.fullmatch(word):
            trace.words.add(word)
        if before in _NOT_READ_AFTER or before.endswith("OUTPUT_DIRECTORY") or word.isupper():
            continue
        paths = _paths(call, word)
        if is_glob:
            halves = (path.rpartition("/") for path in paths)
            middle = "/**/" if first == "GLOB_RECURSE" else "/"
            trace.globs |= {f"{folder}{middle}{name}" for folder, _, name in halves}
            continue
        trace.paths |= paths
        if call.name == "aux_source_directory":
            trace.globs |= {f"{path}/*" for path in paths}
        if call.name in _RUNS:
            trace.handed_over |= paths
        is_whole = call.name in ("file", "install") and first in _TAKES_FOLDERS_WHOLE
        if is_whole or (call.name in _RUNS and before != "-C"):
            trace.trees |= paths


def read_trace(file: Path) -> Trace:
    trace = Trace()
    for call in _calls(file) if file.exists() else ():
        if call.words and call.name not in _INERT:
            _note_paths(call, trace)
        if call.name in _RUNS:
            _note_commands(call, trace)
        elif call.name == "find_program":
            trace.programs |= {w for w in call.words[1:] if _WORD.fullmatch(w) and not w.isupper()}
    return trace
