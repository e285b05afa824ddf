"""Softmax and its relatives, and the normalisations."""

from math import inf
from typing import NamedTuple

from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ir.scalars import Scalar, call, where
from orchestrator.runtimes.tvm.compiler.ops import arithmetic, moves
from orchestrator.runtimes.tvm.compiler.ops.elementwise import (
    as_float,
    cast,
    each,
    rounded,
    widened,
)
from orchestrator.runtimes.tvm.compiler.ops.reductions import Axes, fold_axes, mean, total
from orchestrator.runtimes.tvm.compiler.ops.site import Site


def _largest(site: Site, x: Node, axes: Axes) -> Node:
    """It may pass over a NaN, which reaches the result through the sum."""
    return fold_axes(site, x, axes, Scalar.at_least, -inf)


def softmax(site: Site, x: Node, axes: Axes) -> Node:
    wide = widened(site, x)
    powers = each(site, lambda a, top: call("exp", a - top), wide, _largest(site, wide, axes))
    return rounded(site, each(site, Scalar.__truediv__, powers, total(site, powers, axes)), x)


def _log_of_sum(site: Site, shifted: Node, axes: Axes) -> Node:
    """Of the exponentials. The largest stay out of the sum, where they would swallow small ones."""
    others = total(site, each(site, lambda a: where(a.equals(0), 0, call("exp", a)), shifted), axes)
    ties = total(site, each(site, lambda a: where(a.equals(0), a.like(1), 0), shifted), axes)
    return each(site, lambda rest, n: call("log1p", rest + (n - 1)), others, ties)


def log_softmax(site: Site, x: Node, axes: Axes) -> Node:
    wide = widened(site, x)
    shifted = each(site, Scalar.__sub__, wide, _largest(site, wide, axes))
    return rounded(site, each(site, Scalar.__sub__, shifted, _log_of_sum(site, shifted, axes)), x)


def log_sum_exp(site: Site, x: Node, axes: Axes) -> Node:
    wide = as_float(site, x)
    top = each(site, lambda a: where(abs(a) < inf, a, 0), _largest(site, wide, axes))
    rest = _log_of_sum(site, each(site, Scalar.__sub__, wide, top), axes)
    result = each(site, arithmetic.add, top, rest)
    return rounded(site, result, x) if "float" in x.dtype else cast(site, result, x.dtype)


class Standardized(NamedTuple):
    """Each is float32 where the input was float16."""

    values: Node
    mean: Node
    factor: Node


def standardized(site: Site, x: Node, axes: Axes, epsilon: float) -> Standardized:
    """In two passes. A single one, with two sums, loses digits if the mean is large."""
    wide = widened(site, x)
    center = mean(site, wide, axes)
    centered = each(site, Scalar.__sub__, wide, center)
    factor = _inverse_root_mean_square(site, centered, axes, epsilon)
    return Standardized(each(site, arithmetic.multiply, centered, factor), center, factor)


def _inverse_root_mean_square(site: Site, x: Node, axes: Axes, epsilon: float) -> Node:
    squares = mean(site, each(site, lambda a: a * a, x), axes)
    return each(site, lambda a: arithmetic.reciprocal_root(a + epsilon), squares)


def by_root_mean_square(site: Site, x: Node, axes: Axes, epsilon: float) -> Node:
    """It is float32 where the input was float16."""
    wide = widened(site, x)
    return each(
        site, arithmetic.multiply, wide, _inverse_root_mean_square(site, wide, axes, epsilon)
    )


def affine(site: Site, x: Node, weight: Node | None, bias: Node | None) -> Node:
    """In the type of `x`."""
    for operand, function in ((weight, arithmetic.multiply), (bias, arithmetic.add)):
        if operand is not None:
            x = each(site, function, x, cast(site, operand, x.dtype))
    return x


def affine_by_channel(site: Site, x: Node, weight: Node | None, bias: Node | None) -> Node:
    """The channels are the second axis."""
    spread = [each and moves.along(site, each, 1, x.rank) for each in (weight, bias)]
    return affine(site, x, *spread)


def batch_norm(
    site: Site,
    x: Node,
    weight: Node | None,
    bias: Node | None,
    center: Node,
    variance: Node,
    epsilon: float,
) -> Node:
    """One multiply-add, once the constants are folded."""
    wide = widened(site, x)
    spread = cast(site, variance, wide.dtype)
    scale = affine(
        site, each(site, lambda a: arithmetic.reciprocal_root(a + epsilon), spread), weight, None
    )
    shift = affine(site, each(site, Scalar.__neg__, cast(site, center, wide.dtype)), scale, bias)
    return rounded(site, affine_by_channel(site, wide, scale, shift), x)


def group_norm(
    site: Site, x: Node, groups: int, weight: Node | None, bias: Node | None, epsilon: float
) -> Node:
    batch, channels, *space = x.shape
    grouped = moves.reshape(site, widened(site, x), [batch, groups, channels // groups, *space])
    values = standardized(site, grouped, range(2, grouped.rank), epsilon).values
    return rounded(
        site, affine_by_channel(site, moves.reshape(site, values, x.shape), weight, bias), x
    )


def local_response_norm(
    site: Site, x: Node, size: int, alpha: float, beta: float, bias: float
) -> Node:
    """Over `size` neighbouring channels."""
    wide = widened(site, x)
    amounts = [((size - 1) // 2, size // 2) if axis == 1 else (0, 0) for axis in range(x.rank)]
    squares = moves.pad(
        site, each(site, lambda a: a * a, wide), amounts, site.constant(0, wide.dtype)
    )
    sums = site.reduction(
        x.shape, [size], lambda at, k: squares[[at[0], at[1] + k[0], *at[2:]]], arithmetic.add, 0
    )
    result = each(site, lambda a, s: a * call("pow", s * (alpha / size) + bias, -beta), wide, sums)
    return rounded(site, result, x)
