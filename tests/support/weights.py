"""A model whose weights go to a file, and one whose parallel kernel raises an error."""

import io

import numpy as np
import tvm
from tvm import relax, te, tirx
from tvm.relax.backend.cpu_generic import pipeline

from orchestrator import api
from orchestrator.runtimes.tvm.compiler.passes.externalize import externalize
from tests.support import models

WIDTH = 4096


def constants(seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(7, WIDTH)).astype("float32"), random.integers(2**40, size=WIDTH)


def _wide_product(x, matrix):
    inner = te.reduce_axis((0, 7))
    return te.compute(
        (3, WIDTH), lambda i, j: te.sum(x[i, inner] * matrix[inner, j], inner), name="product"
    )


def network(seed=0):
    """Takes argsort's input. Reads one weight with vectors, and returns the other as it is."""
    matrix, numbers = (relax.const(array, array.dtype.name) for array in constants(seed))
    module = models.module(
        lambda builder, x: relax.Tuple([builder.emit_te(_wide_product, x, matrix), numbers]),
        ((3, 7), "float32"),
    )
    schedule = tvm.s_tir.Schedule(module)
    _, column, inner = schedule.get_loops(schedule.get_sblock("product", "_wide_product"))
    _, lane = schedule.split(column, [None, 4])
    schedule.reorder(inner, lane)
    schedule.vectorize(lane)
    return schedule.mod


def check(outputs, seed=0):
    """Of `network(seed)`, for argsort's input."""
    matrix, numbers = constants(seed)
    np.testing.assert_allclose(outputs[0], models.inputs("argsort")[0] @ matrix, atol=1e-5)
    np.testing.assert_array_equal(outputs[1], numbers, strict=True)


def lowered(module, abi):
    target = tvm.target.Target(api.tvm_target(abi))
    passes = [*pipeline.dataflow_lower_passes(target), *pipeline.finalize_passes(target)]
    return tvm.compile(module, target, relax_pipeline=tvm.transform.Sequential(passes))


def export(folder, abi, seed=0, how="linker"):
    """As `compile` lays them out: returns folder/<abi>/libwide.so and folder/wide.weights."""
    module, weights = externalize(network(seed), "wide")
    (folder / abi).mkdir(parents=True, exist_ok=True)
    (folder / weights.name).write_bytes(content_of(weights))
    path = folder / abi / ("wide.tar" if how == "tar" else "libwide.so")
    return models.export_executable(lowered(module, abi), abi, path, how), folder / weights.name


def damaged(file, copy, place=-20_000):
    """`copy`, with one bit of `file` flipped."""
    data = bytearray(file.read_bytes())
    data[place] ^= 1
    copy.write_bytes(data)
    return copy


def export_refusing(path, abi):
    """Copies 3 x 7 floats on the thread pool, and raises an IndexError at a negative one."""
    given, copy = (tirx.decl_buffer((3, 7), "float32", name) for name in ("given", "copy"))
    task = tirx.Var("task", "int32")
    place = [task // 7, task % 7]
    kind, message = map(tvm.ir.StringImm, ("IndexError", "a negative element"))
    body = tirx.stmt_seq(
        tirx.AssertStmt(given[place] >= 0, kind, [message]),
        tirx.BufferStore(copy, given[place], place),
    )
    kernel = tirx.PrimFunc([given, copy], tirx.For(task, 0, 21, tirx.ForKind.PARALLEL, body))
    module = models.module(
        lambda builder, x: relax.call_tir(builder.add_func(kernel, "checked_copy"), [x], x.ty),
        ((3, 7), "float32"),
    )
    return models.export_executable(lowered(module, abi), abi, path)


def content_of(weights):
    weights.write(stream := io.BytesIO())
    return stream.getvalue()
