"""The inputs and outputs of a .tflite's main graph. The numbers are places in schema.fbs."""

from orchestrator.errors import FormatError
from orchestrator.formats.flatbuffer import Table, root_table
from orchestrator.formats.views import View
from orchestrator.runtimes.signature import Signature, Tensor

_TYPES = """float32 float16 int32 uint8 int64 string bool int16 complex64 int8 float64 complex128
    uint64 resource variant uint32 uint16 int4 bfloat16"""


def _port(tensor: Table) -> Tensor:
    # The plain shape has 1 where a size is open.
    sizes = tensor.integers(7) or tensor.integers(0)
    code = tensor.number(1, 1)
    dtype = dict(enumerate(_TYPES.split())).get(code, f"type {code}")
    return Tensor(tensor.text(3), ["?" if size < 0 else size for size in sizes], dtype)


def read_signature(data: View) -> Signature:
    graph = next(root_table(data).children(2))
    tensors, inputs, outputs = list(graph.children(0)), graph.integers(1), graph.integers(2)
    if not all(0 <= number < len(tensors) for number in (*inputs, *outputs)):
        raise FormatError("corrupt: an input or an output is none of its tensors")
    return Signature(*([_port(tensors[n]) for n in side] for side in (inputs, outputs)))
