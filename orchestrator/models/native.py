"""Models that are machine code, and the libraries that they ship as."""

import hashlib
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from orchestrator import __version__, cache
from orchestrator.android.abi import ABIS, HOST, abi_of_machine
from orchestrator.android.libraries import DESKTOP
from orchestrator.android.platform import public_libraries
from orchestrator.dist import layout
from orchestrator.errors import FormatError, InputError, SourceChangedError, UsageError
from orchestrator.formats.binary import read_file
from orchestrator.formats.elf import Elf
from orchestrator.formats.elf_objects import ET_REL
from orchestrator.formats.views import open_view
from orchestrator.models.stamp import source_of, without_debug_information
from orchestrator.runtimes import (
    COMPILER,
    DEFAULT_RUNTIME,
    examine_weights,
    is_weights_name,
    read_model,
)
from orchestrator.runtimes.protocol import DataFile, Model
from orchestrator.runtimes.weights import weights_on_disk
from orchestrator.system.files import file_sha256
from orchestrator.toolchain.select import Toolchain

# Android's installer passes over a library whose name holds any other character.
_NOT_PORTABLE = re.compile(r"^\.|[^A-Za-z0-9+,.=_-]+")
_LONGEST_NAME = 200


def portable_name(stem: str) -> str:
    """A name that has to change gets a digest of itself, so that no two become one."""
    if len(stem) <= _LONGEST_NAME and not _NOT_PORTABLE.search(stem):
        return stem
    # macOS may spell an accented letter in two parts.
    whole = unicodedata.normalize("NFC", stem)
    digest = hashlib.sha256(whole.encode(errors="surrogatepass")).hexdigest()[:8]
    readable = _NOT_PORTABLE.sub("_", whole).strip("._")[:64] or "model"
    return f"{readable}_{digest}"


def library_name_for(stem: str) -> str:
    """Android installs only lib*.so, and a system library of the same name would win."""
    name = f"lib{portable_name(stem)}"
    is_taken = f"{name}.so" in (*public_libraries(), DEFAULT_RUNTIME.library)
    return f"{name}_model.so" if is_taken else f"{name}.so"


@dataclass(frozen=True)
class ModelFile:
    path: Path
    facts: Model
    abis: tuple[str, ...]
    """Objects for this computer's own machine suit `host` as well as an Android ABI."""
    is_linked: bool
    sha256: str
    """Of the bytes that `facts` were read from."""
    weights: Mapping[str, Path]
    """Its further files, by the names that it knows them by."""
    source: str | None
    """A digest of what it was compiled from, if it tells."""

    @property
    def library_name(self) -> str:
        stem = re.sub(r"(\.so|\.tar|\.tar\.gz|\.tgz)$", "", self.path.name)
        return library_name_for(stem.removeprefix("lib"))

    @property
    def built_for(self) -> str:
        return " or ".join(self.abis) or "a machine that is neither Android nor this computer"


def _host_machine() -> int | None:
    program = Path("/proc/self/exe")
    return Elf.open(program).machine if program.exists() else None


def _find_weights(model: Path, file: DataFile) -> Path:
    problems = []
    for path in weights_on_disk(model, file.name):
        with open_view(path) as data:
            if (problem := file.shortfall(data)) is None:
                return path
        problems.append(f"{path}, which is {problem}")
    where = problems[0] if problems else f"{file.name}, which is neither beside it nor above it"
    raise InputError(
        f"the weights of {model} are in {where}",
        fix=f"bring the {file.name} that was compiled with it, or compile the model again",
    )


def open_compiled(path: Path) -> ModelFile:
    if is_weights_name(path.name):
        with open_view(path) as data:
            if examine_weights(data).identity:
                raise InputError(f"{path} holds only weights", fix="name the model's library alone")
    try:
        facts = read_model(path.name, data := read_file(path))
        elf = facts.code[0]
        is_desktop = any(map(DESKTOP.fullmatch, elf.needed))
    except FormatError as error:
        formats = " or ".join(COMPILER.suffixes)
        fix = error.fix or f"export the model as {formats}; or {DEFAULT_RUNTIME.export_advice}"
        raise FormatError(f"{path}: {error.message}", fix=fix) from error
    abis = []
    android = abi_of_machine(elf.machine)
    if android and android.bits == elf.bits and not is_desktop:
        abis.append(android.name)
    if elf.machine == _host_machine() and not {"libc.so", "libm.so"} & set(elf.needed):
        abis.append(HOST)
    return ModelFile(
        path,
        facts,
        tuple(abis),
        elf.header.type != ET_REL,
        hashlib.sha256(data).hexdigest(),
        {file.name: _find_weights(path, file) for file in facts.data_files},
        source_of(data),
    )


def _wrong_abi(models: Sequence[ModelFile], abi: str) -> InputError:
    return InputError(
        f"no model is for {abi}: " + "; ".join(f"{m.path} is for {m.built_for}" for m in models),
        fix=f"{models[0].facts.retarget_advice(abi)}, or pass another --abi",
    )


