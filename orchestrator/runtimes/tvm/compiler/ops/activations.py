"""Activation functions on elements, for `each`. NaN stays NaN unless a comparison decides."""

from math import pi, sqrt

from orchestrator.runtimes.tvm.compiler.ir.scalars import Operand, Scalar, call, where


def relu(x: Scalar) -> Scalar:
    return x.at_least(0)


def leaky_relu(x: Scalar, slope: Operand) -> Scalar:
    return where(x < 0, x * slope, x)


def thresholded_relu(x: Scalar, threshold: float) -> Scalar:
    return where(x > threshold, x, 0)


def shrink(x: Scalar, threshold: float, bias: float) -> Scalar:
    return where(x < -threshold, x + bias, where(x > threshold, x - bias, 0))


def elu(x: Scalar, alpha: float) -> Scalar:
    # The exponential alone would lose the digits of a small number.
    small = x * (1 + x * (0.5 + x * (1 / 6 + x * (1 / 24))))
    below = where(x > (-0.03 if x.dtype == "float32" else -1e-3), small, call("exp", x) - 1)
    return where(x > 0, x, below * alpha)


def sigmoid(x: Scalar) -> Scalar:
    return 1 / (1 + call("exp", -x))


def hard_sigmoid(x: Scalar, slope: float, offset: float) -> Scalar:
    return (x * slope + offset).at_least(0).at_most(1)


def hard_swish(x: Scalar) -> Scalar:
    return x * hard_sigmoid(x, 1 / 6, 0.5)


def softplus(x: Scalar) -> Scalar:
    return relu(x) + call("log1p", call("exp", -abs(x)))


def softsign(x: Scalar) -> Scalar:
    return x / (1 + abs(x))


def mish(x: Scalar) -> Scalar:
    return x * call("tanh", softplus(x))


def gelu(x: Scalar) -> Scalar:
    return x * (call("erf", x * sqrt(0.5)) * 0.5 + 0.5)


def gelu_by_tanh(x: Scalar) -> Scalar:
    """Half of `1 + tanh(u)` is `sigmoid(2u)`, which loses no digits far below zero."""
    scale = sqrt(8 / pi)
    return x * sigmoid(x * (x * x * (scale * 0.044715) + scale))
