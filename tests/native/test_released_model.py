"""A model that a release compiled still builds, packages and runs, with today's runtime."""

from pathlib import Path

import numpy as np
import pytest

from orchestrator import api
from tests.released import model
from tests.support import models
from tests.support.shipping import members

COMPILED = sorted(Path(model.__file__).parent.glob("*/compiled"))


@pytest.mark.parametrize("compiled", COMPILED, ids=lambda folder: folder.parent.name)
def test_from_its_library_to_the_right_answer(compiled, android_abi, tmp_path):
    library = compiled / android_abi / "libdense.so"
    options = api.BuildOptions(abis=[android_abi], models=[library], out=tmp_path)
    api.build(api.plan(api.load_recipe("tvm-runtime"), options))
    (made,) = api.package(tmp_path)
    assert not api.audit([made.aar]).failed(strict=True)
    held = members(made.aar)
    assert held[f"jni/{android_abi}/libdense.so"] == library.read_bytes()
    assert held["assets/dense.weights"] == (compiled / "dense.weights").read_bytes()

    (result,) = models.run(library, android_abi, model.INPUT)
    np.testing.assert_array_equal(result, model.EXPECTED, strict=True)
