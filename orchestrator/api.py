"""The Python API: load a recipe, plan, build, audit.

from orchestrator import api

plans = api.plan(api.load_recipe("tvm-runtime"), api.BuildOptions(abis=["arm64-v8a"]))
for result in api.build(plans):
    print(result.library_dir)
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.audit import AuditOptions, Finding, Report
from orchestrator.audit import audit as _audit
from orchestrator.build.model_link import ModelLinker, tvm_target
from orchestrator.build.options import BuildOptions
from orchestrator.build.plan import Plan, plan
from orchestrator.build.run import BuildResult, build
from orchestrator.errors import OrchestrateError
from orchestrator.progress import Progress
from orchestrator.recipe.flags import Flag
from orchestrator.recipe.load import LoadedRecipe, load_recipe
from orchestrator.ship.package import Package, package
from orchestrator.suppliers import builtin_suppliers

__all__ = [
    "AuditOptions",
    "BuildOptions",
    "BuildResult",
    "Finding",
    "Flag",
    "LoadedRecipe",
    "ModelLinker",
    "OrchestrateError",
    "Package",
    "Plan",
    "Progress",
    "Report",
    "audit",
    "build",
    "load_recipe",
    "package",
    "plan",
    "tvm_target",
]


def audit(paths: Sequence[Path | str], options: AuditOptions | None = None) -> Report:
    """Audit files as one app. Its fixes name the built-in recipes' flags, as the command's do."""
    options = options or AuditOptions()
    given = options.suppliers
    options = replace(options, suppliers=lambda: [*given(), *builtin_suppliers()])
    return _audit([Path(path) for path in paths], options)
