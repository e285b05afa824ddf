"""An ONNX file's operators, opsets and external tensors. The numbers are those of onnx.proto."""

from dataclasses import dataclass, field
from typing import NamedTuple

from orchestrator.errors import FormatError
from orchestrator.formats.protobuf import fields
from orchestrator.formats.views import View, printable_name

DEFAULT_DOMAIN = "ai.onnx"
_LONGEST_NAME = 1024
_SMALL_NODE = 4096
_EXTERNAL = 1


class Call(NamedTuple):
    domain: str
    operator: str
    overload: str = ""


@dataclass
class Body:
    """A graph or a function, with the graphs inside it."""

    opsets: dict[str, int] = field(default_factory=dict)
    calls: set[Call] = field(default_factory=set)
    used: set[bytes] = field(default_factory=set)
    """The values that a node takes or a graph returns."""
    external: list[tuple[bytes | None, str, int]] = field(default_factory=list)
    """A tensor's name unless it is an attribute, its file, and where in that it ends."""


class OnnxFile:
    def __init__(self, data: View) -> None:
        self._data = data
        self.ir_version = 0
        self.producer: list[str] = []
        self.main = Body()
        self.functions: dict[Call, Body] = {}

    def read(self) -> None:
        """What was read stays here if this raises OutOfReach."""
        graphs = []
        for number, value in fields(self._data, range(len(self._data))):
            if isinstance(value, int):
                self.ir_version = value if number == 1 else self.ir_version
            elif number in (2, 3):
                self.producer.append(text_at(self._data, value))
            elif number == 7:
                graphs.append(value)
            elif number == 8:
                self._opset(value, self.main)
            elif number == 25:
                self._function(value)
        if not graphs or not self.main.opsets:
            raise FormatError(f"truncated or corrupt: it has no {'opset' if graphs else 'graph'}")
        self._graphs(graphs, self.main)

    def _opset(self, span: range, body: Body) -> None:
        found = dict(fields(self._data, span))
        domain, version = found.get(1, range(0)), found.get(2, 0)
        if isinstance(domain, int) or not isinstance(version, int):
            raise FormatError("corrupt: an opset is not a domain and a number")
        body.opsets[text_at(self._data, domain) or DEFAULT_DOMAIN] = version

    def _function(self, span: range) -> None:
        body, names, graphs = Body(), {}, []
        for number, value in fields(self._data, span):
            if isinstance(value, int):
                continue
            if number == 7:
                graphs += self._node(value, body)
            elif number == 9:
                self._opset(value, body)
            elif number in (1, 10, 13):
                names[number] = text_at(self._data, value)
        self._graphs(graphs, body)
        call = Call(names.get(10) or DEFAULT_DOMAIN, names.get(1, ""), names.get(13, ""))
        self.functions[call] = body

    def _graphs(self, pending: list[range], body: Body) -> None:
        while pending:
            for number, value in fields(self._data, pending.pop()):
                if isinstance(value, int):
                    continue
                if number == 1:
                    pending += self._node(value, body)
                elif number == 5:
                    self._tensor(value, body, is_named=True)
                elif number == 12:
                    names = (v for n, v in fields(self._data, value) if n == 1)
                    body.used.update(_name(self._data, v) for v in names if isinstance(v, range))

    def _node(self, span: range, body: Body) -> list[range]:
        """Returns the graphs in its attributes."""
        data, base = self._data, 0
        if len(span) <= _SMALL_NODE:
            data, base, span = data[span.start : span.stop], span.start, range(len(span))
        names, graphs = {}, []
        for number, value in fields(data, span):
            if isinstance(value, int):
                continue
            if number == 1:
                body.used.add(_name(data, value))
            elif number in (4, 7, 8):
                names[number] = text_at(data, value)
            elif number == 5:
                for kind, held in fields(data, value):
                    # A list of numbers or strings may have millions of fields, and holds no more.
                    if kind in (7, 8, 9):
                        break
                    if isinstance(held, range) and kind in (5, 6, 10, 11):
                        inner = range(base + held.start, base + held.stop)
                        if kind in (6, 11):
                            graphs.append(inner)
                        else:
                            self._tensor(inner, body, is_named=False)
        body.calls.add(Call(names.get(7) or DEFAULT_DOMAIN, names.get(4, ""), names.get(8, "")))
        return graphs

    def _tensor(self, span: range, body: Body, *, is_named: bool) -> None:
        name, entries, is_external = b"", {}, False
        for number, value in fields(self._data, span):
            if isinstance(value, int):
                is_external = value == _EXTERNAL if number == 14 else is_external
            elif number == 6:
                return
            elif number == 8:
                name = _name(self._data, value)
            elif number == 13:
                pair = {n: v for n, v in fields(self._data, value) if isinstance(v, range)}
                key, text = (text_at(self._data, pair.get(n, range(0))) for n in (1, 2))
                entries[key] = text
        if is_external:
            numbers = (entries.get(key, "") for key in ("offset", "length"))
            end = sum(int(text) for text in numbers if text.isascii() and text.isdigit())
            body.external.append((name if is_named else None, entries.get("location", ""), end))


def _name(data: View, span: range) -> bytes:
    return data[span.start : min(span.stop, span.start + _LONGEST_NAME)]


def text_at(data: View, span: range) -> str:
    return printable_name(_name(data, span))
