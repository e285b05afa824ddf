"""`inspect` lists a model's inputs and outputs as its own runtime does."""

from contextlib import suppress

import flatbuffers
import numpy as np
import onnx
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from orchestrator import api
from tests.support.cli import orchestrate
from tests.support.generated import litert_files

TEXT = """<ir_version: 10, opset_import: ["": 21]>
g (int64[batch, ?, -1, 0, 3] ids, float rate, float[] any, float[2] w) => (seq(float[2]) parts)
<float[2] w = {1, 2}> { parts = SequenceConstruct(w) }"""


def tflite(kind=schema.TensorType.FLOAT32):
    file = schema.ModelT.InitFromPackedBuf(litert_files.model())
    for name, tensor in zip(("image", "mask"), file.subgraphs[0].tensors, strict=True):
        tensor.name, tensor.type, tensor.shapeSignature = name, kind, [-1, 4]
    builder = flatbuffers.Builder(0)
    builder.Finish(file.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def test_an_onnx_model(tmp_path):
    onnx.save(onnx.parser.parse_model(TEXT), tmp_path / "a.onnx")
    lines = map(str.split, orchestrate("inspect", tmp_path / "a.onnx").stdout.splitlines())
    assert [" ".join(words) for words in lines if words[0] in ("input", "output")] == [
        "input ids: int64[batch, ?, ?, 0, 3]",
        "input rate: float32[]",
        "input any: float32",
        "output parts: sequence",
    ]


def test_every_type_of_onnx_has_its_name(tmp_path):
    model, names = onnx.parser.parse_model(TEXT), {"float": "float32", "double": "float64"}
    for code in range(1, onnx.TensorProto.INT2 + 1):
        model.graph.input[0].type.tensor_type.elem_type = code
        onnx.save(model, path := tmp_path / f"{code}.onnx")
        name = onnx.TensorProto.DataType.Name(code).lower()
        assert api.inspect(path).model.inputs[0]["dtype"] == names.get(name, name)


def test_a_tflite_model(tmp_path):
    (path := tmp_path / "a.tflite").write_bytes(tflite())
    model, judge = api.inspect(path).model, Interpreter(model_path=str(path))
    details = [*judge.get_input_details(), *judge.get_output_details()]
    assert [*model.inputs, *model.outputs] == [
        {
            "name": each["name"],
            "shape": ["?" if size < 0 else size for size in each["shape_signature"]],
            "dtype": np.dtype(each["dtype"]).name,
        }
        for each in details
    ]


def test_every_type_of_litert_has_its_name(tmp_path):
    for name, code in vars(schema.TensorType).items():
        if name.isupper() and code <= schema.TensorType.BFLOAT16:
            (path := tmp_path / f"{code}.tflite").write_bytes(tflite(code))
            assert api.inspect(path).model.inputs[0]["dtype"] == name.lower()


@pytest.mark.parametrize("name", ["a.onnx", "a.tflite"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(place=st.integers(0, 999), byte=st.integers(0, 255))
def test_a_damaged_file_is_read_or_refused(tmp_path, name, place, byte):
    whole = tflite() if name == "a.tflite" else onnx.parser.parse_model(TEXT).SerializeToString()
    data = bytearray(whole)
    data[place % len(data)] = byte
    (tmp_path / name).write_bytes(data)
    with suppress(api.OrchestrateError):
        assert api.inspect(tmp_path / name).model.inputs is not None
