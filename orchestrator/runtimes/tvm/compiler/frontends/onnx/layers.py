"""ONNX's matrix products, normalisations and attention."""

from orchestrator.runtimes.tvm.compiler.frontends.onnx.call import Call, Converter
from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ir.scalars import where
from orchestrator.runtimes.tvm.compiler.ops import arithmetic, moves, normalization, products
from orchestrator.runtimes.tvm.compiler.ops.elementwise import cast, each, rounded
from orchestrator.runtimes.tvm.compiler.ops.site import Site


def _gemm(call: Call) -> Node:
    a, b = (
        moves.swap_last_axes(call.site, x) if call.get(flag) else x
        for x, flag in ((call.tensor(), "transA"), (call.tensor(1), "transB"))
    )
    return products.gemm(call.site, a, b, call.optional(2), call.get("alpha"), call.get("beta"))


def _batch_norm(call: Call) -> Node:
    if call.get("training_mode"):
        raise ValueError("training is not supported")
    x, weight, bias, mean, variance = call.tensors
    return normalization.batch_norm(call.site, x, weight, bias, mean, variance, call.get("epsilon"))


def _instance_norm(call: Call) -> Node:
    site, (x, weight, bias) = call.site, call.tensors
    values = normalization.standardized(site, x, range(2, x.rank), call.get("epsilon")).values
    return rounded(site, normalization.affine_by_channel(site, values, weight, bias), x)


def _group_norm(call: Call) -> Node:
    site, (x, *terms), groups = call.site, call.tensors, call.get("num_groups")
    if call.opset < 21:
        # There it has one weight for each group.
        terms = [
            moves.repeat_each(site, each, 0, x.shape[1] // groups, x.shape[1]) for each in terms
        ]
    return normalization.group_norm(site, x, groups, terms[0], terms[1], call.get("epsilon"))


def _layer_norm(call: Call) -> list[Node]:
    site, x = call.site, call.tensor()
    values, *statistics = normalization.standardized(
        site, x, range(call.axis(x.rank), x.rank), call.get("epsilon")
    )
    result = rounded(site, normalization.affine(site, values, call.tensor(1), call.optional(2)), x)
    return [
        result,
        *(cast(site, each, call.dtype("stash_type") or "float32") for each in statistics),
    ]


def _rms_norm(call: Call) -> Node:
    site, (x, weight) = call.site, call.tensors
    values = normalization.by_root_mean_square(
        site, x, range(call.axis(x.rank), x.rank), call.get("epsilon")
    )
    return cast(site, normalization.affine(site, values, weight, None), weight.dtype)


def _local_response_norm(call: Call) -> Node:
    size, alpha, beta, bias = map(call.get, ("size", "alpha", "beta", "bias"))
    return normalization.local_response_norm(call.site, call.tensor(), size, alpha, beta, bias)


def _skip_layer_norm(call: Call) -> list[Node]:
    site, x = call.site, call.tensor()
    total = normalization.affine(
        site, each(site, arithmetic.add, x, call.tensor(1)), None, call.optional(4)
    )
    values, mean, factor = normalization.standardized(
        site, total, [x.rank - 1], call.get("epsilon", 1e-12)
    )
    result = rounded(site, normalization.affine(site, values, call.tensor(2), call.optional(3)), x)
    return [result, mean, factor, total]


def _by_head(site: Site, x: Node, heads: int) -> Node:
    return moves.transpose(
        site, moves.reshape(site, x, [*x.shape[:2], heads, x.shape[2] // heads]), [0, 2, 1, 3]
    )


def _packed_attention(call: Call) -> Node:
    """com.microsoft's, which also makes the query, the key and the value."""
    site, x, mask, bias = call.site, call.tensor(), call.optional(3), call.optional(5)
    if call.optional(4) or (mask and mask.rank not in (2, 3)):
        raise ValueError("it has a past, or a mask that is not one entry for each key")
    packed = products.gemm(site, x, call.tensor(1), call.optional(2))
    parts = moves.split(site, packed, 2, call.get("qkv_hidden_sizes") or [packed.shape[2] // 3] * 3)
    query, key, value = (_by_head(site, part, call.get("num_heads")) for part in parts)
    hidden = site.constant(call.get("mask_filter_value", -10000), "float32")
    if mask:
        mask = moves.reshape(site, mask, [mask.shape[0], *[1] * (4 - mask.rank), *mask.shape[1:]])
        penalty = each(site, lambda seen, low: where(seen > 0, 0, low), mask, hidden)
        bias = normalization.affine(site, penalty, None, bias)
    is_causal = bool(call.get("unidirectional"))
    mixed = products.attention(site, query, key, value, bias, call.get("scale") or None, is_causal)
    return moves.reshape(site, moves.transpose(site, mixed, [0, 2, 1, 3]), parts[2].shape)


OPERATORS: dict[str, Converter] = {
    "BatchNormalization": _batch_norm,
    "Einsum": lambda call: products.einsum(call.site, call.get("equation"), call.tensors),
    "Gemm": _gemm,
    "GroupNormalization": _group_norm,
    "InstanceNormalization": _instance_norm,
    "LRN": _local_response_norm,
    "LayerNormalization": _layer_norm,
    "MatMul": lambda call: products.matmul(call.site, *call.tensors),
    "RMSNormalization": _rms_norm,
    "com.microsoft.Attention": _packed_attention,
    "com.microsoft.SkipLayerNormalization": _skip_layer_norm,
}
