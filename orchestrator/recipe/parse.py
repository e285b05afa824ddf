"""One recipe file to a validated `Recipe`, or a message that names the key and the cure."""

import re
import tomllib
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from orchestrator.errors import RecipeError, masked, nearest
from orchestrator.recipe.schema import FORMAT, Recipe, Table


def parse_file(path: Path) -> Recipe:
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
    try:
        return Recipe.model_validate(data, context={"folder": path.parent})
    except ValidationError as error:
        problems = dict.fromkeys(_describe(problem) for problem in error.errors())
        raise RecipeError(f"{path} is not a valid recipe", detail="\n".join(problems)) from None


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


def _keys_beside(location: tuple[int | str, ...]) -> list[str]:
    table: type[Table] = Recipe
    is_entry_name = False
    for key in location[:-1]:
        if is_entry_name:
            is_entry_name = False
            continue
        annotation = table.model_fields[str(key)].annotation
        table = _table_in(annotation) or table
        is_entry_name = annotation is not table
    return list(table.model_fields)


def _describe(problem: ErrorDetails) -> str:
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
        case "extra_forbidden" if str(location[-1]).isupper():
            return f"{where}: unknown key; a flag's value goes under [flags]"
        case "extra_forbidden":
            return f"{where}: unknown key; {nearest(str(location[-1]), _keys_beside(location))}"
        case "tuple_type":
            return f"{where}: must be a list, in square brackets"
        case "model_type" | "dict_type":
            return f"{where}: must be a table"
    return f"{where}: {problem['msg'].removeprefix('Value error, ')}"
