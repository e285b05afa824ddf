"""Recipes as the runtimes see them: the default one, and what each provides."""

from functools import cache
from pathlib import Path

from orchestrator.recipe import load
from orchestrator.recipe.app_file import App, load_app
from orchestrator.recipe.load import DEFAULT_FILE, LoadedRecipe, builtin_recipes
from orchestrator.recipe.parse import is_app, read_toml
from orchestrator.recipe.schema import Feature, Part, Provides
from orchestrator.runtimes import DEFAULT_RUNTIME
from orchestrator.runtimes.needs import FUNCTION, Need, Supplier
from orchestrator.system.resources import RECIPES_DIR


def load_recipe(reference: str | Path | None = None) -> LoadedRecipe:
    """Load a built-in name or a file; by default ./orchestrate.toml, else tvm-runtime."""
    if reference is None:
        reference = DEFAULT_FILE if Path(DEFAULT_FILE).exists() else DEFAULT_RUNTIME.recipe
    assert reference is not None
    return load.load_recipe(reference)


def load_recipe_or_app(reference: str | Path) -> LoadedRecipe | App:
    """Load a built-in name, or a file of either kind."""
    path = load.locate(reference, Path())
    if path.parent != RECIPES_DIR and is_app(data := read_toml(path)):
        return load_app(path, data)
    return load.load_recipe(path)


def recipes_named_by(reference: str | Path) -> tuple[LoadedRecipe, ...]:
    named = load_recipe_or_app(reference)
    return named.recipes if isinstance(named, App) else (named,)


def local_file() -> LoadedRecipe | App | None:
    """What a command takes when it is given no recipe."""
    return load_recipe_or_app(DEFAULT_FILE) if Path(DEFAULT_FILE).exists() else None


def default_recipe(named: LoadedRecipe | App | None) -> LoadedRecipe:
    """For when no model chooses: the named recipe, else the default one with an app's settings."""
    if isinstance(named, LoadedRecipe):
        return named
    builtin = DEFAULT_RUNTIME.recipe
    assert builtin is not None
    return named.recipe_for(builtin) if named else load.load_recipe(builtin)


def _other_needs(provides: Provides) -> tuple[Need, ...]:
    return tuple(Need(kind, name) for kind, names in provides.needs.items() for name in names)


def needs_met_by(part: Part) -> tuple[Need, ...]:
    functions = (Need(FUNCTION, name) for name in part.provides.functions)
    return (*functions, *_other_needs(part.provides))


def flags_by_need(recipe: LoadedRecipe) -> dict[Need, list[str]]:
    flags: dict[Need, list[str]] = {}
    for name, feature in recipe.spec.features.items():
        for need in needs_met_by(feature):
            flags.setdefault(need, []).append(name)
    return flags


def kinds_supplied_by(recipe: LoadedRecipe) -> set[str]:
    kinds = {need.kind for need in (*flags_by_need(recipe), *needs_met_by(recipe.spec))}
    return kinds | {feature.keeps for feature in recipe.spec.features.values() if feature.keeps}


def _supplier(recipe: LoadedRecipe, flag: str | None, part: Part, linked: bool) -> Supplier:
    needed = [load.load_recipe(Path(path)) for path in part.recipes] if linked else []
    return Supplier(
        recipe.name,
        flag,
        part.provides.functions,
        (*part.provides.symbols, *(s for other in needed for s in other.spec.provides.symbols)),
        part.vendor_libraries,
        part.caution if isinstance(part, Feature) else None,
        _other_needs(part.provides),
        recipe.project,
    )


def recipe_suppliers(recipe: LoadedRecipe, *, linked: bool = False) -> list[Supplier]:
    """With `linked`, also the symbols of the recipes that each part brings to its own link."""
    parts = [(None, recipe.spec), *recipe.spec.features.items()]
    return [_supplier(recipe, flag, part, linked) for flag, part in parts]


@cache
def builtin_suppliers() -> list[Supplier]:
    return [s for name in builtin_recipes() for s in recipe_suppliers(load.load_recipe(name))]
