"""The passes between kernels and LLVM. Our kernels skip most of TVM's forty, which are slow."""

from typing import Any

import tvm
from tvm import relax, tirx
from tvm.relax.backend.cpu_generic import pipeline

from orchestrator.runtimes.tvm.compiler.codegen.targets import Machine
from orchestrator.runtimes.tvm.compiler.ir.builder import LOWERED

_PIPELINE = "orchestrate"


def _passes() -> tuple[Any, ...]:
    usual, *finishers = tirx.get_tir_pipeline("default")
    passes = tirx.transform
    short = tvm.transform.Sequential([passes.VectorizeLoop(), passes.MakePackedAPI()])

    def lower(module: tvm.IRModule) -> tvm.IRModule:
        ours = short(passes.Filter(lambda function: LOWERED in function.attrs)(module))
        ours.update(usual(passes.Filter(lambda function: LOWERED not in function.attrs)(module)))
        return ours

    return lower, *finishers


tirx.compilation_pipeline.register_tir_pipeline(_PIPELINE, _passes)


def _sizes_in_order(module: tvm.IRModule, _: object) -> tvm.IRModule:
    """TVM derives sizes in the order of its own addresses, so no two runs would give one result.

    Each depends only on the sizes that were given, never on another that is derived.
    """
    for name, function in module.functions.items():
        if name.name_hint.startswith("shape_func") and isinstance(function.body, tirx.SeqStmt):
            stores = sorted(function.body.seq, key=lambda store: int(store.indices[0]))
            module[name] = function.with_body(tirx.SeqStmt(stores))
    return module


def build(module: tvm.IRModule, machine: Machine) -> relax.VMExecutable:
    target = machine.target
    passes = [*pipeline.dataflow_lower_passes(target)[1:], *pipeline.finalize_passes(target)]
    passes.append(tvm.transform.module_pass(_sizes_in_order, opt_level=0))
    return relax.build(
        module, target, relax_pipeline=tvm.transform.Sequential(passes), tir_pipeline=_PIPELINE
    )
