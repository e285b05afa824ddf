"""TVM finds functions by name, so a binary's strings show what it can register."""

from orchestrator.formats.binary import Bytes

_NAME_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.")


def holds_name(data: Bytes, name: str) -> bool:
    """Whether `name` is a whole C string in `data`, rather than the end of a longer dotted name."""
    wanted = name.encode(errors="surrogateescape") + b"\0"
    position = data.find(wanted)
    # The first string of a table follows other data, so one letter before it proves nothing.
    while position > 1 and _NAME_BYTES.issuperset(data[position - 2 : position]):
        position = data.find(wanted, position + 1)
    return position >= 0
