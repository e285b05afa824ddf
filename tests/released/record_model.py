"""Record a model as the installed release compiles it: a library for each ABI, and its weights."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx.parser

# Over 64 KiB, so that they get a file. Small whole numbers make every sum exact on any processor.
WEIGHTS = (np.arange(136 * 128).reshape(136, 128) * 7 % 11 - 5).astype("float32")
INPUT = (np.arange(3 * 136).reshape(3, 136) % 13 - 6).astype("float32")
EXPECTED = np.maximum(INPUT @ WEIGHTS, 0)
_TEXT = """<ir_version: 10, opset_import: ["" : 21]>
dense (float[rows, 136] x) => (float[rows, 128] y) { product = MatMul(x, w)  y = Relu(product) }"""


def dense():
    model = onnx.parser.parse_model(_TEXT)
    model.graph.initializer.append(onnx.numpy_helper.from_array(WEIGHTS, "w"))
    return model


def compile_model(folder, abis):
    """Into `folder`/compiled. Returns the exit code and the JSON."""
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(dense(), file := Path(scratch, "dense.onnx"))
        call = ["compile", file, "--abi", abis, "--json"]
        command = [sys.executable, "-m", "orchestrator", *call]
        done = subprocess.run(command, cwd=folder, capture_output=True)
    assert done.stdout, done.stderr
    return {"exit": done.returncode, "json": json.loads(done.stdout)}
