"""Reading a .pt2 without running anything in it.

torch.export.load unpickles parts of the file, loads compiled libraries from it, and imports the
modules that it names. Here only tensors are unpickled, and the graph is screened first.
"""

import io
import json
import pickle
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch._export.serde import schema, serialize
from torch.export import ExportedProgram
from torch.utils._pytree import tree_leaves

from orchestrator.errors import FormatError, OrchestrateError, UsageError
from orchestrator.runtimes.tvm.compiler.frontends.torch.screening import screened

_EXPORT = "save it with torch.export.save(torch.export.export(model.eval(), inputs), file)"
# Before it, a crafted pickle can run code despite `weights_only`: CVE-2026-24747.
_OLDEST_RELEASE = "2.10"


class _Layout(NamedTuple):
    graph: str
    weights: str
    constants: str
    samples: str


_LAYOUT = _Layout(
    "models/model.json",
    "data/weights/model.pt",
    "data/constants/model.pt",
    "data/sample_inputs/model.pt",
)
_UNTIL_2_7 = _Layout(
    "serialized_exported_program.json",
    "serialized_state_dict.pt",
    "serialized_constants.pt",
    "serialized_example_inputs.pt",
)


class Archive(NamedTuple):
    program: ExportedProgram
    """Its inputs and outputs are flat."""
    guards: list[str]
    """Conditions on its inputs, in Python, which must not be run."""
    samples: list[Any] | None
    """None if they cannot be read without running code."""
    names: dict[str, str]
    """The file's own for each parameter, buffer and constant, by the program's."""


def _unpickled(data: bytes) -> Any:
    return torch.load(io.BytesIO(data), map_location="cpu", weights_only=True) if data else {}


def _raw_tensor(data: bytes, meta: Any) -> torch.Tensor:
    dtype = serialize.deserialize_scalar_type(meta.dtype)
    shape = serialize.deserialize_size(meta.sizes)
    if 0 in shape:
        return torch.zeros(shape, dtype=dtype)
    if not data:
        raise ValueError("a weight was saved without its values")
    strides = serialize.deserialize_stride(meta.strides)
    offset = serialize.deserialize_storage_offset(meta.storage_offset)
    return torch.frombuffer(bytearray(data), dtype=dtype).as_strided(shape, strides, offset)


def _stored(
    read: Callable[[str], bytes], files: set[str], pickled: str
) -> Iterator[tuple[str, Any]]:
    """Older releases pickle them all in one file. Newer ones list a file for each."""
    if pickled in files:
        yield from _unpickled(read(pickled)).items()
        return
    folder = pickled.rpartition("/")[0]
    listing = read(f"{folder}/model_{folder.rpartition('/')[2]}_config.json")
    for name, entry in serialize._bytes_to_dataclass(schema.PayloadConfig, listing).config.items():
        data = read(f"{folder}/{entry.path_name}")
        value = _unpickled(data) if entry.use_pickle else _raw_tensor(data, entry.tensor_meta)
        is_parameter = entry.is_param and isinstance(value, torch.Tensor)
        yield name, torch.nn.Parameter(value, requires_grad=False) if is_parameter else value


def _renamed(stored: Iterable[tuple[str, Any]], names: Mapping[str, str]) -> dict[str, Any]:
    tensors = dict(stored)
    if not all(isinstance(each, torch.Tensor) for each in tensors.values()):
        raise pickle.UnpicklingError
    return {new: tensors[old] for new, old in names.items() if old in tensors}


def _samples(data: bytes) -> list[Any] | None:
    try:
        return list(tree_leaves(_unpickled(data)))
    except pickle.UnpicklingError:
        return None


def _read(path: Path, archive: zipfile.ZipFile) -> Archive:
    members = archive.namelist()
    root = "" if "version" in members or not members else members[0].partition("/")[0] + "/"
    files, layout = {name.removeprefix(root) for name in members}, _LAYOUT if root else _UNTIL_2_7
    if "data.pkl" in files:
        writer = "torch.jit.save" if "constants.pkl" in files else "torch.save"
        raise FormatError(f"{path} was written by {writer}, not by torch.export", fix=_EXPORT)
    if layout.graph not in files:
        raise FormatError(f"{path} holds no exported program", fix=_EXPORT)

    def read(name: str) -> bytes:
        return archive.read(root + name)

    description, guards, names = screened(path, json.loads(read(layout.graph)))
    weights = _renamed(_stored(read, files, layout.weights), names)
    constants = _renamed(_stored(read, files, layout.constants), names)
    parsed = serialize._dict_to_dataclass(schema.ExportedProgram, description)
    program = serialize.ExportedProgramDeserializer().deserialize(parsed, weights, constants)
    return Archive(program, guards, _samples(read(layout.samples)), names)


def read_archive(path: Path) -> Archive:
    if torch.__version__ < _OLDEST_RELEASE:
        raise UsageError(
            f"PyTorch {torch.__version__} cannot read {path.name} safely",
            fix=f"install torch {_OLDEST_RELEASE} or later",
        )
    if not zipfile.is_zipfile(path):
        raise FormatError(f"{path} is not a .pt2 archive, or is truncated", fix=_EXPORT)
    fix = "export it with this release of PyTorch, and with only plain tensors as its weights"
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(path, archive)
    except (OrchestrateError, OSError):
        raise
    except pickle.UnpicklingError as error:
        message = f"{path} holds a Python object among its weights, and reading that could run code"
        raise FormatError(message, fix=fix) from error
    except Exception as error:  # PyTorch raises every kind.
        raise FormatError(
            f"PyTorch {torch.__version__} cannot load {path}",
            detail=f"{type(error).__name__}: {str(error.__cause__ or error).strip()[:600]}",
            fix=fix,
        ) from error
