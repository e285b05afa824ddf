"""The importer of .onnx files."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from orchestrator.errors import FormatError, InputError
from orchestrator.runtimes.tvm.compiler.frontends.imported import (
    Arrays,
    Imported,
    Input,
    Shapes,
    graph_with,
    unsupported,
    with_shapes,
)
from orchestrator.runtimes.tvm.compiler.frontends.onnx.external_data import array_of
from orchestrator.runtimes.tvm.compiler.frontends.onnx.graph import GraphConverter, Scope
from orchestrator.runtimes.tvm.compiler.frontends.onnx.values import as_tensor
from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ops.site import DTYPES, Site
from orchestrator.runtimes.tvm.compiler.passes.views import row_major

_ROUNDING = ("DynamicQuantize", "QLinear", "Quantize")


def _declared(path: Path, value: onnx.ValueInfoProto, shapes: Shapes) -> Input:
    tensor = value.type.tensor_type
    known = tensor.elem_type in onnx.helper.get_all_tensor_dtypes()
    dtype = str(onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)) if known else "no tensor"
    if dtype not in DTYPES:
        raise InputError(
            f"the input {value.name} of {path.name} is {dtype.replace('object', 'text')}",
            fix=f"export the model with inputs of {', '.join(sorted(DTYPES))}",
        )
    if not tensor.HasField("shape"):
        if value.name not in shapes:
            message = f"{path.name} does not give the shape of its input {value.name}"
            raise InputError(message, fix=f"pass --shape {value.name}=1x3x224x224, with its sizes")
        return Input(value.name, tuple(shapes[value.name]), dtype)
    shape = tuple(
        size.dim_value
        if size.HasField("dim_value") and size.dim_value >= 0
        else size.dim_param.strip("?") or f"{value.name}_{axis}"
        for axis, size in enumerate(tensor.shape.dim)
    )
    return Input(value.name, shape, dtype)


def _session(path: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Without this, its sums of 8-bit products saturate on some processors.
    options.add_session_config_entry("session.x64quantprecision", "1")
    # Without this, it rounds to 8 bits the floats that it multiplies with quantised weights.
    options.add_session_config_entry("session.qdq_matmulnbits_accuracy_level", "1")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _reference(path: Path, inputs: Sequence[Input]) -> Callable[[Arrays], Arrays]:
    session, names = cache(partial(_session, path)), [each.name for each in inputs]
    return lambda arrays: list(session().run(None, dict(zip(names, arrays, strict=True))))


def apart(model: onnx.ModelProto, path: Path) -> tuple[onnx.ModelProto, Scope]:
    """A copy without its weights, and those. Protobuf frees memory only with a whole message."""
    weights = {tensor.name: array_of(tensor, path) for tensor in model.graph.initializer}
    rest = onnx.ModelProto(ir_version=model.ir_version, opset_import=model.opset_import)
    rest.functions.extend(model.functions)
    for part in ("input", "node", "output"):
        getattr(rest.graph, part).extend(getattr(model.graph, part))
    return rest, weights


def _parsed(path: Path) -> onnx.ModelProto:
    try:
        return onnx.load(path, format="protobuf", load_external_data=False)
    except DecodeError as error:
        raise FormatError(f"{path} is not an ONNX model", fix="export the model again") from error


def load(path: Path, shapes: Shapes) -> Imported:
    return convert(*apart(_parsed(path), path), path, shapes)


def convert(model: onnx.ModelProto, weights: Scope, path: Path, shapes: Shapes) -> Imported:
    source = model.graph
    declared = [_declared(path, each, shapes) for each in source.input if each.name not in weights]
    graph = graph_with(inputs := with_shapes(declared, shapes))
    converter = GraphConverter(graph, model, path)
    values = converter.convert(source, {**weights, **{node.name: node for node in graph.inputs}})
    if converter.failures:
        error = unsupported(path, converter.failures)
        is_open = any(isinstance(size, str) for each in inputs for size in each.shape)
        if is_open and any("(" in operator for operator, _ in converter.failures):
            error.fix = f"fix the sizes of its inputs with --shape, or {error.fix}"
        raise error
    if not values or not all(isinstance(value, Node | np.ndarray) for value in values):
        raise InputError(f"the outputs of {path.name} are not all tensors", fix="export only those")
    site = Site(graph, "output", "")
    graph.outputs = [row_major(graph, as_tensor(site, value)) for value in values]

    defaults = [each.name for each in source.input if each.name in weights and model.ir_version > 3]
    return Imported(
        graph=graph,
        inputs=inputs,
        output_names=[output.name for output in source.output],
        is_quantised=any(node.op_type.startswith(_ROUNDING) for node in source.node),
        framework="ONNX Runtime",
        reference=_reference(path, inputs),
        notes=[f"inputs fixed at their defaults: {len(defaults)}"] if defaults else [],
    )
