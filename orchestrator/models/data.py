"""Models that are data for a runtime. They choose what it keeps, and most ship with the app."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from orchestrator.dist import layout
from orchestrator.errors import FormatError, InputError
from orchestrator.formats.sniff import LFS_POINTER, WEB_PAGE, describe
from orchestrator.formats.views import open_view
from orchestrator.runtimes import COMPILER, find_model
from orchestrator.runtimes.protocol import DataFile, Model, Runtime

_WHOLE = "download or convert the model again"
_WITHOUT_MODEL = "name a recipe and no --model, for the whole runtime"


@dataclass(frozen=True)
class DataModel:
    path: Path
    facts: Model
    """With the needs of all its files."""
    converted_from: Path | None = None
    """If it was converted, the user's file. The app has no copy, so the build ships it."""

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.path, *(self.path.parent / file.name for file in self.facts.data_files))


def advice_without_recipe(runtime: Runtime) -> str:
    """For a model that is neither compiled nor built for."""
    return (
        f"export it as {' or '.join(COMPILER.suffixes)}; or, if your app has its own "
        f"{runtime.name}, check the model against that with `orchestrate audit`"
    )


def converted_assets(models: Sequence[DataModel], abi: str) -> dict[PurePosixPath, Path]:
    """The files of those that were converted, by their places in dist/."""
    owners: dict[str, DataModel] = {}
    assets = {}
    for model in (model for model in models if model.converted_from):
        for file in model.files:
            # macOS and Windows ignore case.
            if (other := owners.setdefault(file.name.lower(), model)) is not model:
                sources = f"{other.converted_from} and {model.converted_from}"
                raise InputError(f"{sources} would both be {file.name}", fix="rename one")
            assets[layout.assets(abi) / file.name] = file
    return assets


def read_header(path: Path) -> Model | None:
    """None if it is no model, or one that is machine code."""
    try:
        with open_view(path) as data:
            return find_model(path.name, data)
    except FormatError as error:
        raise FormatError(f"{path}: {error.message}", fix=error.fix or _WHOLE) from error


def with_its_files(path: Path, facts: Model) -> DataModel:
    for flaw in (flaw for flaw in facts.flaws if flaw.severity != "note"):
        raise InputError(f"{path}: {flaw.message}", fix=flaw.fix)
    if facts.is_only or not facts.needs:
        what = facts.is_only or f"a model whose needs cannot be read ({_format_of(facts)})"
        raise InputError(f"{path} is {what}", fix=None if facts.is_only else _WITHOUT_MODEL)
    if objection := facts.objection_to_building():
        raise InputError(f"{path}: {objection.message}", fix=objection.fix)
    parts = (_read_part(path, file) for file in facts.data_files)
    needs = facts.needs.union(*(part.needs for part in parts if part))
    return DataModel(path, replace(facts, needs=needs))


def _format_of(facts: Model) -> str:
    return facts.flaws[0].message if facts.flaws else facts.facts.get("format", "")


def _read_part(model: Path, file: DataFile) -> Model | None:
    if not (path := model.parent / file.name).is_file():
        raise InputError(
            f"the weights of {model} are in {file.name}, which is not beside it",
            fix="put them in one folder" + (", under that name" if file.is_named_by_app else ""),
        )
    with open_view(path) as data:
        kind = describe(data[:512])
        problem = kind if kind in ("empty", LFS_POINTER, WEB_PAGE) else file.shortfall(data)
    if problem:
        raise FormatError(f"the weights of {model} are in {path}, which is {problem}", fix=_WHOLE)
    return read_header(path)


def owner_of(weights: Path, among: Sequence[Path]) -> Path | None:
    """The model whose further file this is."""
    for path in (path for path in among if path != weights and path.is_file()):
        try:
            facts = read_header(path)
        except FormatError:
            continue
        parts = (path.parent / file.name for file in (facts.data_files if facts else ()))
        if weights.resolve() in map(Path.resolve, parts):
            return path
    return None
