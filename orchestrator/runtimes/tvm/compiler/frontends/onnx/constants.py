"""Nodes that cannot be compiled, but need not be: ONNX's own code works them out on constants."""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from orchestrator.runtimes.tvm.compiler.frontends.onnx.values import Value, is_constant
from orchestrator.runtimes.tvm.compiler.ir.graph import Graph, Node
from orchestrator.runtimes.tvm.compiler.passes.fold import constant_value

_NEVER_CONSTANT = ("Random", "Bernoulli", "Multinomial", "Dropout", "Loop", "Scan")
_SMALL_BYTES = 64 * 1024


def evaluate(
    graph: Graph, node: onnx.NodeProto, inputs: Sequence[Value], opsets: Mapping[str, int]
) -> list[Value] | None:
    """Its outputs, if it can give them."""
    if node.domain not in ("", "ai.onnx") or node.op_type.startswith(_NEVER_CONSTANT):
        return None
    copy = onnx.NodeProto()
    copy.CopyFrom(node)
    copy.input[:] = [f"input{i}" if value is not None else "" for i, value in enumerate(inputs)]
    feeds: dict[str, Value] = {
        name: constant_value(graph, value) if isinstance(value, Node) else value
        for name, value in zip(copy.input, inputs, strict=True)
        if name
    }
    if not all(map(is_constant, feeds.values())):
        return None
    # Given a bare node, the evaluator would take the newest version of its operator.
    ends = ([onnx.ValueInfoProto(name=n) for n in names if n] for names in (feeds, copy.output))
    evaluator = ReferenceEvaluator(onnx.helper.make_graph([copy], "node", *ends), dict(opsets))
    with np.errstate(all="ignore"):
        arrays = list(map(np.asarray, evaluator.run(None, feeds)))
    # A table of 4-bit numbers would only enlarge the weights.
    allowed = max(_SMALL_BYTES, sum(value.nbytes for value in feeds.values()))
    if node.op_type in ("Cast", "DequantizeLinear") and arrays[0].nbytes > allowed:
        return None
    return [arrays.pop(0) if name else None for name in copy.output]
