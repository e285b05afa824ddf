"""exp, erf and tanh in float32 as arithmetic, since a call to libm takes one lane at a time.

The coefficients are least-squares fits. Each result is within 4e-7 of the true one, relatively.
"""

from collections.abc import Callable, Sequence
from math import inf

from tvm import tirx

from orchestrator.runtimes.tvm.compiler.ir.shapes import Expr, dtype_of, function_name

_EXP = (1.0, 1.0, 0.49999988, 0.16666518, 0.041669536, 0.008368927, 0.0013751389)
_ERF_NEAR = (0.12837909, -0.37611967, 0.11274064, -0.02636952, 0.0041670105)
_ERF_FAR = (
    -1.1285609,
    -0.63552624,
    -0.10558548,
    0.023174347,
    -0.0033522735,
    2.485004e-4,
    -3.5255944e-6,
)
_TANH = (
    (1.0, 0.13381027, 0.0034955896, 2.0609104e-05, 1.335469e-08),
    (1.0, 0.46714342, 0.025876988, 0.0003285637, 7.776571e-07),
)
# Adding this rounds to a whole number, which then stands in the lowest bits.
_ROUNDER = 1.5 * 2**23
_LN2_HIGH, _LN2_LOW = 0.693359375, -2.1219444e-4


def _number(value: float) -> Expr:
    return tirx.FloatImm("float32", value)


def _let(value: Expr, body: Callable[[Expr], Expr]) -> Expr:
    variable = tirx.Var("x", dtype_of(value))
    return tirx.Let(variable, value, body(variable))


def _polynomial(x: Expr, coefficients: Sequence[float]) -> Expr:
    total = _number(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = total * x + _number(coefficient)
    return total


def _clamp(x: Expr, low: float, high: float) -> Expr:
    """TVM's min and max give their second operand if either is NaN."""
    return tirx.Min(_number(high), tirx.Max(_number(low), x))


def _plain_exp(x: Expr) -> Expr:
    def scaled(shifted: Expr) -> Expr:
        whole = shifted - _number(_ROUNDER)
        rest = whole * _number(-_LN2_LOW) + (whole * _number(-_LN2_HIGH) + x)
        # Half the power of two, since 2**128 is no float32.
        half = tirx.reinterpret("float32", (tirx.reinterpret("int32", shifted) + 126) << 23)
        return _let(rest, lambda r: _polynomial(r, [2 * each for each in _EXP])) * half

    return _let(x * _number(1.442695041) + _number(_ROUNDER), scaled)


def _exp(x: Expr) -> Expr:
    """Results below 2e-38 are 0."""
    return tirx.Select(x < -86.9, _number(0), tirx.Select(x > 88.8, _number(inf), _plain_exp(x)))


def _erf(x: Expr) -> Expr:
    """Far out it is 1 less a small term, so that GELU's `1 + erf` keeps what digits it can."""

    def far(size: Expr) -> Expr:
        value = _number(1) - _let(size * _polynomial(size, _ERF_FAR), _plain_exp)
        return _let(value, lambda y: tirx.Select(x < 0, _number(0) - y, y))

    near = _let(x * x, lambda square: x * _polynomial(square, _ERF_NEAR) + x)
    return _let(
        tirx.Min(_number(4), tirx.abs(x)), lambda size: tirx.Select(size > 0.75, far(size), near)
    )


def _tanh(x: Expr) -> Expr:
    above, below = _TANH

    def ratio(near: Expr) -> Expr:
        return _let(near * near, lambda s: near * _polynomial(s, above) / _polynomial(s, below))

    return _clamp(_let(_clamp(x, -9, 9), ratio), -1, 1)


_FUNCTIONS: dict[str | None, Callable[[Expr], Expr]] = {"exp": _exp, "erf": _erf, "tanh": _tanh}


def _apart(call: Expr, done: Sequence[Expr] = ()) -> Expr:
    """A call to libm in a statement of its own, so that all around it stays on vectors."""
    name, *arguments = call.args
    if len(done) < len(arguments):
        return _let(arguments[len(done)], lambda argument: _apart(call, [*done, argument]))
    return _let(tirx.call_pure_extern(dtype_of(call), name.value, *done), lambda result: result)


def approximate(call: Expr) -> Expr:
    """Any other call keeps its meaning."""
    name = function_name(call)
    if name in _FUNCTIONS:
        return _let(call.args[0], _FUNCTIONS[name])
    return _apart(call) if name == "call_pure_extern" else call
