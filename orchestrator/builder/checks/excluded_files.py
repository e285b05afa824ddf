"""Telling the user of what a build looked for, and the copy of a local source did not hold."""

import os
from collections.abc import Collection, Iterator

from orchestrator.audit import Finding, Severity
from orchestrator.builder.plan.plan import Plan
from orchestrator.builder.plan.source import PlannedSource
from orchestrator.sources.demand import Want, asked_for, is_inside


def _finding(plan: Plan, message: str, fix: str, is_sure: bool = True) -> Finding:
    severity: Severity = "warning" if is_sure else "note"
    return Finding(code="left-out", severity=severity, abi=plan.abi, message=message, fix=fix)


def left_out(plan: Plan, source: PlannedSource, wants: Collection[Want]) -> Iterator[Finding]:
    assert source.local is not None
    parts, key = source.parts(wants), f"sources.{source.name}"
    for omission in source.omissions:
        if omission.path.endswith(".git") or omission.path in parts:
            continue
        fix = f'if the build needs it, set {key}.include = ["*", "{omission.path}"]'
        lacks = f"the copy of {source.name} lacks {omission.path}/, which {omission.why}"
        asked = (path for path, _ in asked_for(source.local.root, omission, wants))
        missing = (
            p
            for p in asked
            if "/CMakeFiles/" not in p and not any(is_inside(p, part) for part in parts)
        )
        if (path := min(missing, default=None)) is not None:
            yield _finding(plan, f"{lacks}, and the project may read {path}", fix)
        elif omission.kind == "bulk" and ("program", "") in wants:
            yield _finding(
                plan, f"{lacks}; a program that the build runs cannot see it", fix, False
            )


def beyond_the_source(
    plan: Plan, source: PlannedSource, paths: Collection[str]
) -> Iterator[Finding]:
    """Such as ../common, which is there beside the user's folder but not beside the copy."""
    assert source.local is not None
    copy, siblings = str(source.folder), str(source.folder.parent)
    reaching = {
        os.path.relpath(path, copy).replace(os.sep, "/")
        for path in paths
        if os.path.normpath(path).startswith(siblings) or path.startswith(copy)
    }
    for path in sorted(path for path in reaching if path.startswith("../") and path.strip("./")):
        real = os.path.normpath(source.local.root / path)
        is_hidden = os.path.lexists(real) and not os.path.lexists(
            os.path.normpath(source.folder / path)
        )
        if is_hidden:
            yield _finding(
                plan,
                f"the project names {path}, but sees only a copy of {source.name}'s own folder",
                f"set sources.{source.name}.path to a folder that holds both, "
                "and cmake.folder to the project's place in it",
            )
            return
