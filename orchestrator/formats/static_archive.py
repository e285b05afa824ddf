"""The symbol index of a static library, in the format of GNU ar and llvm-ar."""

from orchestrator.errors import FormatError
from orchestrator.formats.binary import Bytes, take

_MAGIC = b"!<arch>\n"
_HEADER_SIZE = 60
_INDEX_WORD_SIZE = {b"/": 4, b"/SYM64/": 8}


def defined_symbols(data: Bytes) -> frozenset[str]:
    if data[: len(_MAGIC)] != _MAGIC:
        raise FormatError("not a static library")
    header = data[len(_MAGIC) : len(_MAGIC) + _HEADER_SIZE]
    word = _INDEX_WORD_SIZE.get(header[:16].rstrip())
    if word is None:
        return frozenset()
    size = header[48:58].strip()
    if not size.isdigit():
        raise FormatError("corrupt: the symbol index has no size")
    index = take(data, len(_MAGIC) + _HEADER_SIZE, int(size), "the symbol index")
    count = int.from_bytes(index[:word], "big")
    names = index[word * (count + 1) :].decode(errors="surrogateescape")
    return frozenset(names.split("\0")[:count])
