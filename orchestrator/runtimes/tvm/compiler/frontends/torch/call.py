"""One node of an exported program, as its converter sees it, and PyTorch's symbolic sizes."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from math import prod
from typing import Any, NamedTuple, TypeAlias

import torch
from tvm import tirx

from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ir.scalars import Scalar
from orchestrator.runtimes.tvm.compiler.ir.shapes import (
    Expr,
    Size,
    choose,
    dtype_of,
    equal,
    index,
    same_count,
    simplified,
)
from orchestrator.runtimes.tvm.compiler.ops import moves
from orchestrator.runtimes.tvm.compiler.ops.elementwise import cast, converted
from orchestrator.runtimes.tvm.compiler.ops.site import Site

Value: TypeAlias = Any
"""A Node, a number, an expression of sizes, None, or a list of those."""
Converter: TypeAlias = Callable[..., Value]
"""Takes a Call, and then each argument of the operator's schema. Raises ValueError to refuse."""

DTYPES = {"bool", "float16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8"}
SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)


class Unavailable(NamedTuple):
    """Stands for one of an operator's results. It is an error only if the model uses it."""

    reason: str


def _real(value: Expr) -> Expr:
    return tirx.Cast("float64", value)


def _chain(combine: Callable[[Expr, Expr], Expr]) -> Callable[..., Expr]:
    def combined(*terms: Expr) -> Expr:
        is_real = any(dtype_of(term) == "float64" for term in terms)
        return reduce(combine, map(_real, terms) if is_real else terms)

    return combined


def dividing(divide: Callable[[Expr, Expr], Expr]) -> Callable[[Expr, Expr], Expr]:
    """Sizes are worked out before any check, and a division by 0 would end the process."""
    return lambda a, b: divide(a, index(choose(equal(b, 0), 1, b)))


_SYMPY: dict[str, Callable[..., Expr]] = {
    "Add": _chain(operator.add),
    "Mul": _chain(operator.mul),
    "Max": _chain(tirx.max),
    "Min": _chain(tirx.min),
    **dict.fromkeys(("FloorDiv", "CleanDiv"), dividing(tirx.floordiv)),
    **dict.fromkeys(("Mod", "PythonMod"), dividing(tirx.floormod)),
    **dict.fromkeys(("Pow", "PowByNatural"), lambda a, n: prod([a] * (int(n) - 1), start=a)),
    **dict.fromkeys(("IntTrueDiv", "FloatTrueDiv"), lambda a, b: _real(a) / _real(b)),
    "ToFloat": _real,
    "FloatPow": lambda a, b: tirx.power(_real(a), _real(b)),
    "OpaqueUnaryFn_sqrt": lambda a: tirx.sqrt(_real(a)),
    "TruncToInt": index,
    "FloorToInt": lambda a: index(tirx.floor(a)),
    "CeilToInt": lambda a: index(tirx.ceil(a)),
    "Equality": _chain(tirx.EQ),
    "Unequality": _chain(tirx.NE),
    "LessThan": _chain(tirx.LE),
    "StrictLessThan": _chain(tirx.LT),
    "GreaterThan": _chain(tirx.GE),
    "StrictGreaterThan": _chain(tirx.GT),
    "And": tirx.all,
    "Or": tirx.any,
    "Not": tirx.Not,
    "BooleanTrue": lambda: tirx.const(True, "bool"),
}


def from_sympy(formula: Any, symbols: Mapping[Any, Size]) -> Expr:
    if formula in symbols:
        return index(symbols[formula])
    if formula.is_Symbol:
        raise ValueError("a size or a number depends on the values in a tensor")
    if formula.is_Number:
        return index(int(formula)) if formula.is_Integer else tirx.const(float(formula), "float64")
    kind = type(formula).__name__
    if kind not in _SYMPY or (kind == "Pow" and not formula.exp.is_positive):
        raise ValueError(f"the size {formula} cannot be worked out")
    return _SYMPY[kind](*(from_sympy(term, symbols) for term in formula.args))


def number_of(value: Any, symbols: Mapping[Any, Size]) -> Size:
    return (
        simplified(from_sympy(value.node.expr, symbols)) if isinstance(value, SYMBOLIC) else value
    )


def dtype_name(dtype: torch.dtype) -> str:
    if (name := str(dtype).removeprefix("torch.")) not in DTYPES:
        raise ValueError(f"{name} is not supported")
    return name


@dataclass(frozen=True)
class Call:
    site: Site
    node: torch.fx.Node
    symbols: Mapping[Any, Size]

    def example(self, position: int = 0) -> torch.Tensor:
        """A result, as torch.export describes it."""
        results = self.node.meta["val"]
        return results[position] if isinstance(results, list | tuple) else results

    def shape_of(self, position: int) -> list[Size]:
        return [number_of(size, self.symbols) for size in self.example(position).shape]

    @property
    def shape(self) -> list[Size]:
        """Of the first result."""
        return self.shape_of(0)

    @property
    def dtype(self) -> str:
        return dtype_name(self.example().dtype)

    def tensor(self, value: Value, dtype: str | None = None) -> Node:
        """In `dtype`, by default that of the result, which PyTorch has promoted already."""
        dtype = dtype or self.dtype
        if isinstance(value, Node):
            return cast(self.site, value, dtype)
        if isinstance(value, int | float):
            return self.site.constant(value, dtype)
        return self.site.formula((), lambda _: converted(Scalar(value), dtype))

    def factor(self, value: Value) -> Node:
        """The same, but a single number that scales float16 is not rounded to it first."""
        is_single = not isinstance(value, Node) or same_count(value.shape, ())
        return self.tensor(value, "float32" if is_single and self.dtype == "float16" else None)

    def with_an_axis(self, x: Node, axis: int) -> tuple[Node, int]:
        """Counted from the start. PyTorch lets a single number have the axis 0."""
        return (x, axis % x.rank) if x.rank else (moves.reshape(self.site, x, [1]), 0)
