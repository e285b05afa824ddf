"""The kinds of value that a recipe holds, each accepted as people type it."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    StrictInt,
    StrictStr,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
)
from pydantic import StringConstraints as Text

from orchestrator.android.abi import ABIS, HOST, parse_abis
from orchestrator.dist.names import InnerPath as InnerPath
from orchestrator.dist.names import Name as Name
from orchestrator.errors import UsageError

_SWITCH_WORDS = {
    **dict.fromkeys(("on", "true", "yes", "y", "1"), True),
    **dict.fromkeys(("off", "false", "no", "n", "0"), False),
}


def parse_switch(value: object) -> bool:
    try:
        return _SWITCH_WORDS[str(value).strip().lower()]
    except KeyError:
        raise ValueError(f"{value!r} is neither ON nor OFF") from None


def flag_name(typed: str, declared: Collection[str]) -> str:
    """The one declared flag that differs from `typed` at most in case; else `typed`."""
    alike = [name for name in declared if name.lower() == typed.lower()]
    return alike[0] if len(alike) == 1 else typed


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _abis(values: tuple[str, ...]) -> tuple[str, ...]:
    try:
        return parse_abis(values)
    except UsageError as error:
        raise ValueError(f"{error.message}; {error.fix}") from error


def _beside_recipe(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context["folder"] if info.context else Path()
    return (folder / Path(str(path).replace("\\", "/")).expanduser()).resolve()


def _model_path(path: Path, info: ValidationInfo) -> Path:
    """A link keeps its own name, as with `--model`: that in a download cache is only a hash."""
    path = Path(str(path).replace("\\", "/"))
    return _beside_recipe(path.parent, info) / path.name


def _one_abi(name: str) -> str:
    if len(names := _abis((name,))) != 1:
        raise ValueError("name one ABI")
    return names[0]


def _whole_commit(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", text):
        raise ValueError(
            f"{text!r} is not a whole commit id, so it could come to mean other code; "
            f"`orchestrate pin git+ADDRESS@{text}` prints the id of a tag or branch"
        )
    return text


def _git_address(text: str, info: ValidationInfo) -> str:
    """As git has it, a colon before the first slash marks a remote."""
    is_remote = re.match(r"[^/\\]{2,}:", text)
    return text if is_remote else str(_beside_recipe(Path(text), info))


def _package_url(text: str) -> str:
    if not re.fullmatch(r"pkg:[\w.+-]+/[^@?#\s]+([?#]\S*)?", text):
        raise ValueError("write pkg:TYPE/NAME with no @; `revision` or `version` completes it")
    return text


def _cpe_product(text: str) -> str:
    if not re.fullmatch(r"[^:\s]+:[^:\s]+", text):
        raise ValueError("write only VENDOR:PRODUCT, such as gnu:glibc; `version` completes it")
    return text


def _maven_group(text: str) -> str:
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", text, re.ASCII):
        raise ValueError("write letters, digits, _ and -, parted by dots, as in com.example")
    return text


def _maven_version(value: Any) -> Any:
    if not isinstance(value, str):
        raise ValueError("write it in quotes; as a number, 1.10 would be 1.1")
    if not re.fullmatch(r"[A-Za-z0-9]([\w.+-]*[A-Za-z0-9])?", value := value.strip(), re.ASCII):
        raise ValueError("write letters and digits, parted by . _ + or -, as in 1.2.0-beta1")
    return value


def _api_level(value: Any) -> Any:
    return value.removeprefix("android-") if isinstance(value, str) else value


Switch = Annotated[
    bool,
    BeforeValidator(parse_switch),
    WithJsonSchema({"anyOf": [{"type": "boolean"}, {"type": "string"}, {"enum": [0, 1]}]}),
]
Abis = Annotated[
    tuple[str, ...],
    BeforeValidator(_as_list),
    AfterValidator(_abis),
    WithJsonSchema(
        {"type": ["array", "string"], "items": {"type": "string", "examples": [*ABIS, HOST]}}
    ),
]
ApiLevel = Annotated[int, BeforeValidator(_api_level)]
Identifier = Annotated[str, Text(pattern=r"^[A-Za-z_][A-Za-z0-9_.+-]*$")]
Sha256 = Annotated[str, Text(strip_whitespace=True, to_lower=True, pattern=r"^[0-9a-fA-F]{64}$")]
Sha1 = Annotated[str, Text(strip_whitespace=True, to_lower=True, pattern=r"^[0-9a-fA-F]{40}$")]
DebianPackage = Annotated[str, Text(strip_whitespace=True, pattern=r"^[a-z0-9][a-z0-9+.-]+$")]
Addresses = Annotated[
    tuple[Annotated[str, Text(strip_whitespace=True)], ...],
    BeforeValidator(_as_list),
    WithJsonSchema({"type": ["array", "string"], "items": {"type": "string"}, "minItems": 1}),
]
LocalPath = Annotated[Path, AfterValidator(_beside_recipe)]
ModelPath = Annotated[Path, AfterValidator(_model_path)]
CommitId = Annotated[str, Text(strip_whitespace=True, to_lower=True), AfterValidator(_whole_commit)]
GitAddress = Annotated[str, Text(strip_whitespace=True), AfterValidator(_git_address)]
HashStart = Annotated[str, Text(strip_whitespace=True, to_lower=True, min_length=8)]
PackageUrl = Annotated[str, Text(strip_whitespace=True), AfterValidator(_package_url)]
CpeProduct = Annotated[str, Text(strip_whitespace=True), AfterValidator(_cpe_product)]
MavenGroup = Annotated[str, Text(strip_whitespace=True), AfterValidator(_maven_group)]
MavenVersion = Annotated[str, BeforeValidator(_maven_version)]
Abi = Annotated[str, AfterValidator(_one_abi)]
FlagValue = bool | int | str | tuple[str, ...]
# No floats: 3.10 would reach CMake as 3.1.
DefineValue = bool | StrictInt | StrictStr | tuple[str, ...]


def parse_api_level(text: str) -> int:
    """`24` or `android-24`."""
    try:
        return TypeAdapter(ApiLevel).validate_python(text)
    except ValidationError:
        raise UsageError(f"{text!r} is no API level; write one such as 24") from None
