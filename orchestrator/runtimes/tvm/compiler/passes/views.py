"""Nodes that show another in a different shape or order."""

from collections.abc import Iterator, Sequence

from orchestrator.runtimes.tvm.compiler.ir.graph import Constant, Formula, Graph, Node, constant
from orchestrator.runtimes.tvm.compiler.ir.scalars import literal
from orchestrator.runtimes.tvm.compiler.ir.shapes import (
    Expr,
    Size,
    flatten,
    is_number,
    is_static,
    same_count,
    same_shape,
    unflatten,
)
from orchestrator.runtimes.tvm.compiler.passes.fold import add_folded


def empty(graph: Graph, shape: Sequence[Size], dtype: str) -> Formula:
    """TVM cannot read back an empty constant unless its first size is the 0."""
    return graph.formula("empty", shape, lambda *_: literal(0, dtype))


def row_major(graph: Graph, node: Node) -> Node:
    """Fit to be an output, or the input of a call."""
    if node.is_empty:
        return graph.add(empty(graph, node.shape, node.dtype))
    if node.is_row_major:
        return node
    copy = graph.formula("reorder", node.shape, lambda *at: node[at])
    copy.order = tuple(sorted(copy.order))
    return graph.add(copy)


def _runs(old: Sequence[Size], new: Sequence[Size]) -> Iterator[tuple[slice, slice]]:
    """The shortest runs of axes that hold as many elements in one shape as in the other."""
    start = begin = 0
    for end in range(1, len(old)):
        for stop in range(begin + 1, len(new)):
            if same_count(old[start:end], new[begin:stop]):
                yield slice(start, end), slice(begin, stop)
                start, begin = end, stop
                break
    yield slice(start, None), slice(begin, None)


def reshape(graph: Graph, node: Node, shape: Sequence[Size]) -> Node:
    if same_shape(node.shape, shape):
        return node
    if isinstance(node, Constant) and is_static(shape):
        return graph.add(constant(node.array.reshape(shape)))
    if any(is_number(size, 0) for size in (*shape, *node.shape)):
        return add_folded(graph, empty(graph, shape, node.dtype))

    def element(*axes: Expr) -> Expr:
        indices = []
        for old, new in _runs(node.shape, shape):
            indices += unflatten(flatten(axes[new], shape[new]), node.shape[old])
        return node[indices]

    return add_folded(graph, graph.formula("reshape", shape, element))
