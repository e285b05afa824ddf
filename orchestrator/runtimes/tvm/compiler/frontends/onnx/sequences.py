"""ONNX's sequences and optional values. Their lengths must be known while compiling."""

import numpy as np

from orchestrator.runtimes.tvm.compiler.frontends.onnx.call import Call, Converter
from orchestrator.runtimes.tvm.compiler.frontends.onnx.values import Value, as_tensor
from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ops import moves


def _position(call: Call, position: int, default: int, spare: int = 0) -> int:
    (place,), length = call.known(position, "position") or [default], len(call.input(0))
    if not -length <= place < length + spare:
        raise ValueError(f"the position {place} is out of range")
    return int(place + length if place < 0 else place)


def _insert(call: Call) -> Value:
    items = call.input(0)
    place = _position(call, 2, len(items), spare=1)
    return (*items[:place], call.input(1), *items[place:])


def _erase(call: Call) -> Value:
    items, place = call.input(0), _position(call, 1, -1)
    return (*items[:place], *items[place + 1 :])


def _empty(call: Call) -> Value:
    call.get("dtype")  # Its items will say.
    return ()


def _join(call: Call) -> Node:
    parts, is_new = [as_tensor(call.site, item) for item in call.input(0)], call.get("new_axis")
    return (moves.stack if is_new else moves.concatenate)(
        call.site, parts, call.axis(parts[0].rank + is_new)
    )


def _split(call: Call) -> Value:
    x, given, keeps_axis = call.tensor(), call.input(1), call.get("keepdims")
    axis, parts = call.axis(x.rank), call.entries(1) or [1]
    if given is None or not given.shape:
        (step,), size = parts, x.shape[axis]
        if not (isinstance(size, int) and isinstance(step, int)):
            raise ValueError("the number of its parts is known only at run time")
        parts = [min(step, size - start) for start in range(0, size, step)]
    gone = [axis] if given is None and not keeps_axis else []
    return tuple(
        moves.without_axes(call.site, part, gone) for part in moves.split(call.site, x, axis, parts)
    )


def _optional(call: Call) -> Value:
    call.get("type")  # Only an empty one needs it, and that has no element to get.
    return call.input(0)


def _element(call: Call) -> Value:
    if call.input(0) is None:
        raise ValueError("it is empty")
    return call.input(0)


OPERATORS: dict[str, Converter] = {
    "ConcatFromSequence": _join,
    "Optional": _optional,
    "OptionalGetElement": _element,
    "OptionalHasElement": lambda call: np.array(call.input(0) is not None),
    "SequenceAt": lambda call: call.input(0)[_position(call, 1, 0)],
    "SequenceConstruct": lambda call: tuple(call.inputs),
    "SequenceEmpty": _empty,
    "SequenceErase": _erase,
    "SequenceInsert": _insert,
    "SequenceLength": lambda call: np.array(len(call.input(0)), "int64"),
    "SplitToSequence": _split,
}
