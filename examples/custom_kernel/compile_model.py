"""Compile a model that calls example.group_sum with a nested array, and save an input for it."""

import sys

import numpy as np
import tvm
from tvm import relax

from orchestrator import api

GROUPS = {"main": [[0, 1], [2], [1, 2, 3]], "mistaken": [[0, 1], [2], [1, 2.5, 3]]}

builder = relax.BlockBuilder()
for name, groups in GROUPS.items():
    x = relax.Var("x", relax.TensorType((4,), "float32"))
    with builder.function(name, [x]):
        # A tuple reaches the kernel as an Array.
        nested = relax.Tuple([relax.Tuple(list(map(relax.prim_value, group))) for group in groups])
        sums = relax.TensorType((len(groups),), "float32")
        call = relax.call_dps_packed("example.group_sum", [x, nested], sums)
        builder.emit_func_output(builder.emit(call))

abi = sys.argv[1] if len(sys.argv) > 1 else "arm64-v8a"
executable = tvm.compile(builder.get(), tvm.target.Target(api.tvm_target(abi)))
executable.export_library("libgroups.so", fcompile=api.ModelLinker(abi))
np.save("x.npy", np.array([1, 10, 100, 1000], "float32"))
