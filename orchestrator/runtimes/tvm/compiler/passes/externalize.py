"""The pass that moves a model's large constants into a file, which the runtime maps."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
import tvm
import tvm_ffi
from tvm import relax, tirx

from orchestrator.runtimes.tvm.weights_file import (
    HEADER_SIZE,
    NOT_IN_NAME,
    OPEN_FUNCTION,
    SUFFIX,
    TENSORS_FUNCTION,
    WeightsReference,
)

SMALLEST_TENSOR = 1024
SMALLEST_FILE = 64 * 1024
"""Fewer bytes of weights than this stay in the library, which is then the whole model."""
_CACHE_LINE = 64


@dataclass(frozen=True)
class Weights:
    reference: WeightsReference
    tensors: Sequence[tvm.runtime.Tensor]

    @property
    def name(self) -> str:
        """Of the file. It goes beside the library, or in the folder above for several ABIs."""
        return self.reference.name

    def write(self, stream: BinaryIO) -> None:
        stream.write(self.reference.header)
        stream.writelines(_body(self.tensors))

    @contextmanager
    def in_this_process(self) -> Iterator[None]:
        """Lets TVM's own runtime, which cannot map the file, load and run the model meanwhile."""
        tensors = tvm_ffi.Array(self.tensors)
        tvm_ffi.register_global_func(OPEN_FUNCTION, lambda *_: None, override=True)
        tvm_ffi.register_global_func(TENSORS_FUNCTION, lambda _: tensors, override=True)
        try:
            yield
        finally:
            tvm_ffi.remove_global_func(OPEN_FUNCTION)
            tvm_ffi.remove_global_func(TENSORS_FUNCTION)


def externalize(module: tvm.IRModule, name: str) -> tuple[tvm.IRModule, Weights | None]:
    """The module without its large constants, and the file `<name>.weights` that holds them.

    Call it once the kernels are scheduled and the constants folded and packed, and before
    `relax.backend.cpu_generic.pipeline.dataflow_lower_passes`. Modules with the same constants
    get the same file, in whatever order they use them. With few weights there is no file.

    An APK aligns an asset to 4 bytes only, so afterwards no kernel assumes more of an argument
    than the alignment of one element. Code that a kernel calls must not either.

    The module gains two functions. `weights_name()` gives the file's name, and
    `open_weights(path_or_descriptor, offset, size)` maps it for as long as its result is kept.
    """
    functions = {var: f for var, f in module.functions.items() if isinstance(f, relax.Function)}
    used = {var: _large_constants(function) for var, function in functions.items()}
    keys = {constant: _key(constant.value) for each in used.values() for constant in each}
    distinct = dict(sorted({key: constant.value for constant, key in keys.items()}.items()))
    tensors = list(distinct.values())
    if sum(map(_size, tensors)) < SMALLEST_FILE:
        return module, None

    digest, size = hashlib.sha256(), HEADER_SIZE
    for piece in _body(tensors):
        digest.update(piece)
        size += len(piece)
    file_name = NOT_IN_NAME.sub("_", name[:200] or "model") + SUFFIX
    reference = WeightsReference(file_name, digest.hexdigest(), size)
    position = {key: index for index, key in enumerate(distinct)}
    result = module.clone()
    for var, function in module.functions.items():
        if isinstance(function, tirx.PrimFunc):
            result[var] = _without_alignment(function)
        elif used.get(var):
            indices = {constant: position[keys[constant]] for constant in used[var]}
            result[var] = _fetching(function, indices, tensors, reference)
    result.update(_entry_points(reference, _table(tensors)))
    return result, Weights(reference, tensors)


def _size(tensor: tvm.runtime.Tensor) -> int:
    return int(tensor.numel()) * int(tensor.dtype.itemsize)


def _large_constants(function: relax.Function) -> list[tvm.ir.GenericConst]:
    found = []

    def visit(node: Any) -> None:
        if isinstance(node, tvm.ir.GenericConst) and isinstance(node.value, tvm_ffi.Tensor):
            dtype = node.value.dtype
            if dtype.bits % 8 == 0 and dtype.lanes == 1 and _size(node.value) >= SMALLEST_TENSOR:
                found.append(node)

    relax.analysis.post_order_visit(function, visit)
    return found


