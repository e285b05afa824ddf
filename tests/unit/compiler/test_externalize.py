import numpy as np
import pytest
import tvm
import tvm_ffi
from tvm import relax

from orchestrator.runtimes.tvm.compiler.codegen.emit import Program
from orchestrator.runtimes.tvm.compiler.codegen.targets import machine_for
from orchestrator.runtimes.tvm.compiler.passes.externalize import (
    SMALLEST_FILE,
    SMALLEST_TENSOR,
    externalize,
)
from orchestrator.runtimes.tvm.weights_file import HEADER_SIZE, examine
from tests.support.ir import Sketch
from tests.support.weights import content_of

LARGE, MEDIUM = np.arange(SMALLEST_FILE + 1).astype("uint8"), np.ones(SMALLEST_TENSOR, "uint8")


def module_with(*arrays):
    sketch = Sketch()
    x = sketch.input(1, dtype="uint8")
    sketch.graph.outputs = [sketch.sum(x, sketch.site.constant(array)) for array in arrays]
    return Program(sketch.graph).scheduled(machine_for("arm64-v8a"), lambda *_: None)


def sizes_inside(module):
    nodes = []
    relax.analysis.post_order_visit(module["main"], nodes.append)
    values = (node.value for node in nodes if isinstance(node, tvm.ir.GenericConst))
    return sorted(value.shape[0] for value in values if isinstance(value, tvm_ffi.Tensor))


def test_few_weights_stay_in_the_library():
    module = module_with(LARGE[: SMALLEST_FILE - 1])
    result, weights = externalize(module, "net")
    assert result is module and weights is None


def test_large_tensors_move_and_small_ones_stay():
    module = module_with(LARGE, MEDIUM, MEDIUM[1:])
    result, weights = externalize(module, "net")
    assert sizes_inside(result) == [MEDIUM.size - 1]
    assert sizes_inside(module) == [MEDIUM.size - 1, MEDIUM.size, LARGE.size]
    assert sorted(tensor.shape[0] for tensor in weights.tensors) == [MEDIUM.size, LARGE.size]
    assert {"open_weights", "weights_name"} <= {var.name_hint for var in result.functions}


def test_the_file_is_intact_and_each_tensor_starts_a_cache_line():
    _, weights = externalize(module_with(LARGE, LARGE[::-1]), "net")
    assert examine(content_of(weights)).flaw is None
    starts = [content_of(weights).index(each.numpy().tobytes()) for each in weights.tensors]
    assert starts == [HEADER_SIZE, HEADER_SIZE + SMALLEST_FILE + 64]


def test_the_file_depends_neither_on_order_nor_on_repeats():
    _, first = externalize(module_with(LARGE, MEDIUM), "net")
    _, second = externalize(module_with(MEDIUM, LARGE, LARGE.copy()), "net")
    _, other = externalize(module_with(LARGE, MEDIUM + 1), "net")
    assert content_of(first) == content_of(second)
    assert content_of(first)[:HEADER_SIZE] != content_of(other)[:HEADER_SIZE]


@pytest.mark.parametrize(("name", "file"), [("net", "net"), ("../a b", "_._a_b"), ("", "model")])
def test_the_name_is_that_of_a_plain_file(name, file):
    assert externalize(module_with(LARGE), name)[1].name == f"{file}.weights"