def _refuse_rival_weights(models: Sequence[ModelFile]) -> None:
    """An app has one folder of assets, whatever the ABI."""
    first: dict[str, tuple[ModelFile, DataFile]] = {}
    for model in models:
        for file in model.facts.data_files:
            other, known = first.setdefault(file.name.lower(), (model, file))
            if known.identity != file.identity:
                raise InputError(
                    f"{other.path} and {model.path} have different weights, both in {file.name}",
                    fix="compile a model for all ABIs in one call; give other models other names",
                )


def _refuse_rival_sources(models: Sequence[ModelFile]) -> None:
    first: dict[str, ModelFile] = {}
    for model in (model for model in models if model.source):
        if (other := first.setdefault(model.library_name, model)).source != model.source:
            raise InputError(
                f"{other.path} and {model.path} were compiled from different models or shapes",
                fix="compile a model for all ABIs in one call; give other models other names",
            )


def models_for(models: Sequence[ModelFile], abi: str) -> tuple[ModelFile, ...]:
    """Those to ship for `abi`. Models for other ABIs are left to those ABIs' builds."""
    chosen: dict[str, ModelFile] = {}
    for model in (model for model in models if abi in model.abis):
        if (other := chosen.setdefault(model.library_name.lower(), model)) is not model:
            where = "" if other.library_name == model.library_name else " on macOS and Windows"
            raise InputError(
                f"{other.path} and {model.path} would both be {model.library_name} "
                f"for {abi}{where}",
                fix="rename one",
            )
    # A model that can never run on Android is a mistake, unless its twin for this ABI is here.
    android = [model for model in models if ABIS.keys() & model.abis]
    others = (model for model in models if not ABIS.keys() & model.abis)
    strays = [model for model in others if model.library_name.lower() not in chosen]
    if models and (not chosen or (strays and abi != HOST)):
        raise _wrong_abi(strays if chosen else models, abi)
    _refuse_rival_weights(list(chosen.values()))
    if abi != HOST:
        _refuse_rival_weights(android)
        _refuse_rival_sources(android)
    return tuple(chosen.values())


def twin_digests(models: Sequence[ModelFile]) -> dict[str, str]:
    """For each library that is given for several of Android's ABIs, a digest of all its files."""
    files: dict[str, list[str]] = {}
    for model in (model for model in models if ABIS.keys() & model.abis):
        files.setdefault(model.library_name, []).append(model.sha256)
    return {name: cache.digest(sorted(each)) for name, each in files.items() if len(each) > 1}


def shipped_library(model: ModelFile, toolchain: Toolchain) -> Path:
    """The model as a library under the name that it ships by, in the cache."""

    def fill(folder: Path) -> None:
        library = folder / model.library_name
        if model.is_linked:
            if file_sha256(shutil.copyfile(model.path, library)) != model.sha256:
                raise SourceChangedError(f"{model.path} changed during the build", fix="run again")
            return
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            objects = {Path(scratch, f"{i}.o"): e for i, e in enumerate(model.facts.code)}
            for file, elf in objects.items():
                file.write_bytes(elf.data)
            DEFAULT_RUNTIME.link(toolchain, list(objects), library)

    linker = None if model.is_linked else (toolchain.fingerprint, toolchain.abi, toolchain.api)
    key = cache.digest(model.sha256, model.library_name, linker)
    return cache.ensure(cache.entry_path("results", "model", key), fill) / model.library_name


def _without_debug_information(model: ModelFile, library: Path) -> Path:
    def fill(folder: Path) -> None:
        (folder / library.name).write_bytes(without_debug_information(library.read_bytes()))

    key = cache.digest(model.sha256, library.name, __version__, "stripped")
    return cache.ensure(cache.entry_path("results", "model", key), fill) / library.name


def shipped_files(
    models: Sequence[ModelFile], toolchain: Toolchain, built: Collection[PurePosixPath]
) -> dict[PurePosixPath, Path]:
    """The models' libraries and weights, by their places in dist/."""
    files: dict[PurePosixPath, Path] = {}
    for model in models:
        own = {layout.assets(toolchain.abi) / name: file for name, file in model.weights.items()}
        library = layout.libraries(toolchain.abi) / model.library_name
        if taken := next((place for place in (library, *own) if place in built), None):
            raise UsageError(
                f"{model.path} would replace the built {taken}", fix="rename the model"
            )
        files |= {library: (whole := shipped_library(model, toolchain)), **own}
        # One that was exported by hand ships as it was given.
        if model.source:
            files[layout.symbols(toolchain.abi) / library.name] = whole
            files[library] = _without_debug_information(model, whole)
    return files


def model_library(model: ModelFile, toolchain: Toolchain) -> Path:
    """A library to load on the toolchain's ABI: the file itself, or its objects linked."""
    if toolchain.abi not in model.abis:
        raise _wrong_abi([model], toolchain.abi)
    return model.path if model.is_linked else shipped_library(model, toolchain)
