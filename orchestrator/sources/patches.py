"""Applying a unified diff, with no `patch` program needed."""

from pathlib import Path

import patch_ng

from orchestrator.errors import RecipeError
from orchestrator.sources.logs import captured_warnings


def apply_patch(patch: Path, folder: Path) -> None:
    """Apply `patch`, whose paths start with a/ and b/ as git writes them."""
    with captured_warnings("patch_ng") as warnings:
        changes = patch_ng.fromfile(str(patch))
        applied = changes and changes.apply(root=str(folder))
    if not applied:
        raise RecipeError(
            f"the patch {patch} does not apply",
            detail="\n".join(warnings),
            fix="make it again with `git diff` against the pinned source",
        )
