"""Operators on 8-bit tensors. Scales and zero points come shaped so that they broadcast."""

import numpy as np

from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ir.scalars import Scalar, call, where
from orchestrator.runtimes.tvm.compiler.ops import arithmetic, moves
from orchestrator.runtimes.tvm.compiler.ops.elementwise import cast, each
from orchestrator.runtimes.tvm.compiler.ops.reductions import fold_axes
from orchestrator.runtimes.tvm.compiler.ops.site import Site


def centered(site: Site, x: Node, zero: Node | None) -> Node:
    """As int32, in which sums of products are exact."""
    wide = cast(site, x, "int32")
    return wide if zero is None else each(site, Scalar.__sub__, wide, cast(site, zero, "int32"))


def dequantize(site: Site, x: Node, scale: Node, zero: Node | None, dtype: str) -> Node:
    steps = cast(site, centered(site, x, zero), "float32")
    return cast(site, each(site, arithmetic.multiply, steps, cast(site, scale, "float32")), dtype)


def _saturated(x: Scalar, dtype: str) -> Scalar:
    """NaN becomes the lowest value."""
    return x.like(np.iinfo(dtype).min).at_least(x).at_most(np.iinfo(dtype).max)


def from_steps(site: Site, steps: Node, zero: Node | None, dtype: str) -> Node:
    """`steps` are floats, in units of the scale."""
    if dtype not in ("int8", "int16", "uint8", "uint16"):
        raise ValueError(f"{dtype} is not supported")

    def nearest(value: Scalar, center: Scalar) -> Scalar:
        return _saturated(call("nearbyint", value) + center.cast(value.dtype), dtype).cast(dtype)

    return each(site, nearest, steps, zero or site.constant(0, dtype))


def quantize(site: Site, x: Node, scale: Node, zero: Node | None, dtype: str) -> Node:
    steps = each(
        site, Scalar.__truediv__, *(cast(site, operand, "float32") for operand in (x, scale))
    )
    return from_steps(site, steps, zero, dtype)


def quantize_by_range(site: Site, x: Node) -> list[Node]:
    """To uint8, with the scale and the zero point that cover 0 and every number in `x`."""
    axes = range(x.rank)
    low, high = (
        moves.without_axes(site, fold_axes(site, x, axes, combine, 0), axes)
        for combine in (Scalar.at_most, Scalar.at_least)
    )
    scale = each(site, lambda a, b: where(a.equals(b), 1, (b - a) / 255), low, high)
    zero = from_steps(site, each(site, lambda a, step: -a / step, low, scale), None, "uint8")
    return [quantize(site, x, scale, zero, "uint8"), scale, zero]
