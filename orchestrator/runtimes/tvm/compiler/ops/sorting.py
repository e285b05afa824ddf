"""Sorting, by the runtime's kernels. NaN is the largest value, and equal ones keep their order."""

import numpy as np

from orchestrator.runtimes.tvm.compiler.ir.graph import External, Given, Node
from orchestrator.runtimes.tvm.compiler.ir.scalars import Scalar, where
from orchestrator.runtimes.tvm.compiler.ir.shapes import Size, index
from orchestrator.runtimes.tvm.compiler.ops import moves
from orchestrator.runtimes.tvm.compiler.ops.elementwise import converted, each
from orchestrator.runtimes.tvm.compiler.ops.site import Site, replaced
from orchestrator.runtimes.tvm.compiler.passes.views import row_major


def _key(x: Scalar) -> Scalar:
    """An int32 or int64 that sorts alike, so that no runtime ever compares a NaN."""
    if x.dtype == "uint64":
        return (x ^ 2**63).cast("int64")
    if not x.is_float:
        return converted(x, "int64" if x.dtype in ("int64", "uint32") else "int32")
    dtype = x.dtype.replace("float", "int")
    size = abs(x).bits_as(dtype)
    return where(x.is_nan(), np.iinfo(dtype).max, where(x < 0, -size, size))


def _order(site: Site, x: Node, axis: int, count: Size, is_descending: bool) -> Node:
    keys = row_major(site.graph, each(site, _key, x))
    site.graph.serial.add(site.name)
    # TVM's topk takes a count of 0 to mean all.
    if isinstance(count, int) and count > 0:
        first = Given(site.name, tuple(replaced(x.shape, axis, count)), "int64")
        settings = count, axis, "indices", int(not is_descending)
        return site.graph.add_call(External("tvm.contrib.sort.topk", [keys], [first], settings))[0]
    whole = Given(site.name, x.shape, "int64")
    site.graph.add_call(
        External("tvm.contrib.sort.argsort", [keys], [whole], (axis, int(not is_descending)))
    )
    return moves.window(site, whole, {axis: (0, 1, count)})


def top(site: Site, x: Node, axis: int, count: Size | None, is_descending: bool) -> list[Node]:
    """The first `count` values in sorted order, or all; and their int64 positions."""
    (count,) = site.measured([x.shape[axis] if count is None else count])
    site.require(
        index(count) <= x.shape[axis], f"it takes {count} elements, but the axis has fewer"
    )
    order = _order(site, x, axis, count, is_descending)
    return [site.formula(order.shape, lambda at: x[replaced(at, axis, order[at])]), order]
