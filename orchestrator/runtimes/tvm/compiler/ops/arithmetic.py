"""Arithmetic on elements, for `each`. Where frameworks disagree, a parameter says which rule."""

from collections.abc import Callable
from functools import reduce
from math import inf

import numpy as np
from tvm import tirx

from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ir.scalars import Scalar, call, where
from orchestrator.runtimes.tvm.compiler.ops.elementwise import converted, each
from orchestrator.runtimes.tvm.compiler.ops.site import Site

MATH_FUNCTIONS = "acos acosh asin asinh atan atanh cos cosh erf exp expm1 log log1p sin sinh sqrt"
MATH_FUNCTIONS += " tan tanh"
"""Those of C's library that every framework has under the same name."""


def add(a: Scalar, b: Scalar) -> Scalar:
    return a | b if a.dtype == "bool" else a + b


def multiply(a: Scalar, b: Scalar) -> Scalar:
    return a & b if a.dtype == "bool" else a * b


def maximum(a: Scalar, b: Scalar) -> Scalar:
    """NaN if either is. It is cheapest with a constant first."""
    if not a.is_float:
        return a | b if a.dtype == "bool" else b.at_least(a)
    return where(a.is_nan(), a, b.at_least(a))


def minimum(a: Scalar, b: Scalar) -> Scalar:
    if not a.is_float:
        return a & b if a.dtype == "bool" else b.at_most(a)
    return where(a.is_nan(), a, b.at_most(a))


def sign(x: Scalar, keeps_nan: bool) -> Scalar:
    if x.dtype == "bool":
        return x
    rest = where(x.is_nan(), x, 0) if keeps_nan else x.like(0)
    return where(x > 0, 1, where(x < 0, -1, rest))


def magnitude(x: Scalar) -> Scalar:
    return x if x.dtype == "bool" else abs(x)


def rounding(function: str) -> Callable[[Scalar], Scalar]:
    """`function` is ceil, floor, trunc, or nearbyint, which takes a half to the even neighbour."""
    return lambda x: call(function, x) if x.is_float else x


def reciprocal_root(x: Scalar) -> Scalar:
    return 1 / call("sqrt", x)


def is_infinite(x: Scalar, positive: bool = True, negative: bool = True) -> Scalar:
    ends = [end for end, is_wanted in ((inf, positive), (-inf, negative)) if is_wanted]
    never = converted(x.like(0), "bool")
    return reduce(Scalar.__or__, map(x.equals, ends if x.is_float else ()), never)


def shift(x: Scalar, amount: Scalar, is_left: bool) -> Scalar:
    """All bits leave at an amount that is negative or too large."""
    last = np.iinfo(x.dtype).bits - 1
    beyond = x.like(0) if is_left or x.dtype.startswith("u") else x.combined(tirx.RShift, last)
    shifted = x.combined(tirx.LShift if is_left else tirx.RShift, amount & last)
    return where((amount >= 0) & (amount <= last), shifted, beyond)


def whole_power(x: Scalar, exponent: int) -> Scalar:
    """`exponent` is at least 1."""
    return reduce(Scalar.__mul__, [x] * exponent)


def power(x: Scalar, exponent: Scalar) -> Scalar:
    """In the type of `x`. Whole numbers go through float64."""
    wide = x.dtype if x.dtype == exponent.dtype and x.is_float else "float64"
    return converted(call("pow", x.cast(wide), exponent.cast(wide)), x.dtype)


def _harmless(divisor: Scalar) -> Scalar:
    """x86 traps when the lowest number is divided by -1, which can be done without dividing."""
    return divisor if divisor.dtype.startswith("u") else where(divisor.equals(-1), 1, divisor)


def quotient(a: Scalar, b: Scalar) -> Scalar:
    """That of whole numbers is rounded toward zero."""
    if a.is_float or a.dtype.startswith("u"):
        return a / b
    return where(b.equals(-1), -a, a / _harmless(b))


def truncated_quotient(a: Scalar, b: Scalar) -> Scalar:
    return rounding("trunc")(quotient(a, b))


def truncated_remainder(a: Scalar, b: Scalar) -> Scalar:
    """With the sign of `a`."""
    return call("fmod", a, b) if a.is_float else a.combined(tirx.Mod, _harmless(b))


def _is_opposite(rest: Scalar, divisor: Scalar) -> Scalar:
    return ((rest < 0) & (divisor > 0)) | ((rest > 0) & (divisor < 0))


def floored_remainder(a: Scalar, b: Scalar) -> Scalar:
    """With the sign of `b`."""
    return truncated_remainder(a, b).named(lambda r: where(_is_opposite(r, b), r + b, r))


def floored_quotient(a: Scalar, b: Scalar) -> Scalar:
    """Python's `//`, which goes with the remainder: `1 // 0.1` is 9, though `1 / 0.1` is 10."""

    def from_remainder(rest: Scalar) -> Scalar:
        whole = (a - rest) / b if a.is_float else quotient(a, b)
        whole = where(_is_opposite(rest, b), whole - 1, whole)
        if not a.is_float:
            return whole
        nearest = whole.named(
            lambda w: where(w - call("floor", w) > 0.5, call("ceil", w), call("floor", w))
        )
        return where(b.equals(0), a / b, nearest)

    return truncated_remainder(a, b).named(from_remainder)


def divide(site: Site, function: Callable[[Scalar, Scalar], Scalar], a: Node, b: Node) -> Node:
    """`function` is one of the quotients and remainders."""
    if "float" not in b.dtype:
        site.require_all(each(site, lambda n: n.differs(0), b), "it divides a whole number by zero")
    return each(site, function, a, b)
