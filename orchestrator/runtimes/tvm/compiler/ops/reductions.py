"""Reductions over axes, which stay with size 1, and running totals along one."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from math import inf, prod

import numpy as np
from tvm import tirx

from orchestrator.runtimes.tvm.compiler.ir.builder import Kernel
from orchestrator.runtimes.tvm.compiler.ir.graph import Given, Node
from orchestrator.runtimes.tvm.compiler.ir.scalars import Scalar, call, literal, where
from orchestrator.runtimes.tvm.compiler.ir.shapes import Size, flatten, index, larger
from orchestrator.runtimes.tvm.compiler.ops import arithmetic
from orchestrator.runtimes.tvm.compiler.ops.elementwise import (
    as_float,
    cast,
    each,
    rounded,
    widened,
)
from orchestrator.runtimes.tvm.compiler.ops.guards import add_routine
from orchestrator.runtimes.tvm.compiler.ops.site import At, Combine, Site, replaced
from orchestrator.runtimes.tvm.compiler.passes.fold import constant_value

Axes = Sequence[int]
"""Counted from the start, and in rising order."""


class NaN(Enum):
    """When a NaN is the largest and the smallest of its row."""

    ALWAYS = auto()
    IF_FIRST = auto()


def fold_axes(
    site: Site,
    x: Node,
    axes: Axes,
    combine: Combine,
    identity: float,
    term: Callable[[Scalar, At, Size], Scalar] = lambda value, *_: value,
) -> Node:
    """`term` takes an element, the result's indices, and the element's place in its row."""
    extents = [x.shape[axis] for axis in axes]

    def element(at: At, steps: At) -> Scalar:
        places = dict(zip(axes, steps, strict=True))
        value = Scalar(x[[places.get(axis, i) for axis, i in enumerate(at)]])
        return value.named(lambda value: term(value, at, flatten(steps, extents)))

    shape = [1 if axis in axes else size for axis, size in enumerate(x.shape)]
    return site.reduction(shape, extents, element, combine, identity)


def count(site: Site, x: Node, axes: Axes, dtype: str, at_least: int = 0) -> Node:
    terms = larger(prod(x.shape[axis] for axis in axes), at_least)
    return site.formula((), lambda _: tirx.Cast(dtype, index(terms)))


def total(site: Site, x: Node, axes: Axes) -> Node:
    return rounded(site, fold_axes(site, widened(site, x), axes, arithmetic.add, 0), x)


def product(site: Site, x: Node, axes: Axes) -> Node:
    return rounded(site, fold_axes(site, widened(site, x), axes, arithmetic.multiply, 1), x)


def mean(site: Site, x: Node, axes: Axes, of_nothing_is_zero: bool = False) -> Node:
    wide = as_float(site, x)
    terms = count(site, x, axes, wide.dtype, at_least=int(of_nothing_is_zero))
    result = each(site, Scalar.__truediv__, total(site, wide, axes), terms)
    return rounded(site, result, x) if "float" in x.dtype else cast(site, result, x.dtype)


def saturating(reduce: Callable[[Site, Node, Axes], Node], site: Site, x: Node, axes: Axes) -> Node:
    """A whole result that does not fit its type becomes the nearest that does."""
    exact = reduce(site, x, axes)
    if "int" not in x.dtype:
        return exact
    low, high = np.iinfo(x.dtype).min, np.iinfo(x.dtype).max

    def nearest(value: Scalar, rough: Scalar) -> Scalar:
        return where(rough >= high, high, where(rough <= low, low, value))

    return each(site, nearest, exact, reduce(site, cast(site, x, "float64"), axes))


def variance(site: Site, x: Node, axes: Axes, correction: Node) -> Node:
    """The count of terms is less by `correction`."""
    wide = widened(site, x)
    squares = each(site, lambda a, m: (a - m) * (a - m), wide, mean(site, wide, axes))
    parts = (
        total(site, squares, axes),
        count(site, x, axes, wide.dtype),
        cast(site, correction, wide.dtype),
    )
    return rounded(site, each(site, lambda s, n, less: s / (n - less).at_least(0), *parts), x)


def norm(site: Site, x: Node, axes: Axes, order: float) -> Node:
    wide = as_float(site, x)
    if abs(order) == inf:
        result = extreme(site, each(site, abs, wide), axes, order > 0, NaN.ALWAYS)
    else:
        sums = total(site, each(site, lambda value: raised(value, order), wide), axes)
        result = each(site, lambda value: root(value, order), sums)
    return rounded(site, result, x) if "float" in x.dtype else cast(site, result, x.dtype)


def raised(x: Scalar, order: float) -> Scalar:
    """A term of a norm."""
    if order == 0:
        return where(x.differs(0), x.like(1), 0)
    return (
        arithmetic.whole_power(abs(x), int(order))
        if order in (1, 2, 3)
        else call("pow", abs(x), order)
    )


def root(terms: Scalar, order: float) -> Scalar:
    """A norm, from the sum of its terms."""
    if order in (0, 1):
        return terms
    return call("sqrt", terms) if order == 2 else call("pow", terms, 1 / order)


def furthest(dtype: str, is_lowest: bool) -> float:
    if "int" in dtype:
        return np.iinfo(dtype).min if is_lowest else np.iinfo(dtype).max
    return float(not is_lowest) if dtype == "bool" else -inf if is_lowest else inf


def _wins(value: Scalar, place: Size, rule: NaN) -> Scalar:
    """Whether it is a NaN that counts."""
    return value.is_nan() if rule is NaN.ALWAYS else value.is_nan() & Scalar(index(place)).equals(0)


def _comparable(site: Site, x: Node) -> Node:
    return cast(site, x, "uint8") if x.dtype == "bool" else widened(site, x)


def extreme(site: Site, x: Node, axes: Axes, is_largest: bool, rule: NaN) -> Node:
    """That of an empty row is the furthest value the other way."""
    wide = _comparable(site, x)
    start = furthest(x.dtype, is_lowest=is_largest)

    def term(value: Scalar, _: At, place: Size) -> Scalar:
        if rule is NaN.ALWAYS or not value.is_float:
            return value
        return where(value.is_nan() & ~_wins(value, place, rule), start, value)

    combine = arithmetic.maximum if is_largest else arithmetic.minimum
    return cast(site, fold_axes(site, wide, axes, combine, start, term), x.dtype)


def position_of_extreme(
    site: Site, x: Node, axis: int, is_largest: bool, rule: NaN, is_last: bool = False
) -> Node:
    """As int64. Of equal ones it is the first, or with `is_last` the last."""
    site.require(index(x.shape[axis]) > 0, "it looks for a position in an empty axis")
    return _position(site, x, axis, is_largest, rule, is_last)


def hardmax(site: Site, x: Node, axis: int, rule: NaN) -> Node:
    """1 at the first of the largest in each row, and 0 elsewhere."""
    best = _position(site, x, axis, True, rule, False)

    def element(at: At) -> Scalar:
        is_best = Scalar(best[replaced(at, axis, 0)]).equals(Scalar(at[axis]))
        return where(is_best, Scalar(literal(1, x.dtype)), 0)

    return site.formula(x.shape, element)


def _position(site: Site, x: Node, axis: int, is_largest: bool, rule: NaN, is_last: bool) -> Node:
    wide = _comparable(site, x)
    best = extreme(site, wide, [axis], is_largest, rule)
    start = furthest("int64", is_lowest=is_last)

    def term(value: Scalar, at: At, place: Size) -> Scalar:
        is_best = value.equals(Scalar(best[at])) | _wins(value, place, rule)
        return where(is_best, Scalar(index(place)), start)

    combine = arithmetic.maximum if is_last else arithmetic.minimum
    return fold_axes(site, wide, [axis], combine, start, term)


def running(
    site: Site,
    x: Node,
    axis: int,
    is_product: bool,
    is_exclusive: bool = False,
    is_reversed: bool = False,
) -> Node:
    """Sums or products of all elements up to each."""
    wide, length = widened(site, x), x.shape[axis]
    known = None if is_exclusive or is_reversed else constant_value(site.graph, wide)
    if known is not None:
        with np.errstate(all="ignore"):
            totals = (np.cumprod if is_product else np.cumsum)(known, axis, known.dtype)
        return rounded(site, site.constant(totals), x)
    kernel, inner = Kernel(), prod(x.shape[axis + 1 :])
    given = kernel.argument(x.shape, wide.dtype)
    written = kernel.argument(x.shape, wide.dtype, is_output=True)
    # Otherwise a long sum would stop growing by small terms.
    precise = "float64" if wide.dtype == "float32" else wide.dtype
    so_far = kernel.scratch(1, precise)
    combine = arithmetic.multiply if is_product else arithmetic.add
    with kernel.loop(prod(x.shape[:axis])) as outer, kernel.loop(inner) as column:
        kernel.store(so_far, 0, literal(is_product, precise))
        with kernel.loop(length) as step:
            place = (outer * length + (length - 1 - step if is_reversed else step)) * inner + column
            before = Scalar(kernel.load(so_far, 0))
            after = combine(before, Scalar(kernel.load(given, place)).cast(precise))
            kernel.store(written, place, (before if is_exclusive else after).cast(wide.dtype).expr)
            kernel.store(so_far, 0, after.expr)
    site.graph.serial.add(site.name)
    (result,) = add_routine(
        site.graph, site.name, kernel, [wide], Given(site.name, x.shape, wide.dtype)
    )
    return rounded(site, result, x)
