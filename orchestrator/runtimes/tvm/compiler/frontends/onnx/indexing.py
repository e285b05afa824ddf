"""ONNX's operators that take indices from a tensor, or find them."""

from math import prod

from orchestrator.runtimes.tvm.compiler.frontends.onnx.call import Call, Converter
from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ops import arithmetic, indexing, moves, selection
from orchestrator.runtimes.tvm.compiler.ops.site import Combine, axis_of

# As in ONNX Runtime, the update stays if either is NaN.
_REDUCTIONS: dict[str, Combine | None] = {
    "add": arithmetic.add,
    "max": lambda old, new: new.at_least(old) if old.is_float else arithmetic.maximum(old, new),
    "min": lambda old, new: new.at_most(old) if old.is_float else arithmetic.minimum(old, new),
    "mul": arithmetic.multiply,
    "none": None,
}


def _reduction(call: Call) -> Combine | None:
    if (name := call.get("reduction", "none")) not in _REDUCTIONS:
        raise ValueError(f"the reduction {name} is not supported")
    return _REDUCTIONS[name]


def _gather(call: Call) -> Node:
    x, indices = call.tensors
    return indexing.take(call.site, x, indices, call.axis(x.rank), wraps=True)


def _gather_elements(call: Call) -> Node:
    x, indices = call.tensors
    return indexing.take_along(call.site, x, indices, call.axis(x.rank), wraps=True)


def _gather_nd(call: Call) -> Node:
    return indexing.take_tuples(call.site, call.tensor(), call.tensor(1), call.get("batch_dims", 0))


def _scatter_elements(call: Call) -> Node:
    x, indices, updates = call.tensors
    return indexing.put_along(
        call.site, x, indices, updates, call.axis(x.rank), _reduction(call), wraps=True
    )


def _scatter_nd(call: Call) -> Node:
    x, indices, updates = call.tensors
    return indexing.put_tuples(call.site, x, indices, updates, _reduction(call))


def _one_hot(call: Call) -> Node:
    indices, (depth,) = call.tensor(), call.entries(1)
    depth = int(depth) if isinstance(depth, float) else depth
    return indexing.one_hot(call.site, indices, depth, call.axis(indices.rank + 1), call.tensor(2))


def _max_unpool(call: Call) -> Node:
    """The indices count through the whole result, as in ONNX Runtime and PyTorch."""
    site, x, window = call.site, call.tensor(), call.get("kernel_shape")
    rank = len(window)
    strides, pads = call.get("strides") or [1] * rank, call.get("pads") or [0] * 2 * rank
    usual = [
        (x.shape[2 + i] - 1) * strides[i] + window[i] - pads[i] - pads[rank + i]
        for i in range(rank)
    ]
    shape = site.measured(call.entries(2) or [*x.shape[:2], *usual])
    zeros = moves.broadcast(site, site.constant(0, x.dtype), [prod(shape)])
    indices, values = (
        moves.reshape(site, each, [prod(each.shape)]) for each in (call.tensor(1), x)
    )
    return moves.reshape(
        site, indexing.put_along(site, zeros, indices, values, 0, None, wraps=False), shape
    )


def _compress(call: Call) -> Node:
    (x, keeps), axis = call.tensors, call.get("axis")
    x = moves.reshape(call.site, x, [prod(x.shape)]) if axis is None else x
    return selection.compress(call.site, x, keeps, axis_of(axis or 0, x.rank))


def _non_max_suppression(call: Call) -> Node:
    site, (most,) = call.site, call.entries(2) or [0]
    limits = call.optional(3) or site.constant(0, "float32"), call.optional(4)
    return selection.suppress_overlaps(
        site, call.tensor(), call.tensor(1), most, *limits, bool(call.get("center_point_box"))
    )


OPERATORS: dict[str, Converter] = {
    "Compress": _compress,
    "Gather": _gather,
    "GatherElements": _gather_elements,
    "GatherND": _gather_nd,
    "MaxUnpool": _max_unpool,
    "NonMaxSuppression": _non_max_suppression,
    "NonZero": lambda call: selection.nonzero(call.site, call.tensor()),
    "OneHot": _one_hot,
    "Scatter": _scatter_elements,
    "ScatterElements": _scatter_elements,
    "ScatterND": _scatter_nd,
}
