"""dist/reports/<recipe>/<abi>.json: what was built, from what, and how its audit went."""

from collections.abc import Mapping
from typing import Any

from orchestrator import __version__
from orchestrator.audit import Report
from orchestrator.build.plan import Plan

REPORT_SCHEMA = 1


def describe(plan: Plan) -> dict[str, Any]:
    """The plan's inputs, with no path of this machine."""
    return {
        "recipe": plan.recipe.name,
        "abi": plan.abi,
        "api": plan.api,
        "key": plan.key,
        "flags": {flag.name: flag.value for flag in plan.flags},
        "build_type": plan.recipe.spec.cmake.build_type,
        "defines": plan.configuration.defines,
        "toolchain": {"kind": plan.toolchain.kind, "version": plan.toolchain.version},
        "sources": {source.name: source.pin() for source in plan.sources},
        "dependencies": [describe(dependency) for dependency in plan.dependencies],
        "models": [model.library_name for model in plan.models],
        "vendor_libraries": list(plan.configuration.vendor_libraries),
    }


def build_report(plan: Plan, hashes: Mapping[str, str], audited: Report) -> dict[str, Any]:
    return {
        "schema": REPORT_SCHEMA,
        "orchestrate": __version__,
        **describe(plan),
        "files": dict(sorted(hashes.items())),
        "audit": audited.to_json(),
    }
