"""TVM's runtime, through a real NDK's own toolchain file and sysroot."""

import json

import numpy as np
import pytest

from orchestrator import api
from tests.support import graphs, models, networks
from tests.support.cli import orchestrate
from tests.support.ndk import real_ndk

FEATURES = api.load_recipe("tvm-runtime").spec.features
EVERYTHING = [f"-D{flag}=ON" for flag, feature in FEATURES.items() if feature.type != "list"]

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def with_ndk():
    return ["--ndk", real_ndk(), *EVERYTHING]


def test_it_builds_and_passes_the_gate(android_abi, with_ndk, tmp_path):
    process = orchestrate("build", "--abi", android_abi, *with_ndk, "--json", cwd=tmp_path)
    output = json.loads(process.stdout)
    assert output["builds"][0]["toolchain"]["kind"] == "ndk"
    is_old = int(output["builds"][0]["toolchain"]["version"].split(".")[0]) < 27
    # One note each for the library and the runner. Only 64-bit devices have 16 KB pages.
    notes = ["old-ndk"] * 2 if is_old and "64" in android_abi else []
    assert [finding["code"] for finding in output["findings"]] == ["unsafe-feature", *notes]


@pytest.mark.parametrize("name", models.MODULES)
def test_models_run(android_abi, with_ndk, name):
    model, expected = models.export(name, android_abi, "tar"), models.expected(name)
    inputs = models.inputs(name)
    results = models.run(model, android_abi, *inputs, results=len(expected), arguments=with_ndk)
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_allclose(result, wanted, rtol=1e-5)


def test_a_compiled_model_runs(android_abi, tmp_path):
    path, arguments = networks.mobilenet_v2(), ["--ndk", real_ndk(), "-DUSE_JAVA=ON"]
    library = graphs.compiled(path, android_abi, tmp_path).libraries[android_abi]
    graphs.assert_matches(library, android_abi, path, networks.image(), arguments=arguments)
