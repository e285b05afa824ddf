"""What a cut keeps: the names that a flag lists, and all that those need."""

import difflib
import sys
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from source_edits import write

_ALL = "all"


def keeps_all(asked: Iterable[str]) -> bool:
    return _ALL in map(str.lower, asked)


def chosen(
    flag: str,
    asked: Collection[str],
    known: Collection[str],
    advice: str = "Build a release that has it.",
) -> set[str]:
    """The `known` spelling of each. Any other name stops the build, with the advice."""
    spelling = {name.lower(): name for name in known}
    for name in sorted(asked):
        if name.lower() not in (_ALL, *spelling):
            near = difflib.get_close_matches(name.lower(), spelling, n=1)
            hint = f" Did you mean {spelling[near[0]]}?" if near else ""
            sys.exit(f"{flag} names {name}, which this release lacks.{hint} {advice}")
    return set(known) if keeps_all(asked) else {spelling[name.lower()] for name in asked}


def reachable(start: Iterable[str], needs_of: Callable[[str], Iterable[str]]) -> set[str]:
    reached: set[str] = set()
    waiting = list(start)
    while waiting:
        if (node := waiting.pop()) not in reached:
            reached.add(node)
            waiting += needs_of(node)
    return reached


def report(flag: str, kept: Iterable[str], build_folder: Path) -> None:
    """For the check after the build."""
    write(build_folder / f"{flag}.kept", "".join(f"{name}\n" for name in sorted(kept)))
