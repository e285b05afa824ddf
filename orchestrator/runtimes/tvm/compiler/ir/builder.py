"""Writing a kernel as loops, loads and stores, which need almost none of TVM's lowering."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import prod

import tvm
import tvm_ffi
from tvm import tirx

from orchestrator.runtimes.tvm.compiler.ir.scalars import literal
from orchestrator.runtimes.tvm.compiler.ir.shapes import (
    Expr,
    Size,
    dtype_of,
    function_name,
    holds,
    index,
    is_number,
    know_sizes,
    substitute,
    variables_in,
)

LOWERED = "orchestrate.lowered"
"""The attribute that marks these kernels."""
SERIAL, PARALLEL = tirx.ForKind.SERIAL, tirx.ForKind.PARALLEL


def _buffer(shape: Sequence[Size], dtype: str, name: str, alignment: int = 0) -> Expr:
    alignment = alignment or tvm.DataType(dtype).itemsize
    sizes = [index(size) for size in shape]
    return tirx.decl_buffer(sizes, dtype, name, data_alignment=alignment, layout=None)


def _sequence(statements: Sequence[Expr]) -> Expr:
    return tirx.stmt_seq(*statements) if statements else tirx.Evaluate(0)


def _divides_by_size(value: Expr) -> bool:
    divisors: list[Expr] = []
    tvm_ffi.structural_walk(value, ((tirx.FloorDiv, tirx.FloorMod), lambda x: divisors.append(x.b)))
    return not all(isinstance(divisor, tirx.IntImm) for divisor in divisors)


class Kernel:
    def __init__(self) -> None:
        self._blocks: list[list[Expr]] = [[]]
        self._declarations: list[Expr] = []
        self._inputs: list[Expr] = []
        self._outputs: list[Expr] = []
        self._lane: tuple[Expr, int, list[Expr]] | None = None
        """Inside a vector: its variable, its width, and the block around it."""
        self._analyzer = tvm.sym.Analyzer()

    def argument(self, shape: Sequence[Size], dtype: str, is_output: bool = False) -> Expr:
        """As one flat array. Only an element's alignment is assumed, as an APK gives no more."""
        know_sizes(self._analyzer, (var for size in shape for var in variables_in(size)))
        tensor, flat = _buffer(shape, dtype, "tensor"), _buffer([prod(shape)], dtype, "flat")
        (self._outputs if is_output else self._inputs).append(tensor)
        self._declarations.append(tirx.DeclBuffer(flat, data=tensor.data))
        return flat

    def scratch(self, count: int, dtype: str, block: list[Expr] | None = None) -> Expr:
        """On the stack, or in registers if every index is a number."""
        buffer = _buffer([count], dtype, "scratch", alignment=16)
        statement = tirx.AllocBuffer(buffer, {"disable_lower_builtin": tirx.IntImm("bool", 1)})
        (self._blocks[-1] if block is None else block).append(statement)
        return buffer

    def emit(self, statement: Expr) -> None:
        self._blocks[-1].append(statement)

    def simplify(self, value: Size) -> Expr:
        return index(value) if isinstance(value, int) else self._analyzer.simplify(value)

    def load(self, buffer: Expr, position: Size) -> Expr:
        return tirx.BufferLoad(buffer, [self.simplify(position)])

    def store(self, buffer: Expr, position: Size, value: Expr) -> None:
        self.emit(tirx.BufferStore(buffer, self._without_lets(value), [self.simplify(position)]))

    def _without_lets(self, value: Expr, conditions: Sequence[Expr] = ()) -> Expr:
        """Each goes through the stack, and LLVM brings it back to a register.

        TVM expands a Let in all that use it, which would take hours for exp(erf(tanh(x))).
        """

        def spill(let: Expr) -> Expr:
            bound, dtype = self._without_lets(let.value, conditions), dtype_of(let.value)
            if isinstance(bound, tvm.ir.TensorLoad | tirx.IntImm | tirx.FloatImm):
                return self._without_lets(substitute(let.body, {let.var: bound}), conditions)
            # A load must stay under the conditions that keep it in bounds.
            for condition in reversed(conditions):
                bound = tirx.if_then_else(condition, bound, literal(0, dtype))
            lane, lanes, block = self._lane or (0, 1, self._blocks[-1])
            self.store(cell := self.scratch(lanes, dtype, block), lane, bound)
            body = substitute(let.body, {let.var: self.load(cell, lane)})
            return self._without_lets(body, conditions)

        def branch(call: Expr) -> Expr:
            if function_name(call) != "if_then_else" or not holds(call, tirx.Let):
                return call
            test = self._without_lets(call.args[0], conditions)
            sides = zip(call.args[1:], (test, tirx.Not(test)), strict=True)
            yes, no = (self._without_lets(side, [*conditions, when]) for side, when in sides)
            return tirx.if_then_else(test, yes, no)

        if not holds(value, tirx.Let):
            return value
        return tvm_ffi.structural_map(
            value, [(tirx.Let, spill), (tvm.ir.Call, branch)], order="pre"
        )

    def let(self, value: Size) -> Size:
        """Names a value that is not negative, and hides its form from the simplifier."""
        if isinstance(value, int):
            return value
        variable, value = tirx.Var("value", "int64"), self.simplify(value)
        if _divides_by_size(value):
            # TVM's lowering would expand it at each use, for minutes. LLVM removes the detour.
            self.store(cell := self.scratch(1, "int64"), 0, value)
            value = self.load(cell, 0)
        self.emit(tirx.Bind(variable, value))
        know_sizes(self._analyzer, [variable])
        return variable

    @contextmanager
    def _block(self, wrap: Callable[[Expr], Expr]) -> Iterator[None]:
        self._blocks.append([])
        yield
        body = _sequence(self._blocks.pop())
        self.emit(wrap(body))

    @contextmanager
    def loop(self, extent: Size, kind: tirx.ForKind = SERIAL) -> Iterator[Expr]:
        if is_number(extent, 1):
            yield index(0)
            return
        variable, start, count = tirx.Var("i", "int64"), index(0), index(extent)
        self._analyzer.bind(variable, tvm.ir.Range.from_min_extent(start, count))
        with self._block(lambda body: tirx.For(variable, start, count, kind, body)):
            yield variable

    @contextmanager
    def vector(self, lanes: int) -> Iterator[Expr]:
        around = self._blocks[-1]
        with self.loop(lanes, tirx.ForKind.VECTORIZED) as lane:
            self._lane = lane, lanes, around
            yield lane
            self._lane = None

    @contextmanager
    def when(self, condition: Expr) -> Iterator[None]:
        with self._block(lambda body: tirx.IfThenElse(condition, body, None)):
            yield

    @contextmanager
    def apart(self, name: str) -> Iterator[None]:
        """In a function of its own, where nothing around it competes for registers."""
        label = tvm.ir.StringImm(name)
        with self._block(lambda body: tirx.AttrStmt(0, "compute_scope", label, body)):
            yield
        # Any statement brings TVM's debug location back from that function; LLVM insists on it.
        self.emit(tirx.Evaluate(1))

    def chunks(
        self, extent: Size, lanes: int, kind: tirx.ForKind = SERIAL
    ) -> Iterator[tuple[Size, int]]:
        """Yields a start and a width inside a loop over whole vectors, then again for the rest."""
        whole, rest = extent // lanes, extent % lanes
        if not is_number(whole, 0):
            with self.loop(whole, kind) as step:
                yield step * lanes, lanes
        if not isinstance(rest, int):
            with self.loop(rest) as step:
                yield whole * lanes + step, 1
        elif rest:
            yield whole * lanes, rest

    def require(self, condition: Expr, kind: str, message: str) -> None:
        # TVM's Python class names its first two arguments the wrong way round.
        self.emit(tirx.AssertStmt(condition, tvm.ir.StringImm(kind), [tvm.ir.StringImm(message)]))

    def require_first(self, condition: Expr, message: str) -> None:
        """A condition on sizes, checked before all that is written so far."""
        self.require(condition, "ValueError", message)
        self._blocks[0].insert(0, self._blocks[-1].pop())

    def finish(self) -> tuple[tirx.PrimFunc, list[Expr]]:
        """The function, and the sizes that it takes between its inputs and its output."""
        if not self._outputs:
            # Relax calls a kernel only for a result.
            self.argument([1], "int8", is_output=True)
        body = _sequence([*self._declarations, *self._blocks[0]])
        sizes = [size for tensor in (*self._inputs, *self._outputs) for size in tensor.shape]
        used = [*(var for size in sizes for var in variables_in(size)), *variables_in(body)]
        given = set(sizes)
        extra = [var for var in dict.fromkeys(used) if var not in given]
        function = tirx.PrimFunc([*self._inputs, *extra, *self._outputs], body)
        return function.with_attrs({"tirx.noalias": True, LOWERED: True}), extra
