"""An exported graph is right only for the sizes it was traced for, so the model checks them."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from torch.export import ExportedProgram
from tvm import tirx

from orchestrator.errors import UsageError
from orchestrator.runtimes.tvm.compiler.frontends.torch.call import dividing, from_sympy
from orchestrator.runtimes.tvm.compiler.ir.graph import Graph
from orchestrator.runtimes.tvm.compiler.ir.shapes import Expr, Size, index, is_number, simplified
from orchestrator.runtimes.tvm.compiler.ops.site import Site

# As PyTorch writes a guard's operands: L['pair'][0].size()[1].
_SIZE = re.compile(r"L((?:\[[^\]]+\])+)\.size\(\)\[(\d+)\]")
_PYTHON: dict[object, Callable[..., Expr]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.FloorDiv: dividing(tirx.floordiv), ast.Mod: dividing(tirx.floormod)},
    **{ast.Eq: tirx.EQ, ast.NotEq: tirx.NE, ast.Lt: tirx.LT, ast.LtE: tirx.LE},
    **{ast.Gt: tirx.GT, ast.GtE: tirx.GE, ast.And: tirx.all, ast.Or: tirx.any, ast.Not: tirx.Not},
    **{"max": tirx.max, "min": tirx.min, ast.USub: operator.neg},
}


def _evaluated(node: ast.expr, sizes: Mapping[str, Size]) -> Expr:
    """Raises LookupError for what is not arithmetic on whole numbers."""
    kind: object
    match node:
        case ast.Constant(int(number)):
            return index(number)
        case ast.Name(name):
            return index(sizes[name])
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
            kind, operands = type(sign), [left, right]
        case ast.UnaryOp(prefix, operand):
            kind, operands = type(prefix), [operand]
        case ast.BoolOp(word, operands):
            kind = type(word)
        case ast.Call(ast.Name(kind), [_, _] as operands):
            pass
        case _:
            raise LookupError(node)
    return _PYTHON[kind](*(_evaluated(each, sizes) for each in operands))


def _input_name(keys: str) -> str:
    return "_".join(re.findall(r"\w+", keys)).lower()


class Conditions:
    def __init__(self, graph: Graph) -> None:
        self._site = Site(graph, "conditions", "")
        self._shapes = {node.name: node.shape for node in graph.inputs}
        self.symbols: dict[Any, Size] = {}
        """PyTorch's, in terms of the inputs' sizes."""
        self.notes: list[str] = []

    def _require(self, condition: Expr, wanted: str) -> None:
        message = f"the model was exported only for inputs where {wanted}"
        if is_number(simplified(condition), 0):
            raise UsageError(message, fix="give another --shape, or export the model again")
        self._site.require(condition, message, is_limit=True)

    def _bind(self, sizes: Sequence[tuple[Any, Size]]) -> None:
        """An input's size is at most `a * symbol + b`."""
        for formula, size in sorted(sizes, key=lambda pair: not pair[0].is_Symbol):
            for symbol in formula.free_symbols - self.symbols.keys():
                offset, factor = int(formula.subs(symbol, 0)), int(formula.coeff(symbol))
                self.symbols[symbol] = simplified((size - offset) // factor)

    def _limits(self, size: Expr, formula: Any, limits: Any) -> Iterator[tuple[Expr, str]]:
        yield tirx.EQ(size, from_sympy(formula, self.symbols)), str(formula)
        # PyTorch traces as if no size were 0 or 1, and then accepts those too.
        if limits and limits.lower > 2:
            yield size >= int(limits.lower), f"at least {limits.lower}"
        if limits and limits.upper.is_Integer:
            yield size <= int(limits.upper), f"at most {limits.upper}"

    def add_ranges(self, program: ExportedProgram) -> None:
        axes = {
            f"{node.name}.shape[{axis}]": (size.node.expr, self._shapes[node.name][axis])
            for node in program.graph.nodes
            if node.name in self._shapes
            for axis, size in enumerate(node.meta["val"].shape)
            if not isinstance(size, int)
        }
        self._bind(list(axes.values()))
        for axis, (formula, size) in axes.items():
            limits = program.range_constraints.get(formula)
            for condition, wanted in self._limits(index(size), formula, limits):
                self._require(condition, f"{axis} is {wanted}")

    def add_guards(self, guards: Sequence[str]) -> None:
        """With Dim.AUTO or Dim.DYNAMIC, each branch that the module took on a size leaves one."""
        sizes = {
            f"{name}_{axis}": size
            for name, shape in self._shapes.items()
            for axis, size in enumerate(shape)
        }
        for code in guards:
            wanted = _SIZE.sub(lambda size: f"{_input_name(size[1])}.shape[{size[2]}]", code)
            plain = _SIZE.sub(lambda size: f"{_input_name(size[1])}_{size[2]}", code)
            try:
                condition = _evaluated(ast.parse(plain, mode="eval").body, sizes)
            except (LookupError, SyntaxError):
                self.notes.append(f"it is right only where {wanted}, which it does not check")
            else:
                self._require(condition, wanted)
