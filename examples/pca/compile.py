"""Compile a model that projects 100 samples of 8 features onto their two principal components.

python compile.py arm64-v8a libpca.so
"""

import argparse

import tvm
from tvm import relax

from orchestrator import api

SAMPLES, FEATURES, COMPONENTS = 100, 8, 2


def tensor(*shape):
    return relax.TensorType(shape, "float32")


def pca():
    """`main(x)` returns the projected samples, and the variance along each component."""
    builder = relax.BlockBuilder()
    x = relax.Var("x", tensor(SAMPLES, FEATURES))
    with builder.function("main", [x]):
        centred = builder.emit(x - relax.op.mean(x, axis=0, keepdims=True))
        # TVM allocates u, s and vh, and the runtime's LAPACK fills them.
        results = [tensor(SAMPLES, FEATURES), tensor(FEATURES), tensor(FEATURES, FEATURES)]
        svd = builder.emit(relax.call_dps_packed("tvm.contrib.linalg.svd", [centred], results))
        s, axes = (relax.op.strided_slice(svd[i], [0], [0], [COMPONENTS]) for i in (1, 2))
        projected = builder.emit(relax.op.matmul(centred, relax.op.permute_dims(axes)))
        variance = builder.emit(s * s / relax.const(SAMPLES - 1, "float32"))
        builder.emit_func_output((projected, variance))
    return builder.get()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("abi")
    parser.add_argument("output")
    arguments = parser.parse_args()
    model = tvm.compile(pca(), tvm.target.Target(api.tvm_target(arguments.abi)))
    model.export_library(arguments.output, fcompile=api.ModelLinker(arguments.abi))


if __name__ == "__main__":
    main()
