"""What models choose for a build: its recipes and its flags."""

import glob
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from orchestrator.errors import FormatError, InputError, RecipeError
from orchestrator.formats.sniff import describe
from orchestrator.formats.views import open_view
from orchestrator.models.compile_cache import is_compilable
from orchestrator.models.data import DataModel, owner_of, read_header, with_its_files
from orchestrator.models.native import ModelFile, open_compiled
from orchestrator.recipe.flags import Flag
from orchestrator.recipe.load import DEFAULT_FILE, LoadedRecipe
from orchestrator.recipe.schema import ALL
from orchestrator.runtimes import runtime_built_by, runtime_claiming
from orchestrator.runtimes.needs import FUNCTION
from orchestrator.runtimes.recipes import flags_by_need, load_recipe, needs_met_by

AnyModel = ModelFile | DataModel


def open_model(path: Path) -> AnyModel:
    if not path.is_file():
        raise InputError(f"the model {path} is not a file", fix="give the model's own file")
    if is_compilable(path):
        raise InputError(
            f"{path} must be compiled first",
            fix="run `orchestrate compile` on it, and give the library that it writes",
        )
    if facts := read_header(path):
        if facts.runtime.recipe is None:
            raise InputError(
                f"{path} is a model for {facts.runtime.name}, which no built-in recipe builds",
                fix="check it against your own runtime with `orchestrate audit`",
            )
        return with_its_files(path, facts)
    try:
        return open_compiled(path)
    except FormatError:
        _refuse_if_mistaken(path)
        raise


def _refuse_if_mistaken(path: Path) -> None:
    siblings = sorted(path.parent.glob(f"{glob.escape(path.name.partition('.')[0])}*"))
    if owner := owner_of(path, siblings):
        raise InputError(f"{path} holds only the weights of {owner}", fix=f"name {owner}")
    if runtime := runtime_claiming(path.name):
        with open_view(path) as data:
            message = f"{path} is not a model for {runtime.name}: it is {describe(data[:512])}"
        raise FormatError(message, fix="download or convert the model again")


def open_models(paths: Iterable[Path]) -> list[AnyModel]:
    """Each once. A further file of one of them is no model of its own."""
    unique = list({Path(path).resolve(): Path(path) for path in paths}.values())
    return [open_model(path) for path in unique if owner_of(path, unique) is None]


def recipes_for(models: Sequence[AnyModel]) -> list[tuple[LoadedRecipe, list[AnyModel]]]:
    """For a call that names none: ./orchestrate.toml, else each model's own, else the default."""
    if not models or Path(DEFAULT_FILE).exists():
        return [(load_recipe(), list(models))]
    groups: dict[str | None, list[AnyModel]] = {}
    for model in models:
        groups.setdefault(model.facts.runtime.recipe, []).append(model)
    return [(load_recipe(name), group) for name, group in groups.items()]


def check_runtime(model: AnyModel, recipe: LoadedRecipe) -> None:
    """A recipe of the user's own may build any runtime, if it says what it supplies."""
    runtime, built = model.facts.runtime, runtime_built_by(recipe.project)
    kinds = {need.kind for need in (*flags_by_need(recipe), *needs_met_by(recipe.spec))}
    kinds |= {feature.keeps for feature in recipe.spec.features.values() if feature.keeps}
    is_own = built is None and (model.facts.code or kinds.intersection(runtime.kinds))
    if built is not runtime and not is_own:
        raise RecipeError(
            f"{model.path} is a model for {runtime.name}, which {recipe.name} does not build",
            fix=f"name the recipe {runtime.recipe}, or one that extends it",
        )


def _kept_for(models: Sequence[AnyModel], name: str, kind: str, explicit: Flag | None) -> Flag:
    items = {need.name for model in models for need in model.facts.needs if need.kind == kind}
    why = f"for {', '.join(dict.fromkeys(model.path.name for model in models))}"
    if explicit is None:
        return Flag(name, tuple(sorted(items)), why)
    assert isinstance(explicit.value, tuple)
    if ALL in map(str.lower, explicit.value):
        return explicit
    return Flag(name, tuple(sorted({*items, *explicit.value})), f"{explicit.why}, and {why}")


def flags_for(
    models: Sequence[AnyModel], recipe: LoadedRecipe, explicit: Mapping[str, Flag]
) -> tuple[dict[str, Flag], dict[str, Flag]]:
    """The flags that must hold, and the defaults for the rest. Alike for every ABI."""
    providers, always = flags_by_need(recipe), set(needs_met_by(recipe.spec))

    def preference(name: str) -> int:
        return 1 if name not in explicit else 0 if explicit[name].value else 2

    lists = {name: f.keeps for name, f in recipe.spec.features.items() if f.keeps}
    reasons: dict[str, list[str]] = {}
    for model in models:
        for need in model.facts.sure_needs(providers):
            if need in always or (need.kind in lists.values() and need not in providers):
                continue
            why = f"{model.path.name} needs {need}"
            if need not in providers:
                key = "functions" if need.kind == FUNCTION else f"needs.{need.kind}"
                raise RecipeError(
                    f"{why}, which no feature of {recipe.name} provides",
                    fix=f"add a feature whose provides.{key} has {need.name}, "
                    "or compile the model without it",
                )
            name = min(providers[need], key=preference)
            if name in explicit and not explicit[name].value:
                raise RecipeError(f"{why}, but {explicit[name]}", fix=f"pass -D {name}=ON")
            reasons.setdefault(name, []).append(why)

    needed = {n: Flag(n, True, ", ".join(dict.fromkeys(why))) for n, why in reasons.items()}
    if models:
        needed |= {n: _kept_for(models, n, kind, explicit.get(n)) for n, kind in lists.items()}
    optional = [name for names in providers.values() for name in names] if models else []
    return {**explicit, **needed}, {n: Flag(n, False, "no model needs it") for n in optional}
