"""The same cut, through a real NDK."""

import numpy as np

from tests.libtorch.running import assert_equals_pytorch
from tests.support.cli import orchestrate
from tests.support.ndk import real_ndk


def test_a_network_with_a_pca_inside(models, files, tmp_path):
    abi, model = "arm64-v8a", files / "pca.ptl"
    words = ["--abi", abi, "--ndk", real_ndk(), "-DUSE_JAVA=ON", "--model", model]
    orchestrate("build", *words, cwd=tmp_path)
    x = np.random.default_rng(0).normal(size=(40, 12)).astype(np.float32)
    assert_equals_pytorch(tmp_path / "dist", abi, model, models.seeded(models.Pca), [x], tmp_path)
