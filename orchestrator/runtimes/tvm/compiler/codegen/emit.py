"""From a graph to a kernel for each group, and the Relax function that calls them in turn."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import tvm
from tvm import relax, tirx

from orchestrator.runtimes.tvm.compiler.codegen import gemm, loops
from orchestrator.runtimes.tvm.compiler.codegen.fused_kernel import GroupKernel, stored_shape
from orchestrator.runtimes.tvm.compiler.codegen.targets import Machine
from orchestrator.runtimes.tvm.compiler.ir.builder import Kernel
from orchestrator.runtimes.tvm.compiler.ir.graph import (
    Call,
    Check,
    Constant,
    External,
    Graph,
    Measure,
    Node,
    Product,
    Routine,
)
from orchestrator.runtimes.tvm.compiler.ir.shapes import Expr, index
from orchestrator.runtimes.tvm.compiler.passes.fuse import Group, fuse

_NO_RESULT = relax.TensorType([1], "int8")


def _type_of(node: Node) -> relax.TensorType:
    return relax.TensorType(stored_shape(node), node.dtype)


def _relax_constant(node: Constant) -> Expr:
    constant = relax.const(np.asarray(node.array, order="C"), node.dtype)
    # From here on they share their memory, so that the weights are held once.
    node.array = np.from_dlpack(constant.value)
    return constant


class Program:
    """A graph with its groups, which are the same for every machine."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.groups = graph, fuse(graph)
        self.constant = cache(_relax_constant)

    def _kernel(self, group: Group, machine: Machine) -> GroupKernel:
        kernel = GroupKernel(self.graph, group, self.groups)
        if group.root.is_empty:
            return kernel
        if group.anchor is None:
            loops.element_wise(kernel, machine)
        elif isinstance(group.anchor, Product):
            gemm.product(kernel, group.anchor, machine)
        else:
            loops.reduction(kernel, group.anchor, machine)
        return kernel

    def scheduled(self, machine: Machine, report: Callable[[int, int], None]) -> tvm.IRModule:
        """`report` hears how many kernels are written, of how many."""
        main, written = _Main(self), 0
        with main.builder.function("main", list(main.values.values()), pure=False):
            for step in self.graph.steps:
                if isinstance(step, Check):
                    main.check(step)
                elif isinstance(step, Call):
                    main.call(step)
                elif group := self.groups.get(step):
                    report(written, len(self.groups))
                    main.fused(group, self._kernel(group, machine))
                    written += 1
            outputs = main.of(self.graph.outputs)
            main.builder.emit_func_output(relax.Tuple(outputs) if outputs[1:] else outputs[0])
        return main.builder.get()


class _Main:
    def __init__(self, program: Program) -> None:
        self.builder, self._constant = relax.BlockBuilder(), program.constant
        self.values: dict[Node, Expr] = {
            node: relax.Var(node.name, _type_of(node)) for node in program.graph.inputs
        }

    def of(self, nodes: Sequence[Node]) -> list[Expr]:
        return [self._constant(n) if isinstance(n, Constant) else self.values[n] for n in nodes]

    def _run(self, name: str, function: tirx.PrimFunc, arguments: list[Expr], ty: Expr) -> Expr:
        # The underscore keeps a kernel from taking the place of one of libm's functions.
        callee = self.builder.add_func(function, f"{name}_")
        return self.builder.emit(relax.call_tir(callee, arguments, ty), "tensor")

    def fused(self, group: Group, kernel: GroupKernel) -> None:
        function, sizes = kernel.finish()
        name = "_".join(list(dict.fromkeys(node.name for node in group.members))[:4])
        arguments = [*self.of(list(kernel.inputs)), *sizes]
        self.values[group.root] = self._run(name, function, arguments, _type_of(group.root))

    def check(self, check: Check) -> None:
        kernel = Kernel()
        for condition, problem in check.conditions:
            kernel.require(condition, "ValueError", problem)
        self._run("check_sizes", *kernel.finish(), _NO_RESULT)

    def call(self, call: Call) -> None:
        emit, inputs = self.builder.emit, self.of(call.inputs)
        types = list(map(_type_of, call.results))
        if isinstance(call, Routine):
            (ty,) = types or [_NO_RESULT]
            result = self._run(call.name, call.function, [*inputs, *call.sizes], ty)
            self.values.update(dict.fromkeys(call.results, result))
        elif isinstance(call, External):
            results = [emit(relax.op.builtin.alloc_tensor(t.shape, str(t.dtype), 0)) for t in types]
            settings = [
                tvm.ir.StringImm(each) if isinstance(each, str) else index(each)
                for each in call.settings
            ]
            function, nothing = relax.ExternFunc(call.name), tvm.ir.TupleType([])
            emit(relax.Call(function, [*inputs, *results, *settings], ty_args=[nothing]))
            self.values.update(zip(call.results, results, strict=True))
        else:
            assert isinstance(call, Measure)
            open_shape = relax.ShapeType(ndim=len(call.sizes))
            read = relax.call_pure_packed("vm.builtin.tensor_to_shape", *inputs, ty_args=open_shape)
            self.builder.match_cast(emit(read), relax.ShapeType(call.sizes))
