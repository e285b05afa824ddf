"""Core ATen's operators on single elements."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from orchestrator.runtimes.tvm.compiler.frontends.torch.call import (
    Call,
    Converter,
    Value,
    dtype_name,
)
from orchestrator.runtimes.tvm.compiler.ir import scalars
from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ir.scalars import Scalar
from orchestrator.runtimes.tvm.compiler.ops import activations, arithmetic
from orchestrator.runtimes.tvm.compiler.ops.elementwise import each


def _promoted(function: Callable[..., Scalar], dtype: str | None = None) -> Converter:
    """Its operands are first brought to `dtype`, by default that of the result."""
    return lambda call, *operands: each(
        call.site, function, *(call.tensor(x, dtype) for x in operands)
    )


def _as_given(function: Callable[..., Scalar]) -> Converter:
    return lambda call, x: each(call.site, function, x)


def _comparison(function: Callable[[Scalar, Scalar], Scalar]) -> Converter:
    def convert(call: Call, *operands: Value) -> Value:
        examples = [getattr(each, "meta", {"val": each})["val"] for each in call.node.args]
        plain = [{torch.SymInt: 1, torch.SymFloat: 1.0}.get(type(each), each) for each in examples]
        return _promoted(function, dtype_name(torch.result_type(*plain)))(call, *operands)

    return convert


def _scaled(function: Callable[[Scalar, Scalar], Scalar]) -> Converter:
    def convert(call: Call, x: Value, y: Value, alpha: Value) -> Value:
        if isinstance(alpha, int | float) and alpha == 1:
            return _promoted(function)(call, x, y)
        return _promoted(lambda a, b, factor: function(a, arithmetic.multiply(b, factor)))(
            call, x, y, alpha
        )

    return convert


def _multiply(call: Call, x: Value, y: Value) -> Node:
    return call.tensor(each(call.site, arithmetic.multiply, call.tensor(x), call.factor(y)))


_QUOTIENTS = {
    None: arithmetic.quotient,
    "floor": arithmetic.floored_quotient,
    "trunc": arithmetic.truncated_quotient,
}


def _divide(call: Call, x: Value, y: Value, rounding: str | None = None) -> Node:
    return arithmetic.divide(call.site, _QUOTIENTS[rounding], call.tensor(x), call.factor(y))


def _remainder(function: Callable[[Scalar, Scalar], Scalar]) -> Converter:
    return lambda call, x, y: arithmetic.divide(call.site, function, call.tensor(x), call.tensor(y))


_BY_EXPONENT: dict[float, Callable[[Scalar], Scalar]] = {
    0.5: partial(scalars.call, "sqrt"),
    -0.5: arithmetic.reciprocal_root,
    -1: lambda x: 1 / x,
    -2: lambda x: 1 / (x * x),
}


def _power(call: Call, x: Value, exponent: Value) -> Value:
    is_number = isinstance(exponent, int | float)
    if is_number and exponent in range(1, 9):
        return _promoted(lambda a: arithmetic.whole_power(a, int(exponent)))(call, x)
    if "float" not in call.dtype:
        raise ValueError("a whole number's power must be a constant from 1 to 8")
    # These differ from pow at -0 and -inf, and PyTorch has no such shortcuts for float16.
    if is_number and exponent in _BY_EXPONENT and call.dtype != "float16":
        return _promoted(_BY_EXPONENT[exponent])(call, x)
    return _promoted(arithmetic.power)(call, x, exponent)


def _clamp(call: Call, x: Node, low: Value, high: Value) -> Node:
    x = call.tensor(x)
    for bound, function in ((low, arithmetic.maximum), (high, arithmetic.minimum)):
        x = x if bound is None else each(call.site, function, call.tensor(bound), x)
    return x


def _round(call: Call, x: Node, decimals: int = 0) -> Node:
    def to_decimals(value: Scalar) -> Scalar:
        if decimals < 0:
            return nearest(value / 10.0**-decimals) * 10.0**-decimals
        return nearest(value * 10.0**decimals) / 10.0**decimals

    nearest = arithmetic.rounding("nearbyint")
    return each(call.site, to_decimals if decimals else nearest, x)


def _gelu(call: Call, x: Node, form: str) -> Node:
    return each(call.site, activations.gelu_by_tanh if form == "tanh" else activations.gelu, x)


_COMPARISONS: dict[str, Any] = {name: getattr(operator, name) for name in ("lt", "le", "gt", "ge")}
_COMPARISONS |= {"eq": Scalar.equals, "ne": Scalar.differs}
_BITS: dict[str, Any] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": operator.invert,
}
_FUNCTIONS: dict[str, Callable[..., Scalar]] = {
    **{
        name: partial(scalars.call, name)
        for name in f"{arithmetic.MATH_FUNCTIONS} atan2 log2 log10".split()
    },
    **{name: arithmetic.rounding(name) for name in ("ceil", "floor", "trunc")},
    **{f"bitwise_{name}": function for name, function in _BITS.items()},
    "abs": arithmetic.magnitude,
    "maximum": arithmetic.maximum,
    "minimum": arithmetic.minimum,
    "neg": operator.neg,
    "reciprocal": _BY_EXPONENT[-1],
    "relu": activations.relu,
    "rsqrt": arithmetic.reciprocal_root,
    "sigmoid": activations.sigmoid,
    "sign": partial(arithmetic.sign, keeps_nan=False),
}

OPERATORS: dict[str, Converter] = {
    **{name: _promoted(function) for name, function in _FUNCTIONS.items()},
    **{name: _comparison(function) for name, function in _COMPARISONS.items()},
    **{f"logical_{name}": _promoted(function, "bool") for name, function in _BITS.items()},
    "add": _scaled(arithmetic.add),
    "sub": _scaled(operator.sub),
    "mul": _multiply,
    "div": _divide,
    "fmod": _remainder(arithmetic.truncated_remainder),
    "remainder": _remainder(arithmetic.floored_remainder),
    "pow": _power,
    **dict.fromkeys(("round.default", "round.decimals"), _round),
    "isnan": _as_given(Scalar.is_nan),
    "isinf": _as_given(arithmetic.is_infinite),
    "where.self": lambda c, truth, x, y: each(
        c.site, scalars.where, c.tensor(truth, "bool"), c.tensor(x), c.tensor(y)
    ),
    "clamp": _clamp,
    "hardtanh": _clamp,
    "gelu": _gelu,
}
