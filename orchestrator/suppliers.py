"""What recipes provide, in the form in which the audit and the build's hints want it."""

from functools import cache
from pathlib import Path

from orchestrator.audit.options import Supplier
from orchestrator.recipe.load import LoadedRecipe, builtin_recipes, load_recipe
from orchestrator.recipe.schema import Feature, Part


def _supplier(recipe: LoadedRecipe, flag: str | None, part: Part, linked: bool) -> Supplier:
    needed = [load_recipe(Path(path)) for path in part.recipes] if linked else []
    return Supplier(
        recipe.name,
        flag,
        part.provides.functions,
        (*part.provides.symbols, *(s for other in needed for s in other.spec.provides.symbols)),
        part.vendor_libraries,
        part.caution if isinstance(part, Feature) else None,
    )


def recipe_suppliers(recipe: LoadedRecipe, *, linked: bool = False) -> list[Supplier]:
    """With `linked`, also the symbols of the recipes that each part brings to its own link."""
    parts = [(None, recipe.spec), *recipe.spec.features.items()]
    return [_supplier(recipe, flag, part, linked) for flag, part in parts]


@cache
def builtin_suppliers() -> list[Supplier]:
    return [s for name in builtin_recipes() for s in recipe_suppliers(load_recipe(name))]
