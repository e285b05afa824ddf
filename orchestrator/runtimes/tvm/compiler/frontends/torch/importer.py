"""The importer of torch.export's .pt2 files."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind, OutputKind

from orchestrator.errors import InputError
from orchestrator.runtimes.tvm.compiler.frontends.imported import (
    Arrays,
    Imported,
    Input,
    Shapes,
    graph_with,
    unsupported,
    with_shapes,
)
from orchestrator.runtimes.tvm.compiler.frontends.torch.archive import Archive, read_archive
from orchestrator.runtimes.tvm.compiler.frontends.torch.call import dtype_name
from orchestrator.runtimes.tvm.compiler.frontends.torch.conditions import Conditions
from orchestrator.runtimes.tvm.compiler.frontends.torch.graph import (
    GraphConverter,
    in_simple_operators,
)
from orchestrator.runtimes.tvm.compiler.frontends.torch.linalg import STAND_INS
from orchestrator.runtimes.tvm.compiler.ir.graph import Node, constant
from orchestrator.runtimes.tvm.compiler.passes.views import row_major


def _user_inputs(program: ExportedProgram) -> dict[str, Any]:
    """As torch.export describes them. An argument that is no tensor has kept its one value."""
    examples = {node.name: node.meta.get("val") for node in program.graph.nodes}
    specs = (s for s in program.graph_signature.input_specs if s.kind == InputKind.USER_INPUT)
    return {s.arg.name: getattr(s.arg, "value", examples[s.arg.name]) for s in specs}


def _stored(program: ExportedProgram) -> dict[str, Any]:
    """Parameters, buffers and constants, by the graph's names for them."""
    values = {**program.state_dict, **program.constants}
    return {s.arg.name: values[s.target] for s in program.graph_signature.input_specs if s.target}


def _supported(path: Path, what: str, value: Any) -> str:
    """Its dtype."""
    try:
        if not isinstance(value, torch.Tensor) or value.layout != torch.strided:
            raise ValueError("it is not a dense tensor")
        return dtype_name(value.dtype)
    except ValueError as error:
        fix = "export the model with dense tensors of floats or integers, as model.float() gives"
        raise InputError(f"cannot compile {what} of {path.name}: {error}", fix=fix) from error


def _declared(path: Path, name: str, example: torch.Tensor) -> Input:
    dtype = _supported(path, f"the input {name}", example)
    return Input(name, tuple(n if isinstance(n, int) else str(n) for n in example.shape), dtype)


def _results(program: ExportedProgram, outputs: Sequence[Any]) -> list[Any]:
    specs = zip(program.graph_signature.output_specs, outputs, strict=True)
    return [x for spec, x in specs if spec.kind == OutputKind.USER_OUTPUT and x is not None]


def _run(program: ExportedProgram, inputs: Sequence[Input], arrays: Arrays) -> Arrays:
    given = {i.name: torch.from_numpy(np.array(a)) for i, a in zip(inputs, arrays, strict=True)}
    tokens = dict.fromkeys(program.graph_signature.input_tokens, torch.empty(0))
    values = tokens | _stored(program) | _user_inputs(program) | given
    with torch.no_grad():
        outputs = program.graph_module(
            *(values[s.arg.name] for s in program.graph_signature.input_specs)
        )
    return [x.detach().numpy() for x in _results(program, outputs)]


def _samples(leaves: Sequence[Any], inputs: Sequence[Input]) -> dict[str, NDArray[Any]]:
    tensors = [x.detach().numpy() for x in leaves if isinstance(x, torch.Tensor)]
    names = [each.name for each in inputs]
    return dict(zip(names, tensors, strict=True)) if len(tensors) == len(names) else {}


def _losses(path: Path, program: ExportedProgram, names: Mapping[str, str]) -> Iterator[str]:
    for spec in program.graph_signature.output_specs:
        if spec.kind == OutputKind.USER_INPUT_MUTATION:
            yield f"the input {spec.target} stays as it is, though PyTorch would overwrite it"
        elif spec.kind not in (OutputKind.USER_OUTPUT, OutputKind.TOKEN):
            name = names.get(spec.target, spec.target)
            raise InputError(
                f"{path.name} changes {name} as it runs, and a compiled model has no state",
                fix="export the model after eval(), with any state as an argument and a result",
            )
    for name, value in _user_inputs(program).items():
        if not isinstance(value, torch.Tensor):
            yield f"{name} is no input: it was exported as {value!r}"


def convert(archive: Archive, path: Path, shapes: Shapes) -> Imported:
    original, guards, leaves, names = archive
    program = in_simple_operators(original)
    notes, examples = list(_losses(path, program, names)), _user_inputs(program)
    if leaves is None:
        notes.append("its example inputs are left unread, since they hold Python objects")
    values = {n: x for n, x in examples.items() if isinstance(x, int | float | str | None)}
    declared = [_declared(path, name, x) for name, x in examples.items() if name not in values]
    graph = graph_with(inputs := with_shapes(declared, shapes))
    known: dict[str, Any] = values | {node.name: node for node in graph.inputs}
    used = {node.name for node in program.graph.nodes if node.users}
    for name, tensor in _stored(program).items():
        if name in used:
            _supported(path, name, tensor)
            known[name] = graph.add(constant(tensor.detach().numpy()))

    conditions = Conditions(graph)
    conditions.add_ranges(program)
    conditions.add_guards(guards)
    converter = GraphConverter(graph, conditions.symbols)
    outputs = _results(program, converter.convert(program.graph, known))
    if converter.failures:
        raise unsupported(path, converter.failures)
    if not outputs or not all(isinstance(output, Node) for output in outputs):
        raise InputError(f"the outputs of {path.name} are not all tensors", fix="export only those")
    graph.outputs = [row_major(graph, output) for output in outputs]
    return Imported(
        graph=graph,
        inputs=inputs,
        framework="PyTorch",
        reference=partial(_run, original, inputs),
        samples=_samples(leaves or (), inputs),
        notes=[*notes, *conditions.notes],
        stand_ins=STAND_INS,
    )


def load(path: Path, shapes: Shapes) -> Imported:
    with warnings.catch_warnings(action="ignore"):
        return convert(read_archive(path), path, shapes)
