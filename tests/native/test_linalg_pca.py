"""examples/pca, compiled by TVM and run on the runtime."""

import subprocess
import sys

import numpy as np
import pytest

from tests.support import models
from tests.support.cli import ROOT


@pytest.fixture(scope="module")
def model(abi, tmp_path_factory):
    path = tmp_path_factory.mktemp("pca") / "libpca.so"
    subprocess.run([sys.executable, ROOT / "examples/pca/compile.py", abi, path], check=True)
    return path


def test_pca_agrees_with_numpy(abi, model):
    x = (np.random.default_rng(0).normal(size=(100, 8)) * np.arange(1, 9) + 5).astype("float32")
    projected, variance = models.run(model, abi, x, results=2)

    variances, axes = np.linalg.eigh(np.cov(x.T))
    expected = (x - x.mean(0)) @ axes[:, [-1, -2]]
    np.testing.assert_allclose(variance, variances[[-1, -2]], rtol=1e-4)
    signs = np.sign((projected * expected).sum(0))
    np.testing.assert_allclose(projected * signs, expected, atol=1e-3)


def test_a_kernel_error_reaches_the_caller_of_the_model(abi, model):
    x = np.full((100, 8), np.nan, "float32")
    run = models.try_run(model, abi, x, results=2)
    assert run.returncode != 0
    assert "svd: the input holds NaN or infinity" in run.stderr
