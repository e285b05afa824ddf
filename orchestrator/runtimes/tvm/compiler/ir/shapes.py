"""Arithmetic on sizes, each a number or an expression of those known only at run time."""

from collections.abc import Iterable, Mapping, Sequence
from math import gcd, prod
from typing import Any, TypeAlias

import tvm
import tvm_ffi
from tvm import tirx

Expr: TypeAlias = Any
"""TVM's expressions carry no static types."""
Size: TypeAlias = Any
"""An int, or an int64 Expr."""

_LARGEST = 2**40


def index(value: Size) -> Expr:
    if isinstance(value, int | tirx.IntImm):
        return tirx.IntImm("int64", int(value))
    return value if dtype_of(value) == "int64" else tirx.Cast("int64", value)


def dtype_of(value: Expr) -> str:
    return str(value.ty.dtype)


def variables_in(value: Size) -> list[Expr]:
    if isinstance(value, int | tirx.IntImm):
        return []
    return list(filter(tvm.ir.is_prim_var, tirx.analysis.undefined_vars(value)))


def function_name(value: Expr) -> str | None:
    """Of a call to one of TVM's own, such as exp."""
    is_builtin = isinstance(value, tvm.ir.Call) and isinstance(value.op, tvm.ir.Op)
    return str(value.op.name).rpartition(".")[2] if is_builtin else None


def holds(value: Expr, *kinds: type) -> bool:
    return tvm_ffi.structural_walk(value, (kinds, lambda _: tvm_ffi.VisitInterrupt())) is not None


def substitute(value: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    return tvm_ffi.structural_map(value, (tvm.ir.Var, lambda var: replacements.get(var, var)))


def know_sizes(analyzer: tvm.sym.Analyzer, sizes: Iterable[Expr]) -> None:
    for variable in sizes:
        analyzer.update(variable, tvm.sym.ConstIntBound(0, _LARGEST), override=True)


def simplified(value: Size) -> Size:
    """An int where possible. A condition becomes 0 or 1. Not for an element of a float tensor."""
    if not isinstance(value, int | tirx.IntImm):
        know_sizes(analyzer := tvm.sym.Analyzer(), variables_in(value))
        value = analyzer.simplify(value)
    return int(value) if isinstance(value, int | tirx.IntImm) else value


def is_number(size: Size, number: int) -> bool:
    return isinstance(size, int) and size == number


def is_static(sizes: Iterable[Size]) -> bool:
    return all(isinstance(size, int) for size in sizes)


def is_certain(condition: Expr) -> bool:
    return is_number(simplified(condition), 1)


def are_equal(first: Size, second: Size) -> bool:
    if is_static((first, second)):
        return bool(first == second)
    return first is second or is_number(simplified(first - second), 0)


def same_shape(first: Sequence[Size], second: Sequence[Size]) -> bool:
    return len(first) == len(second) and all(map(are_equal, first, second))


def smaller(first: Size, second: Size) -> Size:
    return (
        min(first, second) if is_static((first, second)) else tirx.min(*map(index, (first, second)))
    )


def larger(first: Size, second: Size) -> Size:
    return (
        max(first, second) if is_static((first, second)) else tirx.max(*map(index, (first, second)))
    )


def choose(condition: Expr, yes: Size, no: Size) -> Size:
    if isinstance(condition := simplified(condition), int):
        return yes if condition else no
    return tirx.Select(condition, index(yes), index(no))


def equal(first: Size, second: Size) -> Expr:
    """The condition that they are."""
    return tirx.EQ(index(first), index(second))


def ceil_div(size: Size, divisor: Size) -> Size:
    return (size + (divisor - 1)) // divisor


def _factors(sizes: Iterable[Size]) -> tuple[int, list[Expr]]:
    number, others, waiting = 1, [], list(sizes)
    while waiting:
        size = waiting.pop()
        if isinstance(size, tirx.Mul):
            waiting += [size.a, size.b]
        elif isinstance(size, int | tirx.IntImm):
            number *= int(size)
        else:
            others.append(size)
    return number, others


def quotient(sizes: Iterable[Size], divisors: Iterable[Size]) -> Size:
    """Of two products, rounded down. TVM's simplifier does not cancel symbolic factors."""
    (number, above), (divisor, candidates), below = _factors(sizes), _factors(divisors), []
    for factor in candidates:
        match = next((i for i, other in enumerate(above) if are_equal(factor, other)), None)
        if match is None:
            below.append(factor)
        else:
            del above[match]
    common = gcd(number, divisor) or 1
    # An open size may be 0, and sizes are worked out before any check.
    below = [larger(factor, 1) for factor in below]
    return simplified(prod(above, start=number // common) // prod(below, start=divisor // common))


def same_count(first: Sequence[Size], second: Sequence[Size]) -> bool:
    """Whether two shapes certainly hold as many elements."""
    if is_static((*first, *second)):
        return bool(prod(first) == prod(second))
    if any(is_number(size, 0) for size in (*first, *second)):
        return False
    return is_number(quotient(first, second), 1) and is_number(quotient(second, first), 1)


def flatten(indices: Sequence[Size], shape: Sequence[Size]) -> Size:
    flat: Size = 0
    for position, size in zip(indices, shape, strict=True):
        flat = flat * size + position
    return flat


def broadcast_places(at: Sequence[Expr], shape: Sequence[Size]) -> list[Expr]:
    """In a tensor of `shape`, for the element `at` of one that it is broadcast to."""
    own = at[len(at) - len(shape) :]
    return [index(0) if is_number(size, 1) else i for i, size in zip(own, shape, strict=True)]


def unflatten(flat: Size, shape: Sequence[Size]) -> list[Size]:
    indices: list[Size] = [0] * len(shape)
    axes = [axis for axis, size in enumerate(shape) if not is_number(size, 1)]
    for axis in reversed(axes[1:]):
        flat, indices[axis] = flat // shape[axis], flat % shape[axis]
    if axes:
        indices[axes[0]] = flat
    return indices
