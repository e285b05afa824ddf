"""ONNX's operators along axes: reductions, softmax, running totals and TopK."""

from collections.abc import Callable
from functools import partial
from math import prod

from orchestrator.runtimes.tvm.compiler.frontends.onnx.call import Call, Converter
from orchestrator.runtimes.tvm.compiler.ir import scalars
from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ir.scalars import where
from orchestrator.runtimes.tvm.compiler.ops import moves, normalization, reductions, sorting
from orchestrator.runtimes.tvm.compiler.ops.elementwise import as_float, cast, each, widened
from orchestrator.runtimes.tvm.compiler.ops.reductions import Axes, NaN
from orchestrator.runtimes.tvm.compiler.ops.site import Site, axis_of

Reduce = Callable[[Site, Node, Axes], Node]

# ONNX leaves it open, and this is what ONNX Runtime does.
_NAN = NaN.IF_FIRST


def _kept(call: Call, result: Node, axes: Axes) -> Node:
    return result if call.get("keepdims") else moves.without_axes(call.site, result, axes)


def _reduction(function: Reduce) -> Converter:
    def convert(call: Call) -> Node:
        x, is_idle = call.tensor(), call.get("noop_with_empty_axes")
        given = call.known(1, "axes") or range(0 if is_idle else x.rank)
        axes = sorted({axis_of(axis, x.rank) for axis in given})
        return _kept(call, function(call.site, x, axes), axes)

    return convert


def _over_space(function: Callable[..., Node], *attributes: str) -> Converter:
    def convert(call: Call) -> Node:
        x = call.tensor()
        return function(call.site, x, range(2, x.rank), *map(call.get, attributes))

    return convert


def _log_of_sum(site: Site, x: Node, axes: Axes) -> Node:
    wide = as_float(site, x)
    return cast(
        site, each(site, partial(scalars.call, "log"), reductions.total(site, wide, axes)), x.dtype
    )


def _sum_of_squares(site: Site, x: Node, axes: Axes) -> Node:
    return reductions.total(site, each(site, lambda value: value * value, x), axes)


def _position(is_largest: bool, call: Call) -> Node:
    x = call.tensor()
    axis, is_last = call.axis(x.rank), bool(call.get("select_last_index"))
    return _kept(
        call, reductions.position_of_extreme(call.site, x, axis, is_largest, _NAN, is_last), [axis]
    )


def _softmax(function: Reduce) -> Converter:
    """Before opset 13, all axes from `axis` on count as one."""

    def convert(call: Call) -> Node:
        x = call.tensor()
        axis = call.axis(x.rank)
        return function(call.site, x, range(axis, x.rank if call.opset < 13 else axis + 1))

    return convert


def _hardmax(site: Site, x: Node, axes: Axes) -> Node:
    axis, end = axes[0], axes[-1] + 1
    rows = moves.reshape(site, x, [*x.shape[:axis], prod(x.shape[axis:end]), *x.shape[end:]])
    return moves.reshape(site, reductions.hardmax(site, rows, axis, _NAN), x.shape)


def _normalized(call: Call) -> Node:
    site, x = call.site, call.tensor()
    norms = reductions.norm(site, widened(site, x), [call.axis(x.rank)], call.get("p"))
    return each(site, lambda value, norm: where(norm.equals(0), 0, value / norm), x, norms)


def _running(is_product: bool, call: Call) -> Node:
    x, (axis,) = call.tensor(), call.known(1, "axis")
    settings = is_product, bool(call.get("exclusive")), bool(call.get("reverse"))
    return reductions.running(call.site, x, axis_of(axis, x.rank), *settings)


def _top(call: Call) -> list[Node]:
    x, (count,) = call.tensor(), call.entries(1, "k")
    call.get("sorted")  # Sorted is one of the orders that it allows.
    return sorting.top(call.site, x, call.axis(x.rank), count, bool(call.get("largest", True)))


# ONNX Runtime does not let these wrap around.
_SATURATING: dict[str, Reduce] = {
    "L1": lambda site, x, axes: reductions.total(site, each(site, abs, x), axes),
    "L2": partial(reductions.norm, order=2),
    "Mean": partial(reductions.mean, of_nothing_is_zero=True),
    "Prod": reductions.product,
    "Sum": reductions.total,
    "SumSquare": _sum_of_squares,
}
_REDUCTIONS: dict[str, Reduce] = {
    **{name: partial(reductions.saturating, function) for name, function in _SATURATING.items()},
    "LogSum": _log_of_sum,
    "LogSumExp": normalization.log_sum_exp,
    "Max": partial(reductions.extreme, is_largest=True, rule=_NAN),
    "Min": partial(reductions.extreme, is_largest=False, rule=_NAN),
}

OPERATORS: dict[str, Converter] = {
    **{f"Reduce{name}": _reduction(function) for name, function in _REDUCTIONS.items()},
    "ArgMax": partial(_position, True),
    "ArgMin": partial(_position, False),
    "CumProd": partial(_running, True),
    "CumSum": partial(_running, False),
    "GlobalAveragePool": _over_space(reductions.mean),
    "GlobalLpPool": _over_space(reductions.norm, "p"),
    "GlobalMaxPool": _over_space(partial(reductions.extreme, is_largest=True, rule=NaN.ALWAYS)),
    "Hardmax": _softmax(_hardmax),
    "LogSoftmax": _softmax(normalization.log_softmax),
    "LpNormalization": _normalized,
    "Softmax": _softmax(normalization.softmax),
    "TopK": _top,
}
