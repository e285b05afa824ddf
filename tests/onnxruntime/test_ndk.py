"""The same cut, through a real NDK."""

from tests.onnxruntime.published import CASES, gather
from tests.onnxruntime.running import assert_equals_wheel, build
from tests.support.ndk import ndk_that_builds


def test_silero(tmp_path):
    arguments, models = ["--ndk", ndk_that_builds("onnxruntime")], gather(tmp_path, ["silero"])
    dist = build(tmp_path, "arm64-v8a", models, "USE_JAVA=ON", arguments=arguments)
    assert_equals_wheel(dist, "arm64-v8a", "silero", CASES["silero"], tmp_path)
