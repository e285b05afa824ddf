"""The recipes that one may link as they ship: those under `recipes` that install nothing."""

from collections.abc import Iterator
from pathlib import Path

from orchestrator.recipe.load import LoadedRecipe, load_recipe
from orchestrator.recipe.schema import Part


def parts_of(recipe: LoadedRecipe) -> tuple[Part, ...]:
    return (recipe.spec, *recipe.spec.features.values())


def linked_by(*parts: Part) -> Iterator[LoadedRecipe]:
    """Indirect ones too, whatever their flags."""
    waiting, seen = [path for part in parts for path in part.recipes], set()
    while waiting:
        if (path := waiting.pop(0)) not in seen:
            seen.add(path)
            if not (recipe := load_recipe(Path(path))).spec.cmake.install:
                yield recipe
                waiting += [path for part in parts_of(recipe) for path in part.recipes]


def provider(recipe: LoadedRecipe, project: str | None) -> LoadedRecipe:
    """The linked recipe from which it gets that project; itself if there is none."""
    candidates = () if project in (None, recipe.project) else linked_by(*parts_of(recipe))
    return next((each for each in candidates if each.project == project), recipe)


def links(recipe: LoadedRecipe, project: str | None) -> bool:
    return provider(recipe, project) is not recipe
