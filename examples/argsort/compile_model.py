"""Compile "the order of five numbers" for an ABI, and save an input for it."""

import sys

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

from orchestrator import api


@I.ir_module
class Argsort:
    @R.function
    def main(x: R.Tensor((5,), "float32")):
        return R.argsort(x)


abi = sys.argv[1] if len(sys.argv) > 1 else "arm64-v8a"
target = tvm.target.Target(api.tvm_target(abi))
# This pipeline turns the operator into a call to tvm.contrib.sort.argsort.
executable = tvm.compile(Argsort, target, relax_pipeline=relax.get_default_pipeline(target))
executable.export_library("libargsort.so", fcompile=api.ModelLinker(abi))
np.save("x.npy", np.array([30, 10, 50, 20, 40], "float32"))
