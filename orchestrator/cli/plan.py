"""orchestrate plan"""

import shlex
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any

from orchestrator.cli import arguments as shared
from orchestrator.cli.output import show, show_json

if TYPE_CHECKING:
    from orchestrator.build.plan import Plan


def plan(
    recipe: shared.RecipeArgument = None,
    abis: shared.AbisOption = None,
    api: shared.ApiOption = None,
    definitions: shared.DefinitionsOption = None,
    models: shared.ModelsOption = None,
    toolchain: shared.ToolchainOption = None,
    ndk: shared.NdkOption = None,
    launcher: shared.LauncherOption = None,
    out: shared.OutOption = Path("dist"),
    jobs: shared.JobsOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Show each flag and why, the toolchain, and the CMake commands. Builds nothing.

    Example: orchestrate plan --abi arm64-v8a -D USE_SORT=OFF
    """
    from orchestrator.build.plan import plan
    from orchestrator.recipe.load import load_recipe

    options = shared.build_options(
        abis, api, definitions, models, toolchain, ndk, launcher, out, jobs
    )
    plans = plan(load_recipe(recipe), options)
    if as_json:
        show_json({"schema": 1, "plans": [_to_json(each) for each in plans]})
    else:
        show("\n\n".join(_to_text(p) for each in plans for p in (each, *each.all_dependencies())))


def _to_json(plan: "Plan") -> dict[str, Any]:
    from orchestrator.build.commands import cache_variables, commands
    from orchestrator.build.report import describe

    document = describe(plan)
    document["toolchain"]["why"] = plan.toolchain.why
    return document | {
        "why": {flag.name: flag.why for flag in plan.flags},
        "cached": plan.result.is_dir(),
        "commands": list(commands(plan).values()),
        "cache_variables": cache_variables(plan),
        "dependencies": [_to_json(dependency) for dependency in plan.dependencies],
    }


def _to_text(plan: "Plan") -> str:
    from orchestrator.build.commands import commands, init_cache

    toolchain, features = plan.toolchain, plan.recipe.spec.features
    state = "already in the cache" if plan.result.is_dir() else "to be built"
    lines = [f"{plan.recipe.name} for {plan.abi}, API {plan.api}: {state}"]
    lines += [f"  toolchain: {toolchain.kind}, {toolchain.version}: {toolchain.why}"]
    if plan.dependencies:
        lines += [f"  built first: {', '.join(d.recipe.name for d in plan.dependencies)}"]
    lines += [f"  model: {model.path}, shipped as {model.library_name}" for model in plan.models]
    lines += ["  flags:"] if plan.flags else []
    width = max((len(flag.name) for flag in plan.flags), default=0)
    for flag in plan.flags:
        lines += [f"    {flag.name:{width}}  {'ON ' if flag.value else 'OFF'}  {flag.why}"]
        lines += [
            f"    {'':{width}}       {help}" for help in features[flag.name].help.splitlines()
        ]
    lines += ["  sources:"]
    for source in plan.sources:
        lines += [
            f"    {source.name}: {source.spec.file or source.pin()['url'] or source.spec.path}"
        ]
    lines += ["  commands:", *(f"    {shlex.join(words)}" for words in commands(plan).values())]
    lines += ["  init-cache.cmake:", indent(init_cache(plan).rstrip(), "    ")]
    return "\n".join(lines)
