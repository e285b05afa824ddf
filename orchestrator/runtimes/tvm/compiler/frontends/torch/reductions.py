"""Core ATen's operators along axes: reductions, softmax, running totals and sorting.

Each result is reshaped to PyTorch's afterwards, so `keepdim` needs no reading.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod

from orchestrator.runtimes.tvm.compiler.frontends.torch.call import Call, Converter, Value
from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ir.shapes import index
from orchestrator.runtimes.tvm.compiler.ops import moves, normalization, reductions, sorting
from orchestrator.runtimes.tvm.compiler.ops.reductions import Axes, NaN
from orchestrator.runtimes.tvm.compiler.ops.site import Site

Given = Sequence[int] | int | None


def _axes(x: Node, given: Given) -> Axes:
    """None of them means all."""
    axes = [given] if isinstance(given, int) else given
    return sorted(axis % x.rank for axis in axes) if axes and x.rank else range(x.rank)


def _reduction(function: Callable[[Site, Node, Axes], Node]) -> Converter:
    return lambda call, x, axes=None, *_: function(call.site, call.tensor(x), _axes(x, axes))


def _of_all(function: Callable[[Site, Node, Axes], Node]) -> Converter:
    return lambda call, x, *_: _reduction(function)(call, x)


def _extreme(is_largest: bool, site: Site, x: Node, axes: Axes) -> Node:
    site.require(index(prod(x.shape[axis] for axis in axes)) > 0, "its input is empty")
    return reductions.extreme(site, x, axes, is_largest, NaN.ALWAYS)


def _position(is_largest: bool, call: Call, x: Node, axis: int | None, _keep: bool) -> Node:
    x = moves.reshape(call.site, x, [prod(x.shape)]) if axis is None else x
    return reductions.position_of_extreme(
        call.site, *call.with_an_axis(x, axis or 0), is_largest, NaN.ALWAYS
    )


def _with_position(is_largest: bool) -> Converter:
    values = _reduction(partial(_extreme, is_largest))
    return lambda *given: [values(*given), _position(is_largest, *given)]


def _any(call: Call, x: Node, axes: Given = None, _keep: bool = False) -> Node:
    truths = call.tensor(x, "bool")
    return call.tensor(
        reductions.extreme(
            call.site, truths, [] if axes == [] else _axes(x, axes), True, NaN.ALWAYS
        )
    )


def _variance(call: Call, x: Node, axes: Given, correction: Value, _keep: bool) -> Node:
    less = call.tensor(1 if correction is None else correction, "float64")
    return reductions.variance(call.site, x, _axes(x, axes), less)


def _norm(call: Call, x: Node, order: float, axes: Given, *_: Value) -> Node:
    return reductions.norm(call.site, call.tensor(x), _axes(x, axes), order)


def _running(is_product: bool) -> Converter:
    def convert(call: Call, x: Node, axis: int, _dtype: Value) -> Node:
        x, axis = call.with_an_axis(call.tensor(x), axis)
        return reductions.running(call.site, x, axis, is_product)

    return convert


def _sorted(call: Call, x: Node, count: Value, axis: int, is_descending: bool) -> list[Node]:
    return sorting.top(call.site, *call.with_an_axis(x, axis), count, is_descending)


OPERATORS: dict[str, Converter] = {
    "sum.dim_IntList": _reduction(reductions.total),
    "mean.default": _of_all(reductions.mean),
    "mean.dim": _reduction(reductions.mean),
    "prod.default": _of_all(reductions.product),
    "prod.dim_int": _reduction(reductions.product),
    **dict.fromkeys(("amax", "max.default"), _reduction(partial(_extreme, True))),
    **dict.fromkeys(("amin", "min.default"), _reduction(partial(_extreme, False))),
    "max.dim": _with_position(True),
    "min.dim": _with_position(False),
    "argmax": partial(_position, True),
    "argmin": partial(_position, False),
    "any": _any,
    "var.correction": _variance,
    "var_mean.correction": lambda *given: [_variance(*given), _reduction(reductions.mean)(*given)],
    "linalg_vector_norm": _norm,
    "_softmax": _reduction(normalization.softmax),
    "_log_softmax": _reduction(normalization.log_softmax),
    "logsumexp.default": _reduction(normalization.log_sum_exp),
    "cumsum": _running(False),
    "cumprod": _running(True),
    "topk": lambda call, x, count, axis, largest, _: _sorted(call, x, count, axis, largest),
    "sort.default": lambda call, x, *order: _sorted(call, x, None, *order),
    "sort.stable": lambda call, x, _, *order: _sorted(call, x, None, *order),
}
