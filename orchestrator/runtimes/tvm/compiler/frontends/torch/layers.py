"""Core ATen's products, convolutions, normalisations and pools."""

from collections.abc import Sequence
from functools import partial
from math import inf

from orchestrator.runtimes.tvm.compiler.frontends.torch.call import (
    Call,
    Converter,
    Unavailable,
    Value,
)
from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ir.scalars import where
from orchestrator.runtimes.tvm.compiler.ir.shapes import Size
from orchestrator.runtimes.tvm.compiler.ops import moves, normalization, products, windows
from orchestrator.runtimes.tvm.compiler.ops.elementwise import each, rounded
from orchestrator.runtimes.tvm.compiler.ops.windows import Slide

_STATISTICS = [Unavailable("only its first result is supported")] * 2


def _slides(rank: int, *lists: Sequence[Size]) -> list[Slide]:
    """From the window, strides, dilation and padding. A single number is for every axis."""
    per_axis = (list(values) * (rank // len(values)) for values in lists)
    return [
        Slide(taps, stride, gap, pad, pad) for taps, stride, gap, pad in zip(*per_axis, strict=True)
    ]


def _linear(call: Call, x: Node, weight: Node, bias: Node | None) -> Node:
    return products.gemm(
        call.site, x, moves.transpose(call.site, weight, range(weight.rank)[::-1]), bias
    )


def _convolution(call: Call, x: Node, weight: Node, bias: Node | None, *settings: Value) -> Node:
    strides, padding, dilation, is_transposed, extras, groups = settings
    slides = _slides(x.rank - 2, weight.shape[2:], strides, dilation, padding)
    if not is_transposed:
        return windows.convolution(call.site, x, weight, bias, slides, groups)
    pairs = zip(slides, list(extras) * (len(slides) // len(extras)), strict=True)
    cuts = [slide._replace(after=slide.after - extra) for slide, extra in pairs]
    return windows.transposed_convolution(call.site, x, weight, bias, cuts, groups)


def _batch_norm(call: Call, x: Node, weight: Value, bias: Value, *rest: Value) -> Value:
    mean, variance, _momentum, epsilon = rest
    return [
        normalization.batch_norm(call.site, x, weight, bias, mean, variance, epsilon),
        *_STATISTICS,
    ]


def _batch_statistics(call: Call, x: Node, weight: Value, bias: Value, *rest: Value) -> Value:
    values = normalization.standardized(call.site, x, [0, *range(2, x.rank)], rest[-1]).values
    return [
        rounded(call.site, normalization.affine_by_channel(call.site, values, weight, bias), x),
        *_STATISTICS,
    ]


def _layer_norm(call: Call, x: Node, shape: Sequence[int], *rest: Value) -> Value:
    weight, bias, epsilon = rest
    values = normalization.standardized(
        call.site, x, range(x.rank - len(shape), x.rank), epsilon
    ).values
    return [
        rounded(call.site, normalization.affine(call.site, values, weight, bias), x),
        *_STATISTICS,
    ]


def _group_norm(call: Call, x: Node, weight: Value, bias: Value, *rest: Value) -> Value:
    groups, epsilon = rest[-2:]
    return [normalization.group_norm(call.site, x, groups, weight, bias, epsilon), *_STATISTICS]


def _attention(call: Call, query: Node, key: Node, value: Node, *rest: Value) -> Node:
    site, (mask, dropout, is_causal, scale, shares_heads) = call.site, rest
    if dropout:
        raise ValueError("it drops values at random: export the model after eval()")
    if shares_heads:
        heads = query.shape[-3]
        key, value = (
            moves.repeat_each(site, x, x.rank - 3, heads // x.shape[-3], heads)
            for x in (key, value)
        )
    if mask and mask.dtype == "bool":
        mask = each(site, lambda is_seen, low: where(is_seen, 0, low), mask, call.tensor(-inf))
    return products.attention(site, query, key, value, mask, scale, is_causal)


def _batched(call: Call, rank: int, x: Node) -> Node:
    """A single image has no axis for the batch."""
    return moves.reshape(call.site, x, [*[1] * (rank + 2 - x.rank), *x.shape])


def _max_pool(rank: int, call: Call, x: Node, window: Value, strides: Value, *rest: Value) -> Value:
    padding, dilation, rounds_up = rest
    slides = _slides(rank, window, strides or window, dilation, padding)
    return [
        windows.max_pool(call.site, _batched(call, rank, x), slides, rounds_up),
        Unavailable("its indices are not supported"),
    ]


def _average_pool(
    rank: int, call: Call, x: Node, window: Value, strides: Value, *rest: Value
) -> Node:
    padding, rounds_up, counts_padding, divisor = rest
    if divisor is not None:
        raise ValueError("divisor_override is not supported")
    slides = _slides(rank, window, strides or window, [1], padding)
    return windows.average_pool(
        call.site, _batched(call, rank, x), slides, rounds_up, counts_padding
    )


def _adaptive_pool(rank: int, call: Call, x: Node, counts: Sequence[Size]) -> Node:
    return windows.adaptive_average_pool(call.site, _batched(call, rank, x), counts)


OPERATORS: dict[str, Converter] = {
    **dict.fromkeys(
        ("mm.default", "bmm.default", "matmul"), lambda c, a, b: products.matmul(c.site, a, b)
    ),
    "addmm.default": lambda c, bias, a, b, beta, alpha: products.gemm(
        c.site, a, b, bias, alpha, beta
    ),
    "linear": _linear,
    "convolution": _convolution,
    "_native_batch_norm_legit_no_training": _batch_norm,
    "_native_batch_norm_legit.no_stats": _batch_statistics,
    "native_layer_norm": _layer_norm,
    "native_group_norm": _group_norm,
    "scaled_dot_product_attention": _attention,
    **{f"max_pool{rank}d_with_indices": partial(_max_pool, rank) for rank in (2, 3)},
    **{f"avg_pool{rank}d": partial(_average_pool, rank) for rank in (2, 3)},
    **{f"_adaptive_avg_pool{rank}d": partial(_adaptive_pool, rank) for rank in (2, 3)},
}
