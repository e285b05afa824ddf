"""Checking each condition on sizes once, in one kernel, as soon as its sizes are known."""

from collections import defaultdict

import tvm_ffi

from orchestrator.runtimes.tvm.compiler.ir.graph import Check, Condition, Graph, Measure, Step
from orchestrator.runtimes.tvm.compiler.ir.shapes import Expr


def hoist_checks(graph: Graph) -> None:
    seen: dict[int, list[Expr]] = defaultdict(list)
    conditions: list[Condition] = []
    steps: list[Step] = [Check(conditions)]

    def is_new(condition: Expr) -> bool:
        alike = seen[tvm_ffi.structural_hash(condition)]
        alike.append(condition)
        return not any(tvm_ffi.structural_equal(condition, other) for other in alike[:-1])

    for step in graph.steps:
        if isinstance(step, Check):
            conditions += [each for each in step.conditions if is_new(each.holds)]
        else:
            steps.append(step)
        if isinstance(step, Measure):
            steps.append(Check(conditions := []))
    graph.steps = [step for step in steps if not isinstance(step, Check) or step.conditions]
