"""Opening a file that a runtime reads as it is, or saying what the file is instead."""

import glob
from pathlib import Path

from orchestrator.errors import FormatError, InputError
from orchestrator.formats.sniff import describe
from orchestrator.formats.views import open_view
from orchestrator.models.data import DataModel, owner_of, read_header, with_its_files
from orchestrator.models.native import ModelFile, open_compiled
from orchestrator.runtimes import runtime_claiming

AnyModel = ModelFile | DataModel


def open_model(path: Path) -> AnyModel:
    if facts := read_header(path):
        return with_its_files(path, facts)
    try:
        return open_compiled(path)
    except FormatError:
        _refuse_if_mistaken(path)
        raise


def _refuse_if_mistaken(path: Path) -> None:
    siblings = sorted(path.parent.glob(f"{glob.escape(path.name.partition('.')[0])}*"))
    if owner := owner_of(path, siblings):
        raise InputError(f"{path} holds only the weights of {owner}", fix=f"name {owner}")
    if runtime := runtime_claiming(path.name):
        with open_view(path) as data:
            message = f"{path} is not a model for {runtime.name}: it is {describe(data[:512])}"
        raise FormatError(message, fix="download or convert the model again")
