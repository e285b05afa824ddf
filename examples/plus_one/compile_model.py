"""Compile "add one to four int64 numbers" for an ABI, and save an input for it."""

import sys

import numpy as np
import tvm
from tvm.script import ir as I
from tvm.script import relax as R

from orchestrator import api


@I.ir_module
class PlusOne:
    @R.function
    def main(x: R.Tensor((4,), "int64")):
        return R.add(x, R.const(1, "int64"))


abi = sys.argv[1] if len(sys.argv) > 1 else "arm64-v8a"
executable = tvm.compile(PlusOne, tvm.target.Target(api.tvm_target(abi)))
executable.export_library("libplus_one.so", fcompile=api.ModelLinker(abi))
np.save("x.npy", np.array([-1, 0, 41, 2**32 - 1], "int64"))
