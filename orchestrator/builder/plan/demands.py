"""What a recipe passes on to the recipes that it links as they ship: models and flags.

A recipe that installs itself is found through its own files instead, and is built as it stands.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from orchestrator.errors import RecipeError
from orchestrator.models.flags import flags_for
from orchestrator.models.opening import AnyModel
from orchestrator.recipe.configuration import Configuration
from orchestrator.recipe.flags import Flag, resolve_flags
from orchestrator.recipe.linked import linked_by, links, parts_of
from orchestrator.recipe.load import LoadedRecipe
from orchestrator.recipe.schema import Part
from orchestrator.recipe.values import FlagValue, flag_name
from orchestrator.runtimes.needs import Need
from orchestrator.runtimes.protocol import Runtime
from orchestrator.runtimes.recipes import needs_met_by


def _links(runtime: Runtime, part: Part) -> bool:
    return any(each.project == runtime.recipe for each in linked_by(part))


def declares(recipe: LoadedRecipe, typed: str) -> bool:
    """`typed` is a flag as -D names it."""
    return flag_name(typed.rpartition(":")[2], recipe.spec.features) in recipe.spec.features


def is_for_linked(typed: str, recipe: LoadedRecipe) -> bool:
    linked = linked_by(*parts_of(recipe))
    return not declares(recipe, typed) and any(declares(each, typed) for each in linked)


def _turned_on_for(model: AnyModel, recipe: LoadedRecipe, asked: Mapping[str, Flag]) -> list[Flag]:
    """The flag that links the model's runtime, if one must be turned on."""
    runtime = model.facts.runtime
    names = [name for name, feature in recipe.spec.features.items() if _links(runtime, feature)]
    if _links(runtime, recipe.spec) or any(asked[name].value for name in names if name in asked):
        return []
    why = f"{model.path.name} needs {runtime.name}"
    if not (free := [name for name in names if name not in asked]):
        raise RecipeError(f"{why}, but {asked[names[0]]}", fix=f"pass -D {names[0]}=ON")
    return [Flag(max(free, key=lambda name: recipe.spec.features[name].default is True), True, why)]


@dataclass(frozen=True)
class Demands:
    """What a call asks of one recipe and of those that it links."""

    models: Sequence[AnyModel] = ()
    flags: Mapping[str, FlagValue] = field(default_factory=dict)
    met_above: frozenset[Need] = frozenset()
    """Needs that the recipes which link it provide."""

    def flags_of(self, recipe: LoadedRecipe) -> dict[str, FlagValue]:
        return {n: value for n, value in self.flags.items() if not is_for_linked(n, recipe)}

    def configure(
        self, recipe: LoadedRecipe, abi: str, api: int, asked: Mapping[str, Flag]
    ) -> Configuration:
        own, asked = [], dict(asked)
        for model in self.models:
            if links(recipe, model.facts.runtime.recipe):
                asked |= {flag.name: flag for flag in _turned_on_for(model, recipe, asked)}
            else:
                own.append(model)
        firm, defaults = flags_for(own, recipe, asked, self.met_above)
        flags = resolve_flags(recipe.spec.features, firm, abi, api, defaults)
        return Configuration(recipe, abi, api, flags)

    def passed_on(self, above: Configuration, needed: LoadedRecipe) -> "Demands":
        if needed.spec.cmake.install:
            return Demands()

        def takes(runtime: Runtime) -> bool:
            has_it = needed.project == runtime.recipe or links(needed, runtime.recipe)
            return has_it and links(above.recipe, runtime.recipe)

        flags = {
            name: value
            for name, value in self.flags.items()
            if not declares(above.recipe, name)
            and (declares(needed, name) or is_for_linked(name, needed))
        }
        return replace(
            self,
            models=[model for model in self.models if takes(model.facts.runtime)],
            flags=flags,
            met_above=self.met_above.union(*map(needs_met_by, above.parts)),
        )
