"""Building ONNX Runtime, running a model on the result, and asking the makers' wheel the same."""

import os
import subprocess
import sys

import numpy as np

from orchestrator.dist import layout
from tests.support.android import run_on
from tests.support.cli import orchestrate
from tests.support.judges import wheel

_ASK = """
import sys, numpy, onnxruntime
assert onnxruntime.__version__ == "1.21.0"
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
if sys.argv[3] != "host":
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
session = onnxruntime.InferenceSession(sys.argv[1], options)
feed = {each.name: numpy.load(file) for each, file in zip(session.get_inputs(), sys.argv[4:])}
results = session.run(None, feed)
rows = lambda maps: numpy.float32([list(each.values()) for each in maps])
numpy.savez(sys.argv[2], *(rows(x) if isinstance(x, list) else x for x in results))
"""


def each(option, values):
    return [word for value in values for word in (option, value)]


def build(folder, abi, models, *flags, arguments=()):
    words = ["--abi", abi, *each("--model", models), *each("-D", flags), *arguments]
    orchestrate("build", "onnxruntime", *words, cwd=folder)
    return folder / "dist"


def saved(folder, arrays):
    files = [folder / f"input{number}.npy" for number in range(len(arrays))]
    for file, array in zip(files, arrays, strict=True):
        np.save(file, array)
    return files


def wheels_results(model, inputs, abi="host"):
    """From the .onnx file: at the wheel's own settings, or for a phone with no fusions.

    A fused kernel rounds in this processor's way. One int8 step moves MiniLM's result by a tenth.
    """
    results = inputs[0].with_name("wheel.npz")
    environment = os.environ | {"PYTHONPATH": str(wheel("onnxruntime", "pinned-judges"))}
    command = [sys.executable, "-c", _ASK, model, results, abi, *inputs]
    subprocess.run(command, env=environment, check=True)
    with np.load(results) as arrays:
        return list(arrays.values())


def run_with(dist, abi, model, inputs, *arguments):
    runner = dist / layout.programs(abi) / "onnxruntime_runner"
    words = ["run", model, "--threads", "1", *each("--input", inputs), *arguments]
    return run_on(abi, runner, *words, library_dirs=[dist / layout.libraries(abi)])


def results_of(dist, abi, model, inputs, count, *arguments):
    files = [inputs[0].with_name(f"result{number}.npy") for number in range(count)]
    process = run_with(dist, abi, model, inputs, *each("--output", files), *arguments)
    assert process.returncode == 0, f"exit {process.returncode}: {process.stderr}"
    return [np.load(file) for file in files]


def assert_close(results, wanted, tolerance):
    for result, expected in zip(results, wanted, strict=True):
        assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
        assert np.isfinite(expected).all()
        difference, size = map(
            np.linalg.norm, (np.float64(result) - expected, np.float64(expected))
        )
        assert difference <= (tolerance * size if expected.dtype.kind == "f" else 0)


def assert_equals_wheel(dist, abi, name, case, folder, *arguments, model=None):
    inputs = saved(folder, case.inputs()[0])
    wanted = wheels_results(case.file(), inputs, abi)
    model = model or dist / layout.assets(abi) / f"{name}.ort"
    results = results_of(dist, abi, model, inputs, len(wanted), *arguments)
    assert_close(results, wanted, case.tolerance)
