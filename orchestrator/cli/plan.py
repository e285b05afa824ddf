"""orchestrate plan"""

import shlex
from pathlib import Path
from textwrap import indent

from orchestrator import api
from orchestrator.cli import arguments as shared
from orchestrator.cli.output import show, show_json


def plan(
    recipe: shared.RecipeArgument = None,
    abis: shared.AbisOption = None,
    level: shared.ApiOption = None,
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
    options = shared.build_options(
        abis, level, definitions, models, toolchain, ndk, launcher, out, jobs
    )
    plans = api.plan(shared.named(recipe), options)
    if as_json:
        show_json({"schema": 1, "plans": [api.describe_plan(each) for each in plans]})
    else:
        show("\n\n".join(_to_text(p) for each in plans for p in (each, *each.all_dependencies())))


def _to_text(plan: "api.Plan") -> str:
    toolchain, features = plan.toolchain, plan.recipe.spec.features
    state = "already in the cache" if plan.is_cached else "to be built"
    lines = [f"{plan.recipe.name} for {plan.abi}, API {plan.api}: {state}"]
    lines += [f"  toolchain: {toolchain.kind}, {toolchain.version}: {toolchain.why}"]
    if plan.dependencies:
        lines += [f"  built first: {', '.join(d.recipe.name for d in plan.dependencies)}"]
    lines += [f"  model: {model.path}, shipped as {model.library_name}" for model in plan.models]
    for data in plan.data_models:
        converted = f"{data.converted_from}, shipped as {data.path.name}"
        lines += [f"  model: {converted if data.converted_from else data.path}"]
    lines += ["  flags:"] if plan.flags else []
    width = max((len(flag.name) for flag in plan.flags), default=0)
    for flag in plan.flags:
        lines += [f"    {flag.name:{width}}  {flag.text:3}  {flag.why}"]
        lines += [
            f"    {'':{width}}       {help}" for help in features[flag.name].help.splitlines()
        ]
    lines += ["  sources:"]
    for source in plan.sources:
        spec = source.spec
        lines += [f"    {source.name}: {spec.file or source.pin().url or spec.commit or spec.path}"]
        for omission in (each for each in source.omissions if each.path != ".git"):
            state = "left out" if omission.kind == "output" else "left out unless needed"
            lines += [f"      {state}: {omission.path}, which {omission.why}"]
    lines += [
        "  commands:",
        *(f"    {shlex.join(words)}" for words in api.describe_plan(plan)["commands"]),
    ]
    lines += ["  init-cache.cmake:", indent(api.init_cache(plan).rstrip(), "    ")]
    return "\n".join(lines)
