"""TVM's answers to the questions in the Runtime protocol."""

import mmap
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.formats.elf import Elf
from orchestrator.formats.strings import holds_name
from orchestrator.formats.views import View
from orchestrator.runtimes.needs import FUNCTION, Need
from orchestrator.runtimes.protocol import DataFile, Lack, Model, Objection
from orchestrator.runtimes.signature import Signature
from orchestrator.runtimes.tvm import description, weights_file
from orchestrator.runtimes.tvm.blob import KNOWN_BYTECODE
from orchestrator.runtimes.tvm.description import ROUTINE, Description
from orchestrator.runtimes.tvm.export import (
    LOADER_PREFIX,
    RUNTIME_LIBRARY,
    Export,
    export_of,
    has_model_marks,
)
from orchestrator.runtimes.tvm.runner import TvmRunner
from orchestrator.runtimes.tvm.weights_file import WeightsReference
from orchestrator.runtimes.weights import WeightsFile

if TYPE_CHECKING:
    from orchestrator.toolchain.select import Toolchain

# Stock TVM splits these between libtvm_ffi.so and libtvm_runtime.so.
_VM_EXPORTS = ("TVMFFIFunctionGetGlobal", "TVMFuncGetGlobal", "TVMBackendParallelLaunch")
_OUR_API = "orchestrate_open"
_REGISTRATION_CALLS = ("TVMFFIFunctionSetGlobal", "TVMFFIFunctionSetGlobalFromMethodInfo")
_NAME = rb"(?<=\0)(?:tvm\.contrib|vm\.builtin|runtime|device_api|rpc|ffi\.Module)\.[\w.]*\w(?=\0)"
_ROUTINE_PREFIX = "orchestrate.routine."
_BYTECODE_VERSION = "TVMRuntimeBytecodeVersion"
_SAME_VERSION = "compile the model with the TVM version that the runtime is built from"


def _is_runtime(library: Elf) -> bool:
    return any(name in library.exports for name in (_OUR_API, *_VM_EXPORTS))


def _is_plugin(library: Elf) -> bool:
    registers = any(symbol.name in _REGISTRATION_CALLS for symbol in library.imports)
    return registers and not has_model_marks(library)


def _need(function: str) -> Need:
    is_loader = function.startswith(LOADER_PREFIX)
    return Need(FUNCTION, function, function.removeprefix(LOADER_PREFIX) if is_loader else None)


@dataclass(frozen=True, kw_only=True)
class _MachineCode(Model):
    def retarget_advice(self, abi: str) -> str:
        return (
            f"compile the original model with `orchestrate compile --abi {abi}`, "
            f'or in TVM with the target api.tvm_target("{abi}")'
        )


@dataclass(frozen=True, kw_only=True)
class TvmModel(_MachineCode):
    """Exported from TVM, for its virtual machine."""

    export: Export


@dataclass(frozen=True, kw_only=True)
class CompiledModel(_MachineCode):
    """From `compile`."""

    description: Description

    def signature(self, data: View) -> Signature:
        return Signature(self.description.inputs, self.description.outputs)

    def mismatch_advice(self) -> str | None:
        if not self.description.has_8_bit_products:
            return None
        return (
            "its 8-bit sums are exact, but ONNX Runtime's saturate on x86 without VNNI: if the "
            "expected result is from there, make it again with session.x64quantprecision=1"
        )


def _data_files(references: Iterable[WeightsReference | None]) -> list[DataFile]:
    return [DataFile(w.name, w.shortfall, identity=w.stamp) for w in references if w]


