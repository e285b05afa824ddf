"""The header of a GGUF file: its metadata, and the type and place of each tensor."""

from math import prod
from typing import NamedTuple

from orchestrator.errors import FormatError
from orchestrator.formats.views import Cursor, OutOfReach, View, past_the_end, printable_name
from orchestrator.runtimes.ggml import known_types, type_need
from orchestrator.runtimes.releases import releases_of

VERSIONS = (2, 3)
CHAT_TEMPLATE = "tokenizer.chat_template"
_STRING, _ARRAY = 8, 9
_INTEGER_SIZES = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 10: 8, 11: 8}
_SIGNED = (1, 3, 5, 11)
_SIZES = {**_INTEGER_SIZES, 6: 4, 7: 1, 12: 8}
_DEFAULT_ALIGNMENT = 32
_MAX_DIMENSIONS = 4
_MAX_ENTRIES = 1 << 16
_LONGEST_TEXT = 256
_LONGEST_TEMPLATE = 1 << 20


class Tensor(NamedTuple):
    name: str
    shape: tuple[int, ...]
    type: int
    offset: int
    """From the start of the tensors' data."""


class Gguf(NamedTuple):
    texts: dict[str, str]
    integers: dict[str, int]
    tensors: list[Tensor]
    data_start: int


def version_of(data: View) -> int:
    return Cursor(data, 4).number(4, "its header")


def read_gguf(data: View) -> Gguf:
    cursor = Cursor(data, 8)
    tensor_count, key_count = (cursor.number(8, "its header") for _ in range(2))
    if 8 * (tensor_count + key_count) > cursor.left:
        raise past_the_end("its header")
    if tensor_count + key_count > _MAX_ENTRIES:
        raise OutOfReach(f"it has over {_MAX_ENTRIES:,} tensors and keys")
    texts, integers = {}, {}
    for _ in range(key_count):
        key, kind = _text(cursor), cursor.number(4, "its metadata")
        if kind == _STRING:
            texts[key] = _text(cursor, _LONGEST_TEMPLATE if key == CHAT_TEMPLATE else _LONGEST_TEXT)
        elif kind in _INTEGER_SIZES:
            integers[key] = cursor.number(_SIZES[kind], "its metadata", signed=kind in _SIGNED)
        else:
            _skip_value(cursor, kind)
    tensors = [_tensor(cursor) for _ in range(tensor_count)]
    alignment = integers.get("general.alignment", _DEFAULT_ALIGNMENT)
    if alignment <= 0 or alignment & alignment - 1:
        raise FormatError(f"corrupt: its alignment, {alignment}, is not a power of two")
    header = Gguf(texts, integers, tensors, cursor.offset + -cursor.offset % alignment)
    _check_size(header, len(data))
    return header


def _text(cursor: Cursor, longest: int = _LONGEST_TEXT) -> str:
    size = cursor.number(8, "its metadata")
    text = cursor.take(min(size, longest), "its metadata")
    cursor.skip(size - len(text), "its metadata")
    return printable_name(text)


def _skip_value(cursor: Cursor, kind: int) -> None:
    count = 1
    if kind == _ARRAY:
        kind, count = cursor.number(4, "its metadata"), cursor.number(8, "its metadata")
    if kind == _STRING:
        cursor.skip_strings(count, 8, "a list in its metadata")
    elif kind in _SIZES:
        cursor.skip(count * _SIZES[kind], "its metadata")
    else:
        raise FormatError(f"corrupt: its metadata has a value of the unknown type {kind}")


def _tensor(cursor: Cursor) -> Tensor:
    what = "its list of tensors"
    name, rank = _text(cursor), cursor.number(4, what)
    if rank > _MAX_DIMENSIONS:
        raise FormatError(f"corrupt: the tensor {name} has {rank} dimensions")
    shape = tuple(cursor.number(8, what) for _ in range(rank))
    return Tensor(name, shape, cursor.number(4, what), cursor.number(8, what))


def _check_size(header: Gguf, size: int) -> None:
    last = max(header.tensors, key=lambda tensor: tensor.offset, default=None)
    if last is None:
        return
    known = known_types().get(last.type)
    # Forks reuse the numbers of dropped types, for types of other sizes.
    is_sure = known and releases_of("llama_cpp").is_current(type_need(last.type))
    end = header.data_start + last.offset
    end += known.bytes_for(prod(last.shape)) if known and is_sure else 0
    if end > size:
        raise FormatError(f"truncated: it has {size:,} bytes, and its tensors need {end:,}")
