"""From a recipe and options to a plan for each ABI."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from orchestrator import cache
from orchestrator.android.abi import ABIS, HOST
from orchestrator.builder.plan.compile_models import models_for_build
from orchestrator.builder.plan.options import BuildOptions
from orchestrator.builder.plan.plan import Plan
from orchestrator.builder.plan.source import plan_source
from orchestrator.builder.plan.targets import abis_and_level, toolchain_request
from orchestrator.errors import RecipeError
from orchestrator.models.data import DataModel
from orchestrator.models.flags import flags_for
from orchestrator.models.native import ModelFile, models_for, twin_digests
from orchestrator.models.opening import AnyModel
from orchestrator.models.routes import routes_by_recipe
from orchestrator.recipe.app_file import App
from orchestrator.recipe.configuration import Configuration
from orchestrator.recipe.flags import Flag, explicit_flags, left_to_other_abis, resolve_flags
from orchestrator.recipe.load import LoadedRecipe, load_recipe
from orchestrator.recipe.schema import Provides
from orchestrator.recipe.values import flag_name
from orchestrator.runtimes.recipes import local_file
from orchestrator.system.progress import SILENT, Progress
from orchestrator.toolchain.select import Toolchain, ToolchainRequest, select_toolchain


def plan(
    recipe: LoadedRecipe | App | None,
    options: BuildOptions | None = None,
    progress: Progress = SILENT,
) -> tuple[Plan, ...]:
    """A plan for each recipe and ABI. With no recipe, for those that the commands would take.

    A framework's model, such as an .onnx file, is compiled first: only then are its needs known.
    """
    options = options or BuildOptions()
    groups = routes_by_recipe(options.models, recipe or local_file())
    plans: list[Plan] = []
    for each, routes in groups:
        others = [other for other, _ in groups if other is not each]
        flags = {n: v for n, v in options.flags.items() if not _is_for_others(n, each, others)}
        models = models_for_build(routes, options, progress)
        plans += plan_for_models(each, replace(options, flags=flags), models)
    return tuple(plans)


def _is_for_others(typed: str, recipe: LoadedRecipe, others: Sequence[LoadedRecipe]) -> bool:
    def is_flag_of(each: LoadedRecipe) -> bool:
        return flag_name(typed.rpartition(":")[2], each.spec.features) in each.spec.features

    return not is_flag_of(recipe) and any(map(is_flag_of, others))


def plan_for_models(
    recipe: LoadedRecipe, options: BuildOptions, models: Sequence[AnyModel]
) -> tuple[Plan, ...]:
    """`models` stand in for those of `options` and of the recipe."""
    abis, api = abis_and_level(recipe, options)
    request = toolchain_request(recipe, options)

    def dropped(abi: str) -> dict[str, Flag]:
        # A CI job builds one of the recipe's ABIs, with the same options as the others.
        fellows = {*abis, *(recipe.spec.abis if abi in recipe.spec.abis else ())}
        fellows |= ABIS.keys() if abi not in abis else set()
        asked = explicit_flags(recipe, options.flags, abi)
        return left_to_other_abis(asked, recipe.spec.features, abi, fellows)

    def configure(abi: str) -> Configuration:
        asked = explicit_flags(recipe, options.flags, abi) | dropped(abi)
        firm, defaults = flags_for(models, recipe, asked)
        flags = resolve_flags(recipe.spec.features, firm, abi, api, defaults)
        return Configuration(recipe, abi, api, flags)

    plans = []
    native = [model for model in models if isinstance(model, ModelFile)]
    for abi in abis:
        configuration = configure(abi)
        planned = _plan(configuration, select_toolchain(abi, api, request), options, ())
        plans.append(
            replace(
                planned,
                models=models_for(native, abi),
                model_twins=twin_digests(native),
                data_models=tuple(m for m in models if isinstance(m, DataModel)),
                dropped_flags=tuple(dropped(abi).values()),
                settings_by_abi=_settings_by_abi(configure),
            )
        )
    return tuple(plans)


def _settings_by_abi(configure: Callable[[str], Configuration]) -> dict[str, str]:
    """Empty if they are alike for all."""
    settings = {}
    for abi in ABIS:
        with suppress(RecipeError):
            settings[abi] = cache.digest(configure(abi).cmake_variables)
    return settings if len(set(settings.values())) > 1 else {}


def _as_it_stands(recipe: LoadedRecipe, api: int, abi: str) -> Configuration:
    """A recipe that another needs gets no flags from the caller."""
    asked = explicit_flags(recipe, {}, abi)
    asked |= left_to_other_abis(asked, recipe.spec.features, abi, recipe.spec.abis)
    return Configuration(recipe, abi, api, resolve_flags(recipe.spec.features, asked, abi, api))


def _own_tools(configuration: Configuration) -> Configuration:
    """The same project with the same flags, but only its `host_targets`, for this computer."""
    recipe = configuration.recipe
    nothing = {"targets": (), "host_targets": (), "files": (), "provides": Provides()}
    spec = recipe.spec.model_copy(
        update={
            **nothing,
            "targets": configuration.host_targets,
            "cmake": recipe.spec.cmake.model_copy(update={"install": False}),
            "features": {n: f.model_copy(update=nothing) for n, f in recipe.spec.features.items()},
        }
    )
    return replace(configuration, recipe=replace(recipe, spec=spec), abi=HOST)


def _host_tools(
    configuration: Configuration, options: BuildOptions, dependents: tuple[Path, ...]
) -> tuple[Plan, ...]:
    api, chain = configuration.api, (*dependents, configuration.recipe.path)
    wanted = [
        (_as_it_stands(load_recipe(Path(p)), api, HOST), chain) for p in configuration.host_recipes
    ]
    if configuration.host_targets:
        wanted.append((_own_tools(configuration), dependents))
    return tuple(
        _plan(tools, select_toolchain(HOST, api, ToolchainRequest()), options, above)
        for tools, above in wanted
    )


def _plan(
    configuration: Configuration,
    toolchain: Toolchain,
    options: BuildOptions,
    dependents: tuple[Path, ...],
) -> Plan:
    recipe, abi, api = configuration.recipe, configuration.abi, configuration.api
    chain = (*dependents, recipe.path)
    if recipe.path in dependents:
        raise RecipeError(f"recipes need each other in a circle: {' needs '.join(map(str, chain))}")
    if abi != HOST and api < recipe.spec.min_api:
        raise RecipeError(
            f"{recipe.name} needs API level {recipe.spec.min_api}, and this build is for {api}",
            fix=f"pass --api {recipe.spec.min_api}",
        )
    if abi != HOST and (stl := configuration.defines.get("ANDROID_STL")):
        toolchain = replace(toolchain, stl=str(stl))
    dependencies = []
    for path in configuration.recipes:
        needed = load_recipe(Path(path))
        if not needed.spec.cmake.install:
            raise RecipeError(
                f"{recipe.name} needs the recipe {needed.name}, which installs nothing to find",
                fix=f"set install = true under [cmake] in {needed.path}",
            )
        configure = partial(_as_it_stands, needed, api)
        planned = _plan(configure(abi), toolchain, options, chain)
        dependencies.append(replace(planned, settings_by_abi=_settings_by_abi(configure)))

    key = cache.digest(api, toolchain.fingerprint)
    workspace = cache.entry_path("builds", f"{recipe.project}-{abi}", key)
    sources = tuple(
        plan_source(name, spec, workspace, options.out)
        for name, spec in configuration.sources.items()
    )
    tools = _host_tools(configuration, options, dependents)
    return Plan(
        configuration, toolchain, sources, tuple(dependencies), workspace, options, (), tools
    )
