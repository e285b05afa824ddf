"""A tensor's numbers, which may lie in a file beside the model."""

from pathlib import Path
from typing import Any

import onnx
from numpy.typing import NDArray
from onnx.external_data_helper import ExternalDataInfo, uses_external_data

from orchestrator.errors import InputError


def _data_file(model: Path, location: str) -> Path:
    """In a hub's cache the model and its data are both links, into one folder.

    Any other way out of the model's folder could copy a private file into the weights.
    """
    file = (model.parent / location).resolve()
    if not any(map(file.is_relative_to, (model.parent.resolve(), model.resolve().parent))):
        raise InputError(
            f"the weights of {model} are in {location}, which leads out of the model's folder",
            fix="if you trust that file, copy it to the model's folder",
        )
    return file


def array_of(tensor: onnx.TensorProto, model: Path) -> NDArray[Any]:
    if uses_external_data(tensor):
        place = ExternalDataInfo(tensor)
        with _data_file(model, place.location).open("rb") as stream:
            stream.seek(place.offset or 0)
            data = stream.read(place.length or -1)
        tensor = onnx.TensorProto(dims=tensor.dims, data_type=tensor.data_type, raw_data=data)
    array: NDArray[Any] = onnx.numpy_helper.to_array(tensor)
    return array
