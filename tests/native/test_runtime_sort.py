"""The sort kernels against NumPy, with results that start out as rubbish."""

import numpy as np
import pytest

from tests.support.runtime import KernelError, runtime

FLOATS = ["float16", "float32", "float64"]
INTEGERS = ["int8", "uint8", "int16", "int32", "uint32", "int64", "uint64"]


@pytest.fixture
def call(abi):
    return lambda name, *arguments: runtime(abi).call(f"tvm.contrib.sort.{name}", *arguments)


def awkward(dtype, shape):
    """A type's extremes, many times each."""
    if dtype in FLOATS:
        facts = np.finfo(dtype)
        values = np.array([np.nan, np.inf, 0, 1, 1.5, facts.max, facts.smallest_subnormal], dtype)
        values = np.concatenate([values, -values])
    else:
        facts = np.iinfo(dtype)
        values = np.array([facts.min, facts.min + 1, 0, 1, facts.max - 1, facts.max], dtype)
    return np.random.default_rng(0).choice(values, shape)


def rubbish(shape, dtype):
    return np.full(shape, 77, dtype)


def order_of(x, axis, ascending):
    ranks = np.searchsorted(np.sort(x, axis=None), x)
    return np.argsort(ranks if ascending else -ranks, axis, kind="stable")


@pytest.mark.parametrize("dtype", FLOATS + INTEGERS)
def test_nan_is_largest_and_ties_keep_their_order(call, dtype):
    x = awkward(dtype, (3, 40, 2))
    for ascending in (True, False):
        indices = rubbish(x.shape, "int64")
        call("argsort", x, indices, 1, ascending)
        np.testing.assert_array_equal(indices, order_of(x, 1, ascending))
    values = rubbish(x.shape, dtype)
    call("sort", x, values, -2, True)
    assert values.tobytes() == np.take_along_axis(x, order_of(x, 1, True), 1).tobytes()


@pytest.mark.parametrize("ascending", [True, False])
@pytest.mark.parametrize(("k", "kept"), [(1, 1), (9, 9), (30, 30), (40, 40), (0, 40), (0, 0)])
def test_topk_is_the_start_of_the_sorted_row(call, ascending, k, kept):
    x = awkward("float32", (40, 3))
    values, indices = rubbish((kept, 3), "float32"), rubbish((kept, 3), "int32")
    call("topk", x, values, indices, k, 0, "both", ascending)
    np.testing.assert_array_equal(indices, order_of(x, 0, ascending)[:kept])
    assert values.tobytes() == np.take_along_axis(x, indices, 0).tobytes()


@pytest.mark.parametrize(
    ("which", "dtype"), [("values", "int64"), *(("indices", t) for t in [*FLOATS, "uint8"])]
)
def test_topk_with_one_result(call, which, dtype):
    result = rubbish(2, dtype)
    call("topk", np.int64([5, -1, 9, 7]), result, 2, -1, which, False)
    assert result.tolist() == ([9, 7] if which == "values" else [2, 3])


@pytest.mark.parametrize("shape", [(2, 0), (0, 3)])
def test_empty_rows_and_no_rows(call, shape):
    x, indices = np.zeros(shape, "float32"), np.zeros(shape, "int32")
    assert call("argsort", x, indices, 1, True) == ""
    assert call("topk", x, x.copy(), indices, shape[1], 1, "both", True) == ""


def test_argsort_nms_sorts_only_the_counted_elements(call):
    x, indices = np.float32([[1, np.nan, 3, 9]] * 4), rubbish((4, 4), "int32")
    call("argsort_nms", x, np.int32([3, 0, -1, 1000]), indices, 1, False)
    assert indices.tolist() == [[1, 2, 0, 3], [0, 1, 2, 3], [0, 1, 2, 3], [1, 3, 2, 0]]


@pytest.mark.parametrize(
    ("length", "k", "room", "dtype", "axis", "message"),
    [
        (3, 5, 5, "int32", 0, "cannot take 5 elements from a row of 3"),
        (0, 1, 1, "int32", 0, "cannot take 1 elements from a row of 0"),
        (3, 2, 3, "int32", 0, "wrong shape"),
        (3, 2, 2, "int32", -2, "along axis -2"),
        (129, 2, 2, "int8", 0, "int8 cannot hold the indices of a row of 129"),
    ],
)
def test_what_has_no_answer_is_an_error(call, length, k, room, dtype, axis, message):
    with pytest.raises(KernelError, match=message):
        call("topk", np.zeros(length, "float32"), rubbish(room, dtype), k, axis, "indices", False)
