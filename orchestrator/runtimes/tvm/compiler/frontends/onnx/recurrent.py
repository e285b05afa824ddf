"""ONNX's recurrent layers."""

from functools import partial
from typing import Literal

from orchestrator.runtimes.tvm.compiler.frontends.onnx.call import Call, Converter
from orchestrator.runtimes.tvm.compiler.ir import scalars
from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ops import activations, moves, recurrent
from orchestrator.runtimes.tvm.compiler.ops.elementwise import rounded, widened
from orchestrator.runtimes.tvm.compiler.ops.recurrent import Activation, Cell, Layer

_ACTIVATIONS: dict[bytes, Activation] = {
    b"relu": activations.relu,
    b"sigmoid": activations.sigmoid,
    b"tanh": partial(scalars.call, "tanh"),
}
_USUAL = {"GRU": b"sigmoid tanh", "LSTM": b"sigmoid tanh tanh", "RNN": b"tanh"}
_IS_REVERSED = {"forward": [False], "reverse": [True], "bidirectional": [False, True]}


def _activations(call: Call, kind: str, direction: int) -> list[Activation]:
    usual = _USUAL[kind].split()
    names = [name.lower() for name in call.get("activations") or usual * 2]
    own = names[direction * len(usual) :][: len(usual)]
    if len(own) != len(usual) or not _ACTIVATIONS.keys() >= set(own):
        raise ValueError("only the activations Relu, Sigmoid and Tanh are supported")
    return [_ACTIVATIONS[name] for name in own]


def _recurrent(kind: Literal["GRU", "LSTM", "RNN"], call: Call) -> list[Node]:
    site, given, is_batch_first = call.site, call.tensor(), call.get("layout")
    directions = _IS_REVERSED[call.get("direction")]
    if call.optional(7):
        raise ValueError("peepholes are not supported")
    call.get("hidden_size")  # Its weights say so too.

    def swapped(x: Node) -> Node:
        return moves.transpose(site, x, [1, 0, 2]) if is_batch_first else x

    x, units = swapped(widened(site, given)), call.tensor(2).shape[2]
    rows, results = recurrent.GATES[kind] * units, []

    def part(position: int, number: int, *shape: int) -> Node:
        """That of one direction; zeros of `shape` if there is none."""
        if (whole := call.optional(position)) is None:
            return moves.broadcast(site, site.constant(0, x.dtype), shape)
        whole = swapped(whole) if position >= 5 else whole
        site.require_equal(whole.shape[:1], [len(directions)], "an input lacks a direction")
        return moves.select(site, widened(site, whole), 0, number)

    for number, is_reversed in enumerate(directions):
        bias, recurrent_bias = moves.split(site, part(3, number, 2 * rows), 0, [rows, rows])
        states = [part(n, number, x.shape[1], units) for n in range(5, 7 if kind == "LSTM" else 6)]
        layer = Layer(part(1, number), part(2, number), bias, recurrent_bias, states)
        cell = Cell(kind, _activations(call, kind, number), bool(call.get("linear_before_reset")))
        results.append(recurrent.recurrent(site, cell, x, layer, call.optional(4), is_reversed))
    every, *lasts = zip(*results, strict=True)
    hidden = moves.transpose(
        site, moves.stack(site, every, 1), [2, 0, 1, 3] if is_batch_first else range(4)
    )
    outputs = [hidden, *(swapped(moves.stack(site, each, 0)) for each in lasts)]
    return [rounded(site, each, given) for each in outputs]


OPERATORS: dict[str, Converter] = {
    "GRU": partial(_recurrent, "GRU"),
    "LSTM": partial(_recurrent, "LSTM"),
    "RNN": partial(_recurrent, "RNN"),
}
