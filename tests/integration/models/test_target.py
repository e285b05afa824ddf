"""What TVM makes of the targets that `tvm_target` gives."""

import re

from tests.support import models


def uses_x18(**target_settings):
    executable = models.compile_module(models.convnet(), "arm64-v8a", **target_settings)
    (kernels,) = (module for module in executable.mod.imports if module.kind == "llvm")
    return bool(re.search(r"\b[wx]18\b", kernels.inspect_source("asm")))


def test_kernels_leave_androids_reserved_register_alone():
    assert not uses_x18()
    assert uses_x18(mtriple="aarch64-linux-android")
