"""Compiling a graph for `host` and running it in this process, which takes no link and no file."""

import ctypes
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from orchestrator.runtimes.tvm.compiler.codegen.llvm_pipeline import build
from orchestrator.runtimes.tvm.compiler.codegen.targets import machine_for
from orchestrator.runtimes.tvm.compiler.compare import running
from orchestrator.runtimes.tvm.compiler.driver import program_of
from orchestrator.runtimes.tvm.compiler.frontends.onnx import importer

M_PERTURB = -6
host = cache(lambda: machine_for("host"))


def imported(model):
    path = Path("model.onnx")
    return importer.convert(*importer.apart(model, path), path, {})


def runner(graph, stand_ins=None):
    """A context manager, which gives a function from arrays to arrays."""
    module = program_of(graph).scheduled(host(), lambda *_: None)
    return running(build(module, host()), None, stand_ins or {})


@contextmanager
def poisoned(byte):
    """glibc fills each new block with the complement of `byte`, so unwritten memory shows."""
    mallopt = ctypes.CDLL(None).mallopt
    assert mallopt(M_PERTURB, byte)
    try:
        yield
    finally:
        mallopt(M_PERTURB, 0)
