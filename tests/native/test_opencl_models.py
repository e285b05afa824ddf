"""Models that stock TVM compiles for OpenCL, through `orchestrate run`."""

import numpy as np
import pytest

from tests.support import models
from tests.support.opencl import MANIFEST_LINE, compiled
from tests.support.opencl_models import Operators

WITH_OPENCL = ["-D", "USE_OPENCL=ON"]
OPERATORS = {
    "elementwise": ([(37, 8), (37, 8)], lambda x, y: np.exp(x) * y + 1.5),
    "reduction": ([(37, 300)], lambda x: x.sum(axis=1)),
    "matmul": ([(37, 24), (24, 40)], np.matmul),
}


def run_operator(abi, name):
    shapes, reference = OPERATORS[name]
    random = np.random.default_rng(0)
    arrays = [random.normal(size=shape).astype("float32") for shape in shapes]
    arguments = [*WITH_OPENCL, "--on", "opencl", "--function", name]
    outcome = models.try_run(compiled(Operators, abi), abi, *arrays, arguments=arguments)
    return outcome, reference(*arrays)


@pytest.mark.parametrize("name", OPERATORS)
def test_pocl_gives_numpys_answers(name):
    outcome, expected = run_operator("host", name)
    assert outcome.returncode == 0, outcome.stderr
    np.testing.assert_allclose(outcome.outputs[0], expected, rtol=1e-5, atol=1e-5)
    assert "platform: Portable Computing Language" in outcome.stdout + outcome.stderr


def test_a_phone_without_a_driver_runs_cpu_models(android_abi):
    model = models.export("plus_one", android_abi)
    outputs = models.run(model, android_abi, *models.inputs("plus_one"), arguments=WITH_OPENCL)
    np.testing.assert_array_equal(outputs, models.expected("plus_one"))


def test_a_phone_without_a_driver_refuses_an_opencl_model(android_abi):
    outcome, _ = run_operator(android_abi, "elementwise")
    assert outcome.returncode == 3
    assert "no OpenCL device on the Android device" in outcome.stderr
    assert MANIFEST_LINE in outcome.stderr
