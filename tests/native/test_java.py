"""The Java API in a real JVM, on the host build."""

import base64
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from tvm import relax

from tests.support import models
from tests.support.runtime import built
from tests.support.shipping import members

pytestmark = pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")


def run(*command, env=None):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=env, timeout=300
    )
    # -Xcheck:jni only warns of most mistakes that Android's CheckJNI aborts on.
    assert done.returncode == 0 and "WARNING" not in done.stdout, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def runtime():
    return built("host", USE_JAVA=True)


@pytest.fixture(scope="module")
def classes(runtime, tmp_path_factory):
    jar, folder = runtime.root / "java/classes.jar", tmp_path_factory.mktemp("classes")
    source = Path(__file__).parent / "java/Scenarios.java"
    run("javac", "--release", "8", "-cp", jar, "-d", folder, source)
    return f"{jar}{os.pathsep}{folder}"


@pytest.fixture(scope="module")
def java(runtime, classes):
    """Runs a scenario. As in an app, only the loader knows where the libraries are."""
    folders = f"{runtime.library_dir}:{models.export('argsort', 'host').parent}"

    def scenario(*arguments, options=("-cp", classes)):
        environment = os.environ | {"LD_LIBRARY_PATH": folders}
        return run("java", "-Xcheck:jni", *options, "Scenarios", *arguments, env=environment)

    return scenario


def check_results(java, model, expected, tmp_path):
    models.inputs("argsort")[0].tofile(tmp_path / "input")
    assert java("print", model, tmp_path / "input").splitlines() == [
        f"{array.dtype.name.upper()}{list(array.shape)};{base64.b64encode(array.tobytes()).decode()}"
        for array in expected
    ]


def test_argsort_by_name(java, tmp_path):
    check_results(java, "argsort", models.expected("argsort"), tmp_path)


def test_a_stock_model_by_path(java, tmp_path):
    check_results(java, models.export("topk", "host", "stock"), models.expected("topk"), tmp_path)


def test_nested_tuples_shapes_and_numbers(java, tmp_path):
    def body(builder, x):
        numbers = relax.Tuple([relax.prim_value(5), relax.prim_value(0.5)])
        positive = builder.emit(relax.op.greater(x, relax.const(0, "float32")))
        return relax.Tuple([relax.ShapeExpr([3, 7]), builder.emit(numbers), positive])

    executable = models.compile_module(models.module(body, ((3, 7), "float32")), "host")
    model = models.export_executable(executable, "host", tmp_path / "libmixed.so")
    expected = [np.array([3, 7]), np.array(5), np.array(0.5), models.inputs("argsort")[0] > 0]
    check_results(java, model, expected, tmp_path)


@pytest.mark.parametrize("scenario", ["buffers", "errors", "closing", "forgetting", "threads"])
def test_scenario(java, scenario):
    assert java(scenario) == ""


@pytest.mark.skipif(not shutil.which("proguard"), reason="needs ProGuard")
def test_the_keep_rules_survive_shrinking(runtime, classes, java, tmp_path):
    shrunk = tmp_path / "shrunk.jar"
    run(
        *("proguard", "-injars", classes, "-outjars", shrunk),
        f"@{runtime.root / 'java/proguard.txt'}",
        "-keep class Scenarios { public *; }",
        # Debian's ProGuard cannot read a current JDK's classes, which these steps need.
        *("-dontwarn", "-dontoptimize", "-dontpreverify"),
    )
    assert "orchestrate/tvm/Device.class" not in members(shrunk)
    for scenario in ("buffers", "errors"):
        assert java(scenario, options=("-noverify", "-cp", shrunk)) == ""


def test_the_jar_is_java_8_and_the_same_for_every_abi(runtime, abi):
    jar = built(abi, USE_JAVA=True).root / "java/classes.jar"
    assert jar.read_bytes() == (runtime.root / "java/classes.jar").read_bytes()
    assert {data[6:8] for data in members(jar).values() if data} == {(52).to_bytes(2)}
