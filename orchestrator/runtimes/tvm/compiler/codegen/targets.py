"""What the kernels need to know of each ABI's processors."""

import sys
from dataclasses import dataclass

import tvm

from orchestrator.android.abi import HOST
from orchestrator.runtimes.tvm.link import tvm_target


@dataclass(frozen=True)
class Machine:
    target: tvm.target.Target
    lanes: int
    """The float32 in one step of a loop: two registers, so that their latencies overlap."""
    rows: int
    columns: int
    """Of the tile of sums that a product keeps in registers, beside one row of operands."""


_SHAPES = {
    "arm64-v8a": (8, 5, 16),
    "armeabi-v7a": (8, 4, 8),
    "x86": (8, 2, 8),
    "x86_64": (8, 4, 8),
}
_SHAPES_BY_FEATURE = {"avx512f": (32, 12, 16), "avx": (16, 6, 16), "neon": _SHAPES["arm64-v8a"]}


def machine_for(abi: str) -> Machine:
    if abi != HOST:
        return Machine(tvm.target.Target(tvm_target(abi)), *_SHAPES[abi])
    # A virtual machine may lack features that its processor's name promises.
    features = dict(tvm.get_global_func("tvm.codegen.llvm.GetHostCPUFeatures")())
    flags = sorted(f"{'+' if is_there else '-'}{name}" for name, is_there in features.items())
    cpu = tvm.target.codegen.llvm_get_system_cpu()
    settings = {**tvm_target(abi), "mcpu": cpu, "mattr": flags}
    if sys.platform == "win32":
        # This code is only ever run by LLVM's JIT, which aborts on COFF unless the system happens
        # to map its sections in order.
        settings["mtriple"] = f"{tvm.target.codegen.llvm_get_system_triple()}-elf"
    target = tvm.target.Target(settings)
    shapes = (shape for name, shape in _SHAPES_BY_FEATURE.items() if features.get(name))
    return Machine(target, *next(shapes, _SHAPES["x86_64"]))