class Tvm:
    name = "TVM"
    kinds = (FUNCTION, ROUTINE)
    recipe = "tvm-runtime"
    runner = TvmRunner()
    converter = None
    # Any app may hold a .tar, so no name promises a model.
    file_names = ()
    maps_assets = False
    library = RUNTIME_LIBRARY
    export_advice = "export it with TVM's export_library, for an llvm target, as .so or .tar"
    archive_suffixes: tuple[str, ...] = (".tar", ".tar.gz", ".tgz")
    weights_suffix = weights_file.SUFFIX
    cpu_query = "orchestrate_call_level"

    def read_model(self, name: str, data: View) -> Model | None:
        # Machine code is read whole, so its callers map the file.
        if not isinstance(data, bytes | mmap.mmap):
            return None
        from orchestrator.runtimes.tvm.export_files import read_elves

        elves = read_elves(data)
        if len(elves) == 1 and description.SYMBOL in elves[0].exports:
            return self._compiled(elves[0])
        if (export := export_of(elves)) is None:
            return None
        return TvmModel(
            runtime=self,
            needs=frozenset(map(_need, export.needs())),
            guesses=frozenset(map(_need, export.strings)),
            code=elves,
            data_files=_data_files(export.weights),
            export=export,
            facts={"prefix": ", ".join(export.prefixes)} if export.prefixes else {},
        )

    def _compiled(self, library: Elf) -> CompiledModel:
        described = description.read_description(library.symbol_data(description.SYMBOL) or b"")
        needs = {Need(FUNCTION, routine.function) for routine in described.routines}
        needs |= {Need(ROUTINE, each.variant) for each in described.routines if each.variant}
        return CompiledModel(
            runtime=self,
            needs=frozenset(needs),
            code=[library],
            data_files=_data_files([described.weights]),
            description=described,
        )

    def is_runtime(self, library: Elf) -> bool:
        return _is_runtime(library)

    def is_model(self, library: Elf) -> bool:
        is_compiled = description.SYMBOL in library.exports
        return (is_compiled or has_model_marks(library)) and not _is_runtime(library)

    def is_plugin(self, library: Elf) -> bool:
        return _is_plugin(library)

    def examine_weights(self, data: View) -> WeightsFile:
        return weights_file.examine(data)

    def link(self, toolchain: "Toolchain", objects: Sequence[Path], output: Path) -> None:
        from orchestrator.runtimes.tvm.link import link_model

        link_model(toolchain, objects, output)

    def find_builds(self, libraries: Mapping[str, Elf]) -> Iterator["TvmBuild"]:
        if parts := {name: elf for name, elf in libraries.items() if _is_runtime(elf)}:
            yield TvmBuild(parts, libraries)


class TvmBuild:
    version = None

    def __init__(self, parts: Mapping[str, Elf], app: Mapping[str, Elf]) -> None:
        self.libraries = tuple(parts)
        self._parts, self._app = parts, app

    def supplies(self) -> set[Need]:
        names = {name for elf in self._parts.values() for name in re.findall(_NAME, elf.data)}
        return {_need(name.decode()) for name in names} | self._routines

    @cached_property
    def _routines(self) -> set[Need]:
        pattern = re.escape(_ROUTINE_PREFIX.encode()) + rb"(\w+)\0"
        names = (name for elf in self._parts.values() for name in re.findall(pattern, elf.data))
        return {Need(ROUTINE, name.decode()) for name in names}

    def _exports(self, *names: str) -> bool:
        return any(name in elf.exports for elf in self._parts.values() for name in names)

    def _routine_lack(self, need: Need, model: Model | None) -> Lack | None:
        described = model.description.routines if isinstance(model, CompiledModel) else ()
        functions = [
            Need(FUNCTION, each.function) for each in described if each.variant == need.name
        ]
        # With all of LAPACK missing, the function's own finding says so.
        if need in self._routines or any(map(self.lack, functions)):
            return None
        return Lack("give `build` this model too, or add it to -D ROUTINES")

    def lack(self, need: Need, model: Model | None = None) -> Lack | None:
        if need.kind == ROUTINE:
            return self._routine_lack(need, model)
        if any(holds_name(elf.data, need.name) for elf in self._parts.values()):
            return None
        code = "missing-feature" if need.feature else "missing-function"
        for name, elf in self._app.items():
            if _is_plugin(elf) and holds_name(elf.data, need.name):
                fix = f"load {name} before the model"
                return Lack(fix, "warning", f"{name} may register it", code)
        fix = "add a feature that provides it to your recipe, or compile the model without it"
        return Lack(fix, code=code, can_be_registered=True)

    def objection(self, model: Model) -> Objection | None:
        runtime, elves = " and ".join(self._parts), self._parts.values()
        if isinstance(model, CompiledModel):
            message = f"it is from `orchestrate compile`, and {runtime} runs only TVM's own models"
            fix = "build the runtime with this version of orchestrate"
            return None if self._exports(_OUR_API) else Objection("model-version", message, fix)
        assert isinstance(model, TvmModel)
        if not self._exports(*_VM_EXPORTS):
            message = f"it needs TVM's virtual machine, which {runtime} was built without"
            fix = "give `build` this model too, or pass -D USE_VM=ON"
            return Objection("missing-feature", message, fix)
        hooks = sorted(model.export.hooks)
        if unknown := [h for h in hooks if not any(holds_name(elf.data, h) for elf in elves)]:
            message = f"it is from another generation of TVM: {runtime} does not know {unknown[0]}"
            return Objection("model-version", message, _SAME_VERSION, symbols=tuple(unknown))
        stated = [data for elf in elves if (data := elf.symbol_data(_BYTECODE_VERSION))]
        readable = stated[0].rstrip(b"\0").decode(errors="replace") if stated else KNOWN_BYTECODE
        for version in model.export.bytecode_versions:
            if version != readable:
                reads = f"reads only {readable}" if stated else "may not read that"
                message = f"its VM bytecode is version {version}, and {runtime} {reads}"
                return Objection(
                    "model-version", message, _SAME_VERSION, "error" if stated else "warning"
                )
        return None
