"""Moving weights to a file, and what the planner and the audit make of a wrong one."""

import shutil

import numpy as np
import pytest
import tvm
from tvm import relax

from orchestrator import api
from orchestrator.errors import InputError
from orchestrator.runtimes.tvm.compiler.passes.externalize import externalize
from tests.support import models, weights

ABI = "arm64-v8a"


def file_of(module):
    return weights.content_of(externalize(module, "wide")[1])


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiled")
    weights.export(folder, ABI, how="tar")
    return folder


@pytest.fixture
def copy(compiled, tmp_path):
    shutil.copytree(compiled, tmp_path, dirs_exist_ok=True)
    return tmp_path / ABI / "wide.tar", tmp_path / "wide.weights"


def plan(*files, abis=(ABI,)):
    return api.plan(api.load_recipe("tvm-runtime"), api.BuildOptions(abis=abis, models=files))


def test_the_model_still_runs_in_this_process():
    module, moved = externalize(weights.network(), "my wide")
    assert moved.name == "my_wide.weights"
    executable = weights.lowered(module, "host")
    with moved.in_this_process():
        main = relax.VirtualMachine(executable, tvm.cpu())["main"]
        outputs = main(tvm.runtime.tensor(models.inputs("argsort")[0]))
    weights.check([each.numpy() for each in outputs])


def test_few_weights_stay_in_the_library():
    module = models.convnet()
    same, moved = externalize(module, "wide")
    assert same.same_as(module) and moved is None


def test_order_and_repetition_do_not_change_the_file():
    a, b = np.random.default_rng(0).random((2, 100_000), "float32")

    def content(*arrays):
        constants = [relax.const(array) for array in arrays]
        return file_of(models.module(lambda _: relax.Tuple(constants)))

    assert content(a, b) == content(b, a, a) != content(a, b.reshape(2, -1))


def test_the_model_turns_the_feature_on(copy):
    assert "USE_WEIGHTS_FILE" in {flag.name for flag in plan(copy[0])[0].flags if flag.value}


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda data: data[:-1], "truncated"),
        (lambda data: data + b"\n", "too long"),
        (lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], "damaged"),
        (
            lambda _: file_of(weights.network(1)),
            "another compilation",
        ),
        (lambda _: b"version https://git-lfs.github.com/spec/v1\n", "LFS"),
        (lambda _: b"", "empty"),
    ],
)
def test_a_wrong_file_is_refused(copy, change, problem):
    model, file = copy
    file.write_bytes(change(file.read_bytes()))
    with pytest.raises(InputError, match=problem):
        plan(model)
    (finding,) = (f for f in api.audit([model]).findings if f.code == "missing-model-data")
    assert problem in finding.message


def test_a_missing_file_is_refused(copy):
    model, file = copy
    assert "missing-model-data" not in {f.code for f in api.audit([model]).findings}
    file.unlink()
    with pytest.raises(InputError, match=r"wide\.weights, which is neither beside it nor above"):
        plan(model)
    assert "missing-model-data" in {f.code for f in api.audit([model]).findings}


def test_the_file_is_not_a_model(copy):
    with pytest.raises(InputError, match="holds only weights"):
        plan(copy[1])


def test_two_abis_cannot_bring_different_weights(copy, tmp_path):
    other, _ = weights.export(tmp_path / "other", "x86_64", seed=1, how="tar")
    with pytest.raises(InputError, match=r"different weights, both in wide\.weights"):
        plan(copy[0], other, abis=(ABI, "x86_64"))
