import numpy as np
import pytest
from numpy.testing import assert_array_equal
from tvm import tirx

from orchestrator.runtimes.tvm.compiler.ir.graph import Constant
from orchestrator.runtimes.tvm.compiler.ir.shapes import holds
from orchestrator.runtimes.tvm.compiler.ops import moves
from orchestrator.runtimes.tvm.compiler.passes.views import reshape, row_major
from tests.support.ir import open_size


def test_the_same_shape_adds_nothing(sketch):
    x = sketch.input(size := open_size(), 4)
    assert reshape(sketch.graph, x, [size, 4]) is x and row_major(sketch.graph, x) is x
    assert sketch.graph.steps == [x]


def test_a_constant_is_reshaped_without_a_copy(sketch):
    weights = sketch.counting(2, 6)
    result = reshape(sketch.graph, weights, [3, 4])
    assert isinstance(result, Constant) and result.array.shape == (3, 4)
    assert np.shares_memory(result.array, weights.array)


@pytest.mark.parametrize("shape", [(24,), (6, 4), (2, 12), (4, 6), (1, 2, 1, 3, 2, 2), (3, 2, 4)])
def test_elements_keep_their_order(sketch, shape):
    counting = sketch.graph.formula("count", (2, 3, 4), lambda i, j, k: i * 12 + j * 4 + k)
    result = reshape(sketch.graph, sketch.graph.add(counting), shape)
    assert_array_equal(sketch.value(result), np.arange(24).reshape(shape))


def test_only_merged_axes_cost_a_division(sketch):
    x = sketch.input(size := open_size(), 3, 8)
    split = reshape(sketch.graph, x, [size, 3, 2, 4])
    assert not holds(split.body, tirx.FloorDiv, tirx.FloorMod)
    merged = reshape(sketch.graph, x, [size, 24])
    batch, row, _ = merged.reads[0].indices
    assert batch.same_as(merged.axes[0]) and holds(row, tirx.FloorDiv)


def test_an_empty_tensor_reads_nothing(sketch):
    x = sketch.input(open_size(), 0)
    for node in (reshape(sketch.graph, x, [0, open_size()]), row_major(sketch.graph, x)):
        assert node.is_empty and not node.reads


def test_another_order_is_copied_only_if_it_differs_in_memory(sketch):
    turned = moves.transpose(sketch.site, sketch.input(3, 4), [1, 0])
    copy = row_major(sketch.graph, turned)
    assert (turned.order, copy.order, copy.shape) == ((1, 0), (0, 1), (4, 3))
    assert [read.source for read in copy.reads] == [turned]
    column = moves.transpose(sketch.site, sketch.input(1, 4), [1, 0])
    assert row_major(sketch.graph, column) is column
