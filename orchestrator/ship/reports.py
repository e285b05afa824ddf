"""The build reports in dist/, which are all that packaging knows of a build."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from orchestrator.android.abi import ABIS
from orchestrator.build import layout
from orchestrator.errors import InputError
from orchestrator.recipe.values import InnerPath, Name


class Pin(BaseModel):
    key: str
    package: str | None = None
    file: str | None = None
    url: str | None = None
    sha256: str | None = None
    version: str | None = None
    license: str | None = None
    patches: dict[str, str] = {}


class Inputs(BaseModel):
    """What one recipe was built from."""

    recipe: Name
    flags: dict[str, bool]
    build_type: str
    defines: dict[str, object]
    sources: dict[Name, Pin]
    dependencies: tuple["Inputs", ...]
    vendor_libraries: tuple[Name, ...]

    def with_dependencies(self) -> Iterator["Inputs"]:
        yield self
        for dependency in self.dependencies:
            yield from dependency.with_dependencies()

    def flag_words(self) -> dict[str, str]:
        return {name: "ON" if value else "OFF" for name, value in sorted(self.flags.items())}


class Compiler(BaseModel):
    kind: Literal["ndk", "embedded"]
    version: str


class Build(Inputs):
    """One recipe for one Android ABI."""

    version: Literal[1] = Field(alias="schema")
    abi: str
    api: int
    toolchain: Compiler
    models: tuple[str, ...]
    files: dict[InnerPath, str]

    def files_under(self, folder: PurePosixPath) -> list[PurePosixPath]:
        """Hidden files are left out, since CI artifacts may or may not carry them."""
        return [
            place
            for place in map(PurePosixPath, sorted(self.files))
            if place.is_relative_to(folder) and not any(p.startswith(".") for p in place.parts)
        ]

    @property
    def libraries(self) -> list[PurePosixPath]:
        """Models too."""
        return self.files_under(layout.libraries(self.abi))


def _read(dist: Path, path: Path) -> Build:
    try:
        build = Build.model_validate_json(path.read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"{path} is damaged, or comes from another version of orchestrate",
            detail=f"{'.'.join(map(str, problem['loc'])) or 'the file'}: {problem['msg']}",
            fix="build that ABI again with this version",
        ) from error
    if path != (place := dist / layout.report(build.recipe, build.abi)):
        raise InputError(
            f"{path} is the report of {build.recipe} for {build.abi}", fix=f"move it to {place}"
        )
    return build


def _report_files(dist: Path) -> list[Path]:
    return sorted(path for abi in ABIS for path in dist.glob(str(layout.report("*", abi))))


def check_dist(dist: Path) -> None:
    fix = "name the folder where `orchestrate build` put an Android ABI"
    if not dist.is_dir():
        raise InputError(f"{dist} {'is a file' if dist.exists() else 'does not exist'}", fix=fix)
    if not _report_files(dist):
        # CI downloads each artifact into a folder of its own unless told otherwise.
        inner = [str(folder) for folder in sorted(dist.glob("*/")) if _report_files(folder)]
        if len(inner) > 1:
            fix = f"copy the contents of {', '.join(inner)} into one folder"
        elif inner:
            fix = f"name {inner[0]}"
        raise InputError(f"{dist} holds no report of an Android build", fix=fix)


def read_builds(dist: Path) -> list[Build]:
    """Every Android build in `dist`, by recipe and then by ABI."""
    return [_read(dist, path) for path in _report_files(dist)]
