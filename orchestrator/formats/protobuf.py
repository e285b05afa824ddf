"""The protobuf wire format, read without a schema: app bundles need a dozen fields of it."""

from orchestrator.errors import FormatError
from orchestrator.formats.binary import leb128, take

_VARINT, _LENGTH_PREFIXED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class Message:
    """Fields by number. As in protobuf, an absent one is zero or empty."""

    def __init__(self, data: bytes) -> None:
        self._numbers: dict[int, int] = {}
        self._blobs: dict[int, list[bytes]] = {}
        offset = 0
        while offset < len(data):
            key, offset = leb128(data, offset)
            field, wire_type = divmod(key, 8)
            if wire_type == _VARINT:
                self._numbers[field], offset = leb128(data, offset)
            elif wire_type == _LENGTH_PREFIXED:
                size, offset = leb128(data, offset)
                self._blobs.setdefault(field, []).append(take(data, offset, size, "a field"))
                offset += size
            elif wire_type in _FIXED_SIZES:
                offset += len(take(data, offset, _FIXED_SIZES[wire_type], "a field"))
            else:
                raise FormatError("corrupt: it is not a protobuf message")

    def number(self, field: int) -> int | None:
        return self._numbers.get(field)

    def text(self, field: int) -> str:
        return self._blobs.get(field, [b""])[-1].decode(errors="replace")

    def child(self, field: int) -> "Message":
        return Message(self._blobs.get(field, [b""])[-1])

    def children(self, field: int) -> list["Message"]:
        return [Message(blob) for blob in self._blobs.get(field, [])]
