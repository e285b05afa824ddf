"""The model that each release compiles for its record, and its right answer."""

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
