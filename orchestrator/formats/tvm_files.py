"""A model's two forms on disk: a linked library, or the .tar of objects that TVM exports."""

import tarfile
import zlib
from pathlib import Path

from orchestrator.errors import FormatError
from orchestrator.formats.elf import Elf
from orchestrator.formats.sniff import ELF_MAGIC, describe
from orchestrator.formats.tvm_model import Model, model_of

MAX_OBJECTS = 10_000
MAX_OBJECT_BYTES = 8 * 2**30


def _objects(path: Path) -> list[Elf]:
    objects: list[Elf] = []
    total = 0
    with tarfile.open(path) as archive:
        for count, member in enumerate(archive, 1):
            total += member.size
            if count > MAX_OBJECTS or total > MAX_OBJECT_BYTES:
                limit = f"{MAX_OBJECTS:,} members or {MAX_OBJECT_BYTES // 2**30} GiB"
                raise FormatError(f"it holds over {limit}")
            # macOS's tar adds a ._name member for each file's attributes.
            is_object = member.isfile() and not Path(member.name).name.startswith("._")
            if is_object and (stream := archive.extractfile(member)):
                data = stream.read()
                if member.name.endswith(".c"):
                    raise FormatError(
                        f"its member {member.name} is C source, which TVM writes for a model "
                        "that has no kernel of its own",
                        fix="export it as a .so, with fcompile=api.ModelLinker(abi)",
                    )
                if not data.startswith(ELF_MAGIC):
                    raise FormatError(f"its member {member.name} is not an ELF object")
                objects.append(Elf(data))
    if len({(elf.machine, elf.bits) for elf in objects}) > 1:
        raise FormatError("its objects are for different machines")
    return objects


def read_elves(path: Path) -> list[Elf]:
    """The library, or each object of the .tar."""
    with path.open("rb") as stream:
        start = stream.read(512)
    if start.startswith(ELF_MAGIC):
        return [Elf.open(path)]
    try:
        if not tarfile.is_tarfile(path):
            raise FormatError(f"not a library or a .tar of objects: it is {describe(start)}")
        return _objects(path)
    except (tarfile.TarError, zlib.error, EOFError, OSError, ValueError) as error:
        raise FormatError(f"truncated or corrupt: {error}") from error


def read_model(path: Path) -> tuple[Model, list[Elf]]:
    elves = read_elves(path)
    if (model := model_of(elves)) is None:
        raise FormatError("not a model compiled by TVM")
    return model, elves