def _bytes(tensor: tvm.runtime.Tensor) -> memoryview:
    """Not a copy."""
    return np.from_dlpack(tensor).reshape(-1).view("uint8").data


def _padding(tensor: tvm.runtime.Tensor) -> int:
    return -_size(tensor) % _CACHE_LINE


def _key(tensor: tvm.runtime.Tensor) -> tuple[bytes, str, tuple[int, ...]]:
    return hashlib.sha256(_bytes(tensor)).digest(), str(tensor.dtype), tuple(tensor.shape)


def _table(tensors: Sequence[tvm.runtime.Tensor]) -> list[int]:
    """Each tensor's offset, type code, bits, rank and shape."""
    offset, table = HEADER_SIZE, []
    for tensor in tensors:
        dtype = tensor.dtype
        table += [offset, int(dtype.type_code), dtype.bits, len(tensor.shape), *tensor.shape]
        offset += _size(tensor) + _padding(tensor)
    return table


def _body(tensors: Sequence[tvm.runtime.Tensor]) -> Iterator[bytes | memoryview]:
    """All that follows the header."""
    for tensor in tensors:
        yield _bytes(tensor)
        yield bytes(_padding(tensor))
    # The runtime takes the table from the library. This copy makes the hash cover the shapes.
    yield b"".join(number.to_bytes(8, "little") for number in _table(tensors))


def _without_alignment(kernel: tirx.PrimFunc) -> tirx.PrimFunc:
    """For every argument, since a later pass may turn any into a view of a weight."""
    loose = {}
    for parameter in filter(tirx.buffer.is_buffer_var, kernel.params):
        ty = parameter.ty
        loose[parameter] = tirx.decl_buffer(
            ty.shape,
            ty.dtype,
            parameter.name,
            strides=ty.strides,
            elem_offset=ty.elem_offset,
            scope=ty.storage_scope,
            data_alignment=max(1, tvm_ffi.dtype(str(ty.dtype)).bits // 8),
            offset_factor=ty.offset_factor,
            layout=ty.layout,
        )
    return tvm_ffi.structural_map(kernel, (tvm.ir.Var, lambda var: loose.get(var, var)))


def _fetching(
    function: relax.Function,
    indices: dict[tvm.ir.GenericConst, int],
    tensors: Sequence[tvm.runtime.Tensor],
    reference: WeightsReference,
) -> relax.Function:
    """`function`, starting with one call that gives all the tensors."""
    ty = tvm.ir.TupleType([relax.TensorType(tuple(t.shape), str(t.dtype)) for t in tensors])
    builder = relax.BlockBuilder()
    with builder.testing_scope([]):
        builder._begin_binding_block()
        call = relax.call_pure_packed(
            TENSORS_FUNCTION, tvm.ir.StringImm(str(reference)), ty_args=ty
        )
        everything = builder.emit(call, "weights")
        fetched = {
            i: builder.emit(everything[i], f"weight{i}") for i in sorted({*indices.values()})
        }
        prologue = builder._end_block()

    def replace(constant: tvm.ir.GenericConst) -> Any:
        return fetched[indices[constant]] if constant in indices else constant

    body = tvm_ffi.structural_map(function.body, (tvm.ir.GenericConst, replace))
    body = builder.normalize(relax.SeqExpr([prologue, *body.blocks], body.body))
    return relax.Function(function.params, body, function.ret_ty, function.is_pure, function.attrs)


def _entry_points(reference: WeightsReference, table: Sequence[int]) -> tvm.IRModule:
    builder, anything = relax.BlockBuilder(), relax.AnyType()
    with builder.function("weights_name", []):
        name = tvm.ir.StringImm(reference.name)
        builder.emit_func_output(relax.call_pure_packed("vm.builtin.copy", name, ty_args=anything))
    place = [relax.Var(name, anything) for name in ("file", "offset", "size")]
    with builder.function("open_weights", place):
        known = tvm.ir.StringImm(str(reference)), relax.ShapeExpr(table)
        builder.emit_func_output(
            relax.call_pure_packed(OPEN_FUNCTION, *known, *place, ty_args=anything)
        )
    return builder.get()
