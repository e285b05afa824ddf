"""The kernel of a product: tiles of sums that stay in registers while a panel streams past."""

from collections.abc import Sequence
from contextlib import ExitStack
from math import prod

import tvm
from tvm import tirx

from orchestrator.runtimes.tvm.compiler.codegen.fused_kernel import GroupKernel
from orchestrator.runtimes.tvm.compiler.codegen.targets import Machine
from orchestrator.runtimes.tvm.compiler.ir.builder import PARALLEL, SERIAL
from orchestrator.runtimes.tvm.compiler.ir.graph import PANEL, Constant, Product
from orchestrator.runtimes.tvm.compiler.ir.shapes import (
    Expr,
    Size,
    ceil_div,
    flatten,
    index,
    is_number,
    is_static,
    smaller,
    substitute,
    unflatten,
)

# A block of rows meets every panel in turn, so it should stay in the second-level cache.
_BLOCK_BYTES = 192 * 1024
_MOST_TILES = 32
_WORTH_THREADS = 100_000
_WORTH_PREFETCHING = 64 * 1024


class _Tiles:
    def __init__(self, kernel: GroupKernel, node: Product, machine: Machine) -> None:
        self.kernel, self.node = kernel, node
        self.height, self.width = machine.rows, machine.columns
        self.row_shape = [node.shape[axis] for axis in node.row_axes]
        self.rows, self.columns = prod(self.row_shape), node.shape[node.column_axis]
        self.depth = prod(node.depth.values())
        self.batch: list[Size] = []

    def indices(self, row: Size, column: Size) -> list[Size]:
        node = self.node
        places = dict(zip(node.row_axes, unflatten(row, self.row_shape), strict=True))
        places |= dict(zip(node.batch_axes, self.batch, strict=True))
        return [places.get(axis, column) for axis in range(len(node.shape))]

    def write_all(self) -> None:
        kernel, node = self.kernel, self.node
        row_bytes = 4 * list(node.depth.values())[-1]
        fitting = _BLOCK_BYTES // (row_bytes * self.height) if is_static([row_bytes]) else 8
        tiles = ceil_div(self.rows, self.height)
        blocks = ceil_div(tiles, max(2, min(fitting, _MOST_TILES)))
        tasks = [*(node.shape[axis] for axis in node.batch_axes), blocks, node.packed.shape[-3]]
        work = [*node.shape, self.depth]
        kind = SERIAL if is_static(work) and prod(work) < _WORTH_THREADS else PARALLEL
        with kernel.loop(prod(tasks), kind) as task:
            *self.batch, block, panel = map(kernel.let, unflatten(task, tasks))
            first = kernel.let(block * tiles // blocks)
            count = kernel.let((block + 1) * tiles // blocks - first)
            here = dict(zip(node.axes, map(index, self.indices(0, 0)), strict=True))
            matrix = [substitute(axis, here) for axis in node.packed_batch]
            start = kernel.let(flatten([*matrix, panel, 0, 0], node.packed.shape))
            with kernel.loop(count) as tile, kernel.loop(PANEL // self.width) as part:
                row = kernel.let((first + tile) * self.height)
                # Each tile fetches its share of the next panel, so memory never stands idle.
                pace = kernel.let(ceil_div(PANEL, count))
                ahead = start + self.depth * PANEL + tile * self.depth * pace, pace
                column = panel * PANEL + part * self.width
                self.write_tile(row, column, start + part * self.width, ahead)

    def heights(self) -> list[int]:
        """Those for which there is code. The last rows take the lowest that holds them."""
        if not isinstance(self.rows, int):
            return sorted({self.height, *range(2, self.height, max(2, self.height // 3))})
        return sorted({min(self.rows, self.height), self.rows % self.height} - {0})

    def write_tile(self, row: Size, column: Size, start: Size, ahead: tuple[Size, Size]) -> None:
        kernel, width = self.kernel, self.width
        tile = kernel.scratch(self.height * width, self.node.dtype)
        left = index(kernel.let(smaller(self.rows - row, self.height)))
        heights = self.heights()
        for lower, height in zip([0, *heights], heights, strict=False):
            with kernel.when(tirx.all(left > lower, left <= height)):
                rows = [row + each for each in range(height)]
                if not isinstance(self.rows, int):
                    rows = [kernel.let(smaller(each, self.rows - 1)) for each in rows]
                places = [[kernel.let(at) for at in self.indices(each, 0)] for each in rows]
                with kernel.apart("tile"):
                    self.accumulate(tile, places, start, ahead)

        def finish(count: Size) -> None:
            lanes = kernel.vector if isinstance(count, int) else kernel.loop
            with kernel.loop(left) as line, lanes(count) as lane:
                total = kernel.load(tile, line * width + lane)
                kernel.write(self.indices(row + line, column + lane), total)

        spare, rest = index(self.columns - column), self.columns % width
        if not (isinstance(self.columns, int) and self.columns < width):
            with kernel.when(spare >= width):
                finish(width)
        if not is_number(rest, 0):
            with kernel.when(tirx.all(spare > 0, spare < width)):
                finish(rest)

    def accumulate(
        self, tile: Expr, places: Sequence[list[Size]], start: Size, ahead: tuple[Size, Size]
    ) -> None:
        kernel, node, width = self.kernel, self.node, self.width
        packed = kernel.buffer(node.packed)
        sums = [kernel.scratch(width, node.dtype) for _ in places]
        for each in sums:
            with kernel.vector(width) as lane:
                kernel.store(each, lane, tirx.const(0, node.dtype))
        with ExitStack() as loops:
            steps = [loops.enter_context(kernel.loop(size)) for size in node.depth.values()]
            step = flatten(steps, list(node.depth.values()))
            if isinstance(node.packed, Constant) and node.packed.array.nbytes > _WORTH_PREFETCHING:
                kernel.emit(_prefetch(tirx.BufferLoad(packed, [ahead[0] + step * ahead[1]])))
            for each, place in zip(sums, places, strict=True):
                factor = kernel.body(node, place, steps)
                with kernel.vector(width) as lane:
                    weight = kernel.load(packed, start + step * PANEL + lane).astype(node.dtype)
                    kernel.store(each, lane, factor * weight + kernel.load(each, lane))
        for line, each in enumerate(sums):
            with kernel.vector(width) as lane:
                kernel.store(tile, line * width + lane, kernel.load(each, lane))


def _prefetch(element: Expr) -> Expr:
    for_reading, to_second_level, as_data = 0, 2, 1
    arguments = tirx.address_of(element), for_reading, to_second_level, as_data
    return tirx.Evaluate(tvm.tirx.call_intrin("void", "tirx.prefetch", *arguments))


def product(kernel: GroupKernel, node: Product, machine: Machine) -> None:
    _Tiles(kernel, node, machine).write_all()
