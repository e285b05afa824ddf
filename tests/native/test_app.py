"""One file that describes an app, and `run` on a model that must be compiled first."""

import json
import shutil

import numpy as np
import pytest

from orchestrator import api
from tests.support import graphs
from tests.support.cli import ROOT, orchestrate
from tests.support.generated import language_models, onnx_files, whisper_files
from tests.support.manual import follow
from tests.support.models import target_arguments
from tests.support.shipping import members

WEIGHTS = graphs.normal(150, 150)


def dense(path):
    return graphs.write(path, "(float[N, 150] x) => (y) { y = MatMul(x, w) }", w=WEIGHTS)


def input_and_result(folder):
    np.save(folder / "x.npy", x := np.linspace(-1, 1, 300, dtype="float32").reshape(2, 150))
    np.save(folder / "y.npy", x @ WEIGHTS)
    return "--input", "x.npy", "--expect", "y.npy"


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_the_example_with_three_models(android_abi, tmp_path):
    folder = shutil.copytree(ROOT / "examples/three_models", tmp_path / "app")
    file = folder / "orchestrate.toml"
    file.write_text(file.read_text().replace("arm64-v8a", android_abi))
    language_models.write(folder / "chat.gguf")
    (folder / "ggml-tiny.bin").write_bytes(whisper_files.model("Q8_0"))
    dense(folder / "intent.onnx")
    follow(folder / "README.md", folder, android_abi)

    aars = sorted(folder.glob("dist/package/*.aar"))
    llama, tvm, whisper = (members(aar).keys() for aar in aars)
    assert {f"jni/{android_abi}/libllama.so", "libs/llama.jar"} <= llama
    assert {f"jni/{android_abi}/libintent.so", "assets/intent.weights", "classes.jar"} <= tvm
    assert [name for name in whisper if name.startswith(("jni/", "libs/", "assets/"))] == [
        f"jni/{android_abi}/libwhisper.so"
    ]
    report = json.loads((folder / f"dist/reports/llama-cpp/{android_abi}.json").read_text())
    assert report["kept"]["ARCHITECTURES"] == ["llama"]
    together = api.audit([*aars, folder / "chat.gguf", folder / "ggml-tiny.bin"])
    assert [finding for finding in together.findings if finding.severity != "note"] == []

    target = target_arguments(android_abi)
    for model, *call in (
        ["intent.onnx", *input_and_result(folder)],
        ["chat.gguf", "--prompt", "a"],
    ):
        # It is the runtime that the app ships.
        said = orchestrate("run", model, *target, *call, cwd=folder).stderr
        assert f"[{android_abi}] up to date" in said


def test_run_compiles_first(abi, tmp_path):
    call = [*target_arguments(abi), "--recipe", "tvm-runtime", *input_and_result(tmp_path)]
    process = orchestrate("run", dense(tmp_path / "a.onnx"), *call, cwd=tmp_path)
    assert "result 1: it matches y.npy" in process.stdout
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.onnx", "x.npy", "y.npy"]


def test_run_writes_over_no_file_of_a_model_that_it_compiles(tmp_path):
    np.save(weights := tmp_path / "w.npy", np.ones((1, 4), "float32"))
    tensor = onnx_files.external(location="w.npy", offset=weights.stat().st_size - 16)
    model = onnx_files.model(onnx_files.node("Add", "x", "w"), tensors=[tensor])
    file = onnx_files.write(tmp_path / "a.onnx", model)
    process = orchestrate("run", file, "--abi", "host", "--output", weights, exits=2)
    assert "w.npy would overwrite the model" in process.stderr
