"""NumPy's .npy files. NumPy is slow to import, so it comes late."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from orchestrator.errors import InputError, UsageError

if TYPE_CHECKING:
    from numpy.typing import NDArray


def read_array(file: Path) -> "NDArray[Any]":
    if find_spec("numpy") is None:
        message = f"reading {file} needs NumPy, which is not installed"
        raise UsageError(message, fix="pip install numpy")
    from numpy.lib.format import read_array as read

    fix = "write an array of numbers with numpy.save"
    try:
        with file.open("rb") as stream:
            array = read(stream)
    except (OSError, ValueError, EOFError, MemoryError) as error:
        raise InputError(f"cannot read {file} as a .npy file: {error}", fix=fix) from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{file} holds {array.dtype}, not plain numbers", fix=fix)
    return array
