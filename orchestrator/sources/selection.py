"""Which files of a source are wanted."""

from collections.abc import Sequence
from fnmatch import fnmatchcase


def matches(path: str, patterns: Sequence[str]) -> bool:
    """Whether a pattern names `path` or a folder above it. `*` also matches `/`."""
    return any(
        fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern.rstrip('/')}/*")
        for pattern in patterns
    )


def is_selected(path: str, include: Sequence[str], exclude: Sequence[str]) -> bool:
    return (not include or matches(path, include)) and not matches(path, exclude)
