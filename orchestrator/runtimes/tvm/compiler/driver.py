"""One job, from the framework's file to a library for each ABI and the weights for all."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import tvm
from tvm import relax

from orchestrator.android.abi import HOST
from orchestrator.errors import CompileError, OrchestrateError
from orchestrator.runtimes.compiling import Job, Summary
from orchestrator.runtimes.signature import Tensor
from orchestrator.runtimes.tvm.compiler.codegen.emit import Program
from orchestrator.runtimes.tvm.compiler.codegen.llvm_pipeline import build
from orchestrator.runtimes.tvm.compiler.codegen.targets import machine_for
from orchestrator.runtimes.tvm.compiler.compare import compare, running
from orchestrator.runtimes.tvm.compiler.frontends.imported import Imported, Importer
from orchestrator.runtimes.tvm.compiler.ir.graph import External, Graph, Node
from orchestrator.runtimes.tvm.compiler.ir.shapes import Size
from orchestrator.runtimes.tvm.compiler.ir.verify import verify
from orchestrator.runtimes.tvm.compiler.passes import ON_GRAPH
from orchestrator.runtimes.tvm.compiler.passes.externalize import Weights, externalize
from orchestrator.runtimes.tvm.compiler.samples import by_input
from orchestrator.runtimes.tvm.link import link_model
from orchestrator.runtimes.tvm.weights_file import WeightsReference
from orchestrator.system.progress import Progress
from orchestrator.toolchain.select import Toolchain


@contextmanager
def _as_our_error(model: Path) -> Iterator[None]:
    try:
        yield
    except (OrchestrateError, OSError):
        raise
    except Exception as error:  # TVM raises every kind.
        raise CompileError(
            f"cannot compile {model.name}",
            detail=f"{type(error).__name__}: {str(error).strip()[:600]}",
            fix="try fixing its inputs' sizes with --shape; ORCHESTRATE_TRACEBACK=1 shows more",
        ) from error


def _outputs(imported: Imported) -> list[Tensor]:
    graph = imported.graph
    named = {size for node in graph.inputs for size in node.shape if tvm.ir.is_prim_var(size)}

    def described(size: Size) -> int | str:
        return size if isinstance(size, int) else str(size.name) if size in named else "?"

    names = imported.output_names or map(str, range(1, len(graph.outputs) + 1))
    pairs = zip(names, graph.outputs, strict=True)
    return [Tensor(name, list(map(described, node.shape)), node.dtype) for name, node in pairs]


def _notes(graph: Graph) -> list[str]:
    slow = sorted({step.name for step in graph.steps if isinstance(step, Node)} & graph.serial)
    return [
        *sorted(graph.notes),
        *([f"on one thread and without vectors: {', '.join(slow)}"] if slow else []),
    ]


def program_of(graph: Graph) -> Program:
    for rewrite in ON_GRAPH.values():
        rewrite(graph)
    verify(graph)
    return Program(graph)


def _link(toolchain: Toolchain, output: str, objects: list[str], **_: object) -> None:
    link_model(toolchain, objects, Path(output))


def _compile(imported: Imported, job: Job, progress: Progress) -> Summary:
    task = job.model.name
    samples, outputs = by_input(imported.inputs, job.samples), _outputs(imported)
    progress.step(task, "fusing")
    program = program_of(imported.graph)
    distinct_weights: dict[WeightsReference, Weights] = {}

    @cache
    def built(abi: str) -> tuple[relax.VMExecutable, Weights | None]:
        machine = machine_for(abi)
        module = program.scheduled(machine, partial(progress.step, task, f"kernels for {abi}"))
        module, weights = externalize(module, job.weights_stem.name)
        if weights:
            weights = distinct_weights.setdefault(weights.reference, weights)
        return build(module, machine), weights

    for library, toolchain in job.libraries.items():
        executable, _ = built(toolchain.abi)
        progress.step(task, f"linking for {toolchain.abi}")
        executable.export_library(str(library), fcompile=partial(_link, toolchain))
    notes, agreement = [*imported.notes, *_notes(imported.graph)], None
    if job.compare:
        called = {step.name for step in imported.graph.steps if isinstance(step, External)}
        if not called.isdisjoint(imported.stand_ins):
            notes.append(
                f"the comparison uses {imported.framework}'s LAPACK in place of the runtime's"
            )
        # After the export: running an executable changes what TVM saves of it.
        with running(*built(HOST), imported.stand_ins) as run:
            progress.step(task, f"comparing with {imported.framework}")
            agreement, unproven = compare(
                imported, job.model, [each.name for each in outputs], samples, run
            )
        notes += unproven
    else:
        notes.append(f"not compared with {imported.framework}, as asked")
    assert len(distinct_weights) <= 1, "the weights depend on the ABI"
    for weights in distinct_weights.values():
        with job.weights_stem.with_name(weights.name).open("wb") as stream:
            weights.write(stream)
    return Summary([Tensor(*each) for each in imported.inputs], outputs, agreement, notes)


def compile_with(importer: Importer, job: Job, progress: Progress) -> Summary:
    with _as_our_error(job.model):
        return _compile(importer.load(job.model, job.shapes), job, progress)
