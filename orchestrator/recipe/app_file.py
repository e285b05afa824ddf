"""An app: several recipes that share their ABIs, minSdk and toolchain, and the models for them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from orchestrator.dist.report import Maven
from orchestrator.errors import RecipeError
from orchestrator.recipe.linked import provider
from orchestrator.recipe.load import LoadedRecipe, combine, layers_of, locate
from orchestrator.recipe.parse import validate
from orchestrator.recipe.schema import AppFile, AppRecipe, Recipe


@dataclass(frozen=True)
class App:
    spec: AppFile
    path: Path
    recipes: tuple[LoadedRecipe, ...] = ()
    """Those under `[build]`, with the app's settings."""

    def recipe_for(self, builtin: str) -> LoadedRecipe:
        """`builtin` with the app's settings, or the one of its recipes that extends or links it."""
        alike = [each for each in self.recipes if provider(each, builtin).project == builtin]
        if alike[1:]:
            raise RecipeError(
                f"{self.path} builds {builtin} as {' and as '.join(each.name for each in alike)}",
                fix="list each of their models under the [build] table that is to run it",
            )
        return alike[0] if alike else _with_settings(self, builtin, AppRecipe())


def _with_settings(app: App, reference: str, own: AppRecipe) -> LoadedRecipe:
    """As if the app's file extended the recipe."""
    settings = own.model_dump(exclude_unset=True, exclude={"models"})
    settings |= app.spec.app.model_dump(exclude_unset=True, include={"abis", "api"})
    settings |= app.spec.model_dump(exclude_unset=True, include={"toolchain"})
    layers = layers_of(locate(reference, app.path.parent))
    layers[app.path] = Recipe.model_validate(settings)
    try:
        recipe = combine(layers)
    except RecipeError as error:
        message = f"{app.path} cannot build {reference} as it says"
        raise RecipeError(message, detail=error.detail or error.message, fix=error.fix) from error
    if "models" in own.model_fields_set:
        recipe = replace(recipe, spec=recipe.spec.model_copy(update={"models": own.models}))
    group, version = app.spec.app.group, app.spec.app.version
    return replace(recipe, maven=Maven(group=group, version=version) if group and version else None)


def load_app(path: Path, data: Mapping[str, object]) -> App:
    """`data` is the TOML in `path`."""
    app = App(spec := validate(AppFile, path, data), path)
    if not (spec.app.models or spec.build):
        raise RecipeError(
            f"{path} names nothing to build",
            fix="list `models` under [app], or add a table such as [build.llama-cpp]",
        )
    recipes = {
        reference: _with_settings(app, reference, own) for reference, own in spec.build.items()
    }
    first: dict[str, str] = {}
    for reference, recipe in recipes.items():
        if (other := first.setdefault(recipe.name, reference)) != reference:
            raise RecipeError(
                f"{path} builds {other} and {reference}, which are both named {recipe.name}",
                fix="keep one of them, or give one another `name`",
            )
    return replace(app, recipes=tuple(recipes.values()))
