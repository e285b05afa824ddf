"""Checks of values that run with the model, so that a bad input is an error and no stray read."""

from collections.abc import Sequence
from math import prod

from tvm import tirx

from orchestrator.runtimes.tvm.compiler.ir.builder import Kernel
from orchestrator.runtimes.tvm.compiler.ir.graph import Given, Graph, Node, Routine
from orchestrator.runtimes.tvm.compiler.ir.shapes import Size, index
from orchestrator.runtimes.tvm.compiler.passes.views import row_major


def add_routine(
    graph: Graph, name: str, kernel: Kernel, inputs: Sequence[Node], *results: Given
) -> list[Node]:
    stored = [row_major(graph, node) for node in inputs]
    return graph.add_call(Routine(name, stored, results, *kernel.finish()))


def add_value_check(graph: Graph, truths: Node, message: str) -> None:
    flags = graph.add(
        graph.formula("truth", truths.shape, lambda *at: tirx.Cast("uint8", truths[at]))
    )
    kernel = Kernel()
    given = kernel.argument(flags.shape, flags.dtype)
    with kernel.loop(prod(flags.shape)) as position:
        kernel.require(index(kernel.load(given, position)) > 0, "ValueError", message)
    add_routine(graph, "check_values", kernel, [flags])


def add_index_check(
    graph: Graph, indices: Node, extents: Sequence[Size], wraps: bool, label: str
) -> Node:
    kernel = Kernel()
    given = kernel.argument(indices.shape, indices.dtype)
    checked = kernel.argument(indices.shape, "int64", is_output=True)
    with kernel.loop(prod(indices.shape) // len(extents)) as row:
        for column, extent in enumerate(extents):
            position = row * len(extents) + column
            value = index(kernel.load(given, position))
            is_inside = tirx.all(value >= (0 - extent if wraps else 0), value < extent)
            message = f"an index is out of range in {label}: the axis has {extent} entries"
            kernel.require(is_inside, "IndexError", message)
            kernel.store(checked, position, tirx.Select(value < 0, value + extent, value))
    result = Given("indices", indices.shape, "int64")
    return add_routine(graph, "check_indices", kernel, [indices], result)[0]
