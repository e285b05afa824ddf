"""Edits to the build's own copy of a project. A cut that finds no place stops the build."""

import difflib
import re
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NoReturn

# The audit reads this mark in the library's tables.
LEFT_OUT = ", left out of this build"


def read(path: Path) -> str:
    return path.read_text("utf-8", "surrogateescape")


def write(path: Path, text: str) -> None:
    path.write_bytes(text.encode("utf-8", "surrogateescape"))


def give_up(flag: str, what: str) -> NoReturn:
    sys.exit(f"cannot cut this release: {what} was not found. Build it with -D {flag}=all.")


def without_comments(text: str) -> str:
    return re.sub(r"//.*|/\*[\s\S]*?\*/", "", text)


def edit(flag: str, path: Path, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, read(path) if path.is_file() else "")
    if count != 1:
        give_up(flag, f"the place to change in {path.name}")
    write(path, text)


def _start_of(function: str, last_parameter: str = "") -> str:
    return rf"(?m)^\w[^\n(]*\b{function}\([^(){{;]*{last_parameter}\)\s*\{{"


def start_with(flag: str, path: Path, function: str, code: str) -> None:
    """On the same line, so that line numbers stay those of the release."""
    edit(flag, path, _start_of(function), rf"\g<0> {code}")


def guard(path: Path, function: str, last_parameter: str, code: str, harm: str) -> None:
    """Like `start_with`, but a release without the function still builds, with a warning."""
    text = read(path) if path.is_file() else ""
    text, count = re.subn(_start_of(function, last_parameter), rf"\g<0> {code}", text)
    if count == 1:
        write(path, text)
    else:
        print(f"{function} was not found in this release, so {harm}.", file=sys.stderr)


def chosen(flag: str, asked: Iterable[str], known: Collection[str]) -> set[str]:
    """The `known` spelling of each."""
    spelling = {name.lower(): name for name in known}
    names = {name.lower() for name in asked}
    for name in sorted(names - {"all", *spelling}):
        near = difflib.get_close_matches(name, spelling, n=1)
        advice = f"Did you mean {spelling[near[0]]}?" if near else "Build a release that has it."
        sys.exit(f"{flag} names {name}, which this release lacks. {advice}")
    return set(known) if "all" in names else {spelling[name] for name in names}


def report(flag: str, kept: Iterable[str], build_folder: Path) -> None:
    """For the check after the build."""
    write(build_folder / f"{flag}.kept", "".join(f"{name}\n" for name in sorted(kept)))
