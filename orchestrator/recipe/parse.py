"""One file to a validated table, or a message that names the key and the cure."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from orchestrator.errors import RecipeError, masked, nearest
from orchestrator.recipe.schema import FORMAT, AppFile, AppSettings, Recipe, Table

_Table = TypeVar("_Table", bound=Table)
_OTHER_NAMES = {"minsdk": "api", "minsdkversion": "api", "abifilters": "abis"}
"""Gradle's, in lower case and without underscores."""


def is_app(data: Mapping[str, object]) -> bool:
    return "app" in data


def parse_file(path: Path) -> Recipe:
    if is_app(data := read_toml(path)):
        raise RecipeError(
            f"{path} describes an app, and a single recipe is needed here",
            fix="name one of the recipes that it builds",
        )
    return validate(Recipe, path, data)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RecipeError(f"{path} is not UTF-8 text", fix="save it as UTF-8") from error
    except OSError as error:
        raise RecipeError(f"cannot read the recipe {path}: {error.strerror}") from error
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(path, text, error) from error
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise RecipeError(
            f"{path} is in recipe format {data['format']}, and this release reads {FORMAT}",
            fix="upgrade orchestrate",
        )
    return data


def validate(table: type[_Table], path: Path, data: Mapping[str, object]) -> _Table:
    try:
        return table.model_validate(data, context={"folder": path.parent})
    except ValidationError as error:
        problems = dict.fromkeys(_describe(table, problem) for problem in error.errors())
        kind = "app file" if is_app(data) else "recipe"
        raise RecipeError(f"{path} is not a valid {kind}", detail="\n".join(problems)) from None


def _syntax_error(path: Path, text: str, error: tomllib.TOMLDecodeError) -> RecipeError:
    position = re.search(r"at line (\d+)", str(error))
    line = masked(text.split("\n")[int(position[1]) - 1]) if position else ""
    fix = None
    if re.search(r"[\u2018\u2019\u201c\u201d]", line):
        fix = "replace the curly quotes with straight ones"
    elif "\u00a0" in line:
        fix = "replace the no-break spaces with plain ones"
    elif "\\" in line:
        fix = "write paths with /, or between single quotes"
    elif word := re.search(r"=\s*(?!true\b|false\b)([A-Za-z][\w.-]*)", line):
        fix = f'words need quotes in TOML: "{word[1]}"'
    return RecipeError(f"{path}: {error}", detail=line, fix=fix)


def _table_in(annotation: Any) -> type[Table] | None:
    if isinstance(annotation, type) and issubclass(annotation, Table):
        return annotation
    return next(filter(None, map(_table_in, get_args(annotation))), None)


def _keys_beside(table: type[Table], location: tuple[int | str, ...]) -> list[str]:
    is_entry_name = False
    for key in location[:-1]:
        if is_entry_name:
            is_entry_name = False
            continue
        annotation = table.model_fields[str(key)].annotation
        table = _table_in(annotation) or table
        is_entry_name = annotation is not table
    return list(table.model_fields)


def _app_hint(location: tuple[int | str, ...], value: object) -> str | None:
    """For a key in the wrong table."""
    match location:
        case (*_, str(key)) if key.isupper() or key == "flags":
            return "a flag's value goes under [build.RECIPE.flags]"
        case (str(key),) | ("build", _, str(key)) if key in AppSettings.model_fields:
            return "it goes under [app]"
        case (str(key),) if key in Recipe.model_fields:
            return "beside [app], a file has only [build.RECIPE] and [toolchain] tables"
        case ("build", name, "toml") if isinstance(value, dict):
            return f'a name with a dot needs quotes: [build."{name}.toml"]'
    return None


def _hint(table: type[Table], problem: ErrorDetails) -> str:
    location = problem["loc"]
    key, known = str(location[-1]), _keys_beside(table, location)
    if (ours := _OTHER_NAMES.get(key.lower().replace("_", ""))) in known:
        return f"did you mean {ours}?"
    if table is AppFile:
        return _app_hint(location, problem["input"]) or nearest(key, known)
    if location == ("build",):
        return "it goes with an [app] table"
    return "a flag's value goes under [flags]" if key.isupper() else nearest(key, known)


def _describe(table: type[Table], problem: ErrorDetails) -> str:
    location = problem["loc"]
    # A value that fits no member of a union is reported once for each.
    for key, depth in (("defines", 2), ("flags", 2), ("default", 1)):
        if (
            key in location[:-depth]
            and problem["type"] != "extra_forbidden"
            and "[key]" not in location
        ):
            where = ".".join(map(str, location[: location.index(key) + depth]))
            return f"{where}: must be true, false, a whole number, a string or a list of strings"
    where = ".".join(str(key) for key in location if key != "[key]")
    match problem["type"]:
        case "extra_forbidden":
            return f"{where}: unknown key; {_hint(table, problem)}"
        case "tuple_type":
            return f"{where}: must be a list, in square brackets"
        case "model_type" | "dict_type":
            return f"{where}: must be a table"
    return f"{where}: {problem['msg'].removeprefix('Value error, ')}"
