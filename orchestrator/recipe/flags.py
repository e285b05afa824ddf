"""Deciding each flag's value, and remembering why."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from orchestrator.android.abi import HOST
from orchestrator.errors import RecipeError, UsageError, nearest
from orchestrator.recipe.load import LoadedRecipe
from orchestrator.recipe.schema import Feature
from orchestrator.recipe.values import flag_name, parse_switch


@dataclass(frozen=True)
class Flag:
    name: str
    value: bool
    why: str

    def __str__(self) -> str:
        return f"{self.name}={'ON' if self.value else 'OFF'} ({self.why})"


def parse_definitions(definitions: Iterable[str]) -> dict[str, str]:
    """`-D` arguments as CMake takes them: FLAG=ON or FLAG:BOOL=ON; the last one wins."""
    values: dict[str, str] = {}
    for definition in definitions:
        name, equals, value = definition.partition("=")
        if not equals:
            raise UsageError(f"-D {definition} has no value", fix=f"write -D {definition}=ON")
        name = name.strip().removesuffix(":BOOL")
        # Moved to the end, so that it also wins over another spelling.
        values.pop(name, None)
        values[name] = value
    return values


def explicit_flags(recipe: LoadedRecipe, overrides: Mapping[str, bool | str]) -> dict[str, Flag]:
    """The flags that a file or the caller set; the caller wins."""
    flags = {
        name: Flag(name, value, f"set in {recipe.flag_files[name]}")
        for name, value in recipe.spec.flags.items()
    }
    for typed, value in overrides.items():
        name = flag_name(typed, recipe.spec.features)
        if name not in recipe.spec.features:
            raise UsageError(
                f"{recipe.name} has no flag {name}", fix=nearest(name, recipe.spec.features)
            )
        try:
            flags[name] = Flag(name, parse_switch(value), "set by -D")
        except ValueError as error:
            raise UsageError(f"-D {name}: {error}", fix=f"write -D {name}=ON") from error
    return flags


class _Resolver:
    def __init__(self, features: Mapping[str, Feature], abi: str, api: int) -> None:
        self.features, self.abi, self.api = features, abi, api

    def turn_on(self, flag: Flag, decided: dict[str, Flag]) -> None:
        """Add `flag` and what it requires to `decided`, or raise the conflict."""
        feature = self.features[flag.name]
        if feature.abis and self.abi not in feature.abis:
            raise _conflict(f"{flag} builds only for {', '.join(feature.abis)}, not {self.abi}")
        if self.abi != HOST and self.api < feature.min_api:
            raise RecipeError(
                f"{flag} needs API level {feature.min_api}, and this build is for {self.api}",
                fix=f"pass --api {feature.min_api}, or -D {flag.name}=OFF",
            )
        decided[flag.name] = flag
        for other in decided.values():
            if other.value and self._exclusive(flag.name, other.name):
                raise _conflict(f"{flag} and {other} exclude each other")
        for name in feature.requires:
            if name not in decided:
                self.turn_on(Flag(name, True, f"required by {flag}"), decided)
            elif not decided[name].value:
                raise _conflict(f"{flag} requires {name}, but {decided[name]}")

    def _exclusive(self, one: str, other: str) -> bool:
        return other in self.features[one].excludes or one in self.features[other].excludes


def _conflict(message: str) -> RecipeError:
    return RecipeError(message, fix="change a flag with -D FLAG=ON|OFF, or under [flags]")


def resolve_flags(
    features: Mapping[str, Feature],
    explicit: Mapping[str, Flag],
    abi: str,
    api: int,
    defaults: Mapping[str, Flag] | None = None,
) -> tuple[Flag, ...]:
    """Every flag's value. A default gives way to an explicit flag; equals conflict."""
    resolver = _Resolver(features, abi, api)
    decided = dict(explicit)
    for flag in explicit.values():
        if flag.value:
            resolver.turn_on(flag, decided)

    fallback = {name: Flag(name, f.default, "the default") for name, f in features.items()}
    fallback |= defaults or {}
    viable = []
    for flag in fallback.values():
        if flag.value and flag.name not in decided:
            try:
                resolver.turn_on(flag, dict(decided))
                viable.append(flag)
            except RecipeError as conflict:
                fallback[flag.name] = Flag(flag.name, False, conflict.message)
    for flag in viable:
        resolver.turn_on(flag, decided)
    return tuple(decided.get(name, fallback[name]) for name in features)
