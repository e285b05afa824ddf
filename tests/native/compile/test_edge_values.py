"""Edge values on each ABI's own instructions. tests/operators tries far more, on `host` alone."""

import numpy as np

from tests.support import edge_values, graphs, models
from tests.support.graphs import check, normal


def test_nan_infinities_and_ties(abi, tmp_path):
    text = """(float[N, M] x, uint8[N, M] mask) => (first, last, lowest, on, top, order,
        largest, relu, larger, cosh, whole, rest) {
        first = ArgMax<axis = 1>(x)
        last = ArgMax<axis = 1, select_last_index = 1>(x)
        lowest = ArgMin<axis = 0>(x)
        on = ArgMax<axis = 1>(mask)
        top, order = TopK(x, k)
        largest = ReduceMax(x, k_axis)
        relu = Relu(x)
        larger = Max(x, three)
        cosh = Cosh(x)
        whole = Cast<to = 6>(x)
        rest = Mod<fmod = 1>(x, three)
    }"""
    random = np.random.default_rng(0)
    x, mask = (
        np.stack([edge_values.values(random, [37], dtype, kind) for kind in edge_values.KINDS])
        for dtype in ("float32", "uint8")
    )
    x[0, :3] = 89, 9, np.nan
    check(tmp_path, abi, text, [x, mask], k=[5], k_axis=[1], three=np.float32(3))


def test_an_index_is_never_out_of_range(tmp_path, abi):
    text = """(float[N, M] x) => (best, pooled, top, order) {
        best = ArgMax<axis = 1, keepdims = 0>(x)
        image = Unsqueeze(x, zero)
        pooled = MaxPool<kernel_shape = [2], strides = [2]>(image)
        [five] top, order = TopK(x, k)
    }"""
    path = graphs.write(tmp_path / "rows.onnx", text, k=[5], zero=[0])
    library = graphs.compiled(path, abi, tmp_path).libraries[abi]
    x = np.float32([[3, 9, np.nan, 1, 2, 0], [-np.inf] * 6])
    best, pooled, _, order = models.run(library, abi, x, results=4)
    assert best.tolist() == [1, 0]
    np.testing.assert_array_equal(pooled, [[[9, np.nan, 2], [-np.inf] * 3]])
    assert order.tolist() == [[2, 1, 0, 4, 3], [0, 1, 2, 3, 4]]
    short = models.try_run(library, abi, x[:, :2].copy(), results=4)
    assert short.returncode == 3
    assert "TopK node five: it takes 5 elements, but the axis has fewer" in short.stderr


def test_resizing_at_round_sizes(abi, tmp_path):
    text = '(float[1, 1, H, W] x) => (y) { y = Resize<mode = "linear">(x, "", scales) }'
    inputs = [normal(1, 1, 480, 640)], [normal(1, 1, 10, 10)]
    check(tmp_path, abi, text, *inputs, scales=np.float32([1, 1, 0.7, 0.9]), atol=1e-3)
