import numpy as np
import pytest
from numpy.testing import assert_array_equal

from orchestrator.runtimes.tvm.compiler.ir.graph import Constant, Formula, Reduction
from orchestrator.runtimes.tvm.compiler.ops import arithmetic, moves, reductions
from orchestrator.runtimes.tvm.compiler.ops.elementwise import cast, each
from tests.support.ir import open_size


def test_arithmetic_on_constants_becomes_a_constant(sketch):
    result = sketch.sum(sketch.counting(2, 3), sketch.doubled(sketch.counting(3)))
    assert isinstance(result, Constant)
    assert_array_equal(result.array, np.float32([[0, 3, 6], [3, 6, 9]]), strict=True)


@pytest.mark.parametrize(("length", "total"), [(0, 0), (1, 0), (7, 21), (8, 28)])
def test_a_reduction_counts_each_term_once(sketch, length, total):
    assert reductions.total(sketch.site, sketch.counting(length), [0]).array.tolist() == [total]


@pytest.mark.parametrize(
    ("function", "dtype", "a", "b", "expected"),
    [
        (arithmetic.quotient, "int32", [-7, 7], [2, -2], [-3, -3]),
        (arithmetic.floored_remainder, "int32", [-7, 7], [2, -2], [1, -1]),
        (arithmetic.add, "int8", [127, -128], [1, -1], [-128, 127]),
        (arithmetic.maximum, "float32", [np.nan, 1], [1, np.nan], [np.nan, np.nan]),
        (arithmetic.multiply, "float32", [np.inf, 3e38], [0, 2], [np.nan, np.inf]),
    ],
)
def test_it_keeps_the_rules_of_a_kernel(sketch, function, dtype, a, b, expected):
    result = each(sketch.site, function, *(sketch.site.constant(x, dtype) for x in (a, b)))
    assert_array_equal(result.array, np.array(expected, dtype), strict=True)


def test_the_unused_side_of_a_condition_may_lie_outside(sketch):
    padded = moves.pad(
        sketch.site, sketch.counting(2), [(3, 3)], sketch.site.constant(9, "float32")
    )
    assert padded.array.tolist() == [9, 9, 9, 0, 1, 9, 9, 9]


def test_what_depends_on_an_input_or_an_open_size_stays(sketch):
    size = open_size()
    for node in (
        sketch.sum(sketch.input(3), sketch.counting(3)),
        moves.broadcast(sketch.site, sketch.counting(1), [size]),
        sketch.site.listed([size, 2], [2]),
    ):
        assert isinstance(node, Formula) and sketch.value(node) is None


def test_weights_do_not_grow(sketch):
    widened = cast(sketch.site, sketch.site.constant(np.ones(4096), "int8"), "float32")
    assert isinstance(widened, Formula)
    assert_array_equal(sketch.value(widened), np.ones(4096, "float32"), strict=True)
    assert reductions.total(sketch.site, widened, [0]).array.tolist() == [4096]


def test_a_huge_reduction_is_left_to_a_kernel(sketch):
    ones = moves.broadcast(sketch.site, sketch.site.constant(1, "float32"), [2**14, 2**14])
    assert isinstance(reductions.total(sketch.site, ones, [0, 1]), Reduction)
