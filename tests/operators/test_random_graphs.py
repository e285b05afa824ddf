"""Operators in seeded random graphs, where fusing and orders in memory meet."""

import numpy as np
import onnx
import pytest
from onnx import helper
from onnxruntime.capi import onnxruntime_pybind11_state as errors

from tests.operators.case import SEED
from tests.operators.judge import session
from tests.support import in_process

pytestmark = pytest.mark.linux

NODES, MOST_ELEMENTS = 12, 100_000
# No two sizes are alike by chance in both.
SHAPES = (2, 6, 13, 19), (3, 6, 10, 7)
REFUSALS = errors.Fail, errors.InvalidArgument, errors.InvalidGraph, errors.RuntimeException


def choices(random, x, other, shapes):
    """Each is an operator, its inputs, and its attributes. An input may be a constant."""
    rank = len(shapes[0])
    axis = int(random.integers(rank))

    def one_of(*names):
        return str(random.choice(names))

    def weights(*shape):
        return (random.normal(size=shape) / np.sqrt(np.prod(shape) / shape[0])).astype("float32")

    channels, window = shapes[0][min(1, rank - 1)], {"pads": [1, 0, 1, 1], "strides": [2, 1]}
    unary, binary = ("Relu", "Tanh", "Sigmoid", "Neg", "Gelu"), ("Add", "Mul", "Sub", "Max")
    return [
        *[(one_of(*unary), [x], {})] * 2,
        *[(one_of(*binary), [x, other], {})] * 6,
        *[("Transpose", [x], {"perm": random.permutation(rank).tolist()})] * 2,
        ("Concat", [x, other], {"axis": axis}),
        ("Conv", [x, weights(int(random.integers(1, 20)), channels, 3, 2)], window),
        ("Conv", [x, weights(channels, 1, 3, 2)], window | {"group": channels}),
        ("CumSum", [x, axis], {}),
        ("Flatten", [x], {"axis": axis}),
        ("Gather", [x, [0, -1, 0]], {"axis": axis}),
        ("MatMul", [x, weights(int(random.integers(1, 40)), shapes[0][-1]).T], {}),
        ("MatMul", [x, other], {}),
        (one_of("MaxPool", "AveragePool"), [x], window | {"kernel_shape": [3, 2]}),
        ("Pad", [x, random.integers(0, 3, 2 * rank)], {"mode": one_of("constant", "edge")}),
        (one_of("ReduceMean", "ReduceMax"), [x, [axis]], {}),
        ("Reshape", [x, [0, -1, 2]], {}),
        ("Slice", [x, [1], [99], [axis], [2]], {}),
        ("Slice", [x, [-1], [-99], [axis], [-1]], {}),
        ("Softmax", [x], {"axis": axis}),
        ("Tile", [x, 1 + (np.arange(rank) == axis)], {}),
        ("Unsqueeze", [x, [axis]], {}),
    ]


def model_of(nodes, constants, shape, outputs):
    given = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, shape)
    ends = [onnx.ValueInfoProto(name=name) for name in outputs]
    graph = helper.make_graph(nodes, "g", [given], ends, constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)


def random_graph(random, shape, inputs):
    """A node stays if ONNX Runtime takes it. Gives the model, and its results for each input."""
    nodes, constants, values = [], [], {"x": inputs}
    while len(nodes) < NODES:
        x, other = random.choice(list(values)[-3:]), random.choice(list(values))
        options = choices(random, str(x), str(other), [each.shape for each in values[x]])
        kind, operands, attributes = options[random.integers(len(options))]
        name = f"t{len(nodes)}"
        names = [
            each if isinstance(each, str) else f"{name}_{i}" for i, each in enumerate(operands)
        ]
        own = [
            onnx.numpy_helper.from_array(np.asarray(each), label)
            for each, label in zip(operands, names, strict=True)
            if not isinstance(each, str)
        ]
        node = helper.make_node(kind, names, [name], **attributes)
        try:
            judge = session(model_of([*nodes, node], [*constants, *own], shape, [name]))
            results = [judge.run(None, {"x": each})[0] for each in inputs]
        except REFUSALS:
            continue
        if all(0 < each.size < MOST_ELEMENTS and each.ndim for each in results):
            nodes, constants, values[name] = [*nodes, node], [*constants, *own], results
    read = {name for node in nodes for name in node.input}
    outputs = [name for name in values if name not in read]
    expected = list(zip(*(values[name] for name in outputs), strict=True))
    return model_of(nodes, constants, shape, outputs), expected


@pytest.mark.parametrize(
    "number", [pytest.param(n, marks=[pytest.mark.full] * (n >= 10)) for n in range(200)]
)
def test_a_graph_gives_what_onnx_runtime_gives(number):
    random, is_open = np.random.default_rng([SEED, number]), number % 2
    inputs = [random.normal(size=shape).astype("float32") for shape in SHAPES[: 1 + is_open]]
    model, expected = random_graph(random, ["N", 6, "H", "W"] if is_open else SHAPES[0], inputs)
    graph = in_process.imported(model).graph
    with in_process.runner(graph) as run, in_process.poisoned(0x01):
        for x, wanted in zip(inputs, expected, strict=True):
            try:
                results = run([x])
            except ValueError as error:
                # As where it would have to broadcast an open size.
                assert str(error) in graph.limits
                continue
            for ours, theirs in zip(results, wanted, strict=True):
                limit = 1e-4 * max(abs(theirs).max(), 1)
                np.testing.assert_allclose(ours, theirs, 0, limit, strict=True)
