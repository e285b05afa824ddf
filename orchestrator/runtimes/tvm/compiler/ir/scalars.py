"""Arithmetic on one element, by IEEE 754's rules.

TVM's own operators and its simplifier take `x * 0` for 0, `x == x` for true and `x / 3` for
`x * 0.333`. So elements are put together here, node by node, and never simplified.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import tvm
import tvm_ffi
from tvm import tirx

from orchestrator.runtimes.tvm.compiler.ir.shapes import Expr, dtype_of, substitute

Operand: TypeAlias = "Scalar | float"
"""A Python number takes the type of the other operand."""

# What LLVM has on whole vectors. TVM has formulas for the rest, which lose digits or overflow.
_INTRINSICS = {"ceil", "cos", "fabs", "floor", "log", "nearbyint", "pow", "sin", "sqrt", "trunc"}
_APPROXIMATED = {"erf", "exp", "tanh"}


def literal(value: float, dtype: str) -> Expr:
    """A float is rounded, and a whole number wraps around."""
    if "float" in dtype:
        with np.errstate(over="ignore"):
            return tirx.FloatImm(dtype, float(np.array(value, "float64").astype(dtype)))
    if dtype == "bool":
        return tirx.IntImm(dtype, int(bool(value)))
    number = np.array(int(value) % 2**64, "uint64")
    if dtype == "uint64" and number >= 2**63:
        return tirx.Cast(dtype, tirx.IntImm("int64", int(number.astype("int64"))))
    return tirx.IntImm(dtype, int(number.astype(dtype)))


class Scalar:
    def __init__(self, expr: Expr) -> None:
        self.expr, self.dtype = expr, dtype_of(expr)

    def __bool__(self) -> bool:
        raise TypeError("an element has no value until the model runs")

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    def like(self, value: Operand) -> "Scalar":
        return value if isinstance(value, Scalar) else Scalar(literal(value, self.dtype))

    def cast(self, dtype: str) -> "Scalar":
        """As C does. A float must fit a whole type."""
        return self if dtype == self.dtype else Scalar(tirx.Cast(dtype, self.expr))

    def named(self, use: Callable[["Scalar"], "Scalar"]) -> "Scalar":
        """`use(self)`. It is worked out once, or fusing would repeat all that it came from."""
        name = tirx.Var("x", self.dtype)
        body, uses = use(Scalar(name)).expr, list[Expr]()
        tvm_ffi.structural_walk(body, (tvm.ir.Var, uses.append))
        if sum(map(name.same_as, uses)) > 1:
            return Scalar(tirx.Let(name, self.expr, body))
        return Scalar(substitute(body, {name: self.expr}))

    def bits_as(self, dtype: str) -> "Scalar":
        return Scalar(tirx.reinterpret(dtype, self.expr))

    def combined(self, node: Callable[[Expr, Expr], Expr], other: Operand) -> "Scalar":
        return Scalar(node(self.expr, self.like(other).expr))

    def _wrapping(self, node: Callable[[Expr, Expr], Expr], other: Operand) -> "Scalar":
        # TVM promises LLVM that these types never wrap, and `0 - x` would become 0.
        if self.dtype not in ("uint32", "uint64"):
            return self.combined(node, other)
        signed = self.dtype.removeprefix("u")
        return self.cast(signed).combined(node, self.like(other).cast(signed)).cast(self.dtype)

    def _compared(self, node: Callable[[Expr, Expr], Expr], other: Operand) -> "Scalar":
        dtype = "uint8" if self.dtype == "bool" else self.dtype
        return self.cast(dtype).combined(node, self.like(other).cast(dtype))

    def __add__(self, other: Operand) -> "Scalar":
        return self._wrapping(tirx.Add, other)

    def __sub__(self, other: Operand) -> "Scalar":
        return self._wrapping(tirx.Sub, other)

    def __mul__(self, other: Operand) -> "Scalar":
        return self._wrapping(tirx.Mul, other)

    def __truediv__(self, other: Operand) -> "Scalar":
        """Whole numbers are rounded toward zero."""
        return self.combined(tirx.Div, other)

    def __radd__(self, other: float) -> "Scalar":
        return self.like(other) + self

    def __rsub__(self, other: float) -> "Scalar":
        return self.like(other) - self

    def __rmul__(self, other: float) -> "Scalar":
        return self.like(other) * self

    def __rtruediv__(self, other: float) -> "Scalar":
        return self.like(other) / self

    def __neg__(self) -> "Scalar":
        return self * -1 if self.is_float else 0 - self

    def __abs__(self) -> "Scalar":
        return call("fabs", self) if self.is_float else where(self < 0, -self, self)

    def __lt__(self, other: Operand) -> "Scalar":
        return self._compared(tirx.LT, other)

    def __le__(self, other: Operand) -> "Scalar":
        return self._compared(tirx.LE, other)

    def __gt__(self, other: Operand) -> "Scalar":
        return self._compared(tirx.GT, other)

    def __ge__(self, other: Operand) -> "Scalar":
        return self._compared(tirx.GE, other)

    def equals(self, other: Operand) -> "Scalar":
        return self._compared(tirx.EQ, other)

    def differs(self, other: Operand) -> "Scalar":
        """TVM's own is false for NaN."""
        return ~self.equals(other)

    def is_nan(self) -> "Scalar":
        return self.differs(self) if self.is_float else Scalar(literal(False, "bool"))

    def __and__(self, other: Operand) -> "Scalar":
        return self.combined(tirx.And if self.dtype == "bool" else tirx.BitwiseAnd, other)

    def __or__(self, other: Operand) -> "Scalar":
        return self.combined(tirx.Or if self.dtype == "bool" else tirx.BitwiseOr, other)

    def __xor__(self, other: Operand) -> "Scalar":
        is_bool = self.dtype == "bool"
        return self.differs(other) if is_bool else self.combined(tirx.BitwiseXor, other)

    def __invert__(self) -> "Scalar":
        return Scalar(tirx.Not(self.expr) if self.dtype == "bool" else tirx.BitwiseNot(self.expr))

    def at_least(self, bound: Operand) -> "Scalar":
        """Itself if either is NaN."""
        return self.like(bound).combined(tirx.Max, self)

    def at_most(self, bound: Operand) -> "Scalar":
        """Itself if either is NaN."""
        return self.like(bound).combined(tirx.Min, self)


def where(condition: Scalar, yes: Operand, no: Operand) -> Scalar:
    """Both sides are worked out."""
    typed = yes if isinstance(yes, Scalar) else no
    assert isinstance(typed, Scalar)
    return Scalar(tirx.Select(condition.expr, typed.like(yes).expr, typed.like(no).expr))


def call(name: str, first: Scalar, *others: Operand) -> Scalar:
    """A function of C's math library, by its name for doubles."""
    dtype, arguments = first.dtype, [first.like(each).expr for each in (first, *others)]
    if dtype not in ("float32", "float64"):
        raise ValueError(f"{name} of {dtype} is not supported")
    if name in _INTRINSICS or (name in _APPROXIMATED and dtype == "float32"):
        family = "prim" if name == "ceil" else "tirx"
        return Scalar(tirx.call_intrin(dtype, f"{family}.{name}", *arguments))
    return Scalar(tirx.call_pure_extern(dtype, name + "f" * (dtype == "float32"), *arguments))
