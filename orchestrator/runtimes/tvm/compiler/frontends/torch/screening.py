"""Making an exported graph's JSON safe to hand to PyTorch.

PyTorch evaluates its sizes and guards as Python, writes its names into Python source, and calls
whatever its targets name. So each string is dropped, replaced, or of a form that holds no code.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import sympy
import torch
from torch._export.serde import serialize
from torch.utils import _pytree
from torch.utils._sympy import functions

from orchestrator.errors import FormatError
from orchestrator.runtimes.tvm.compiler.frontends.imported import unsupported

# The sign is for -Infinity.
_WORD = re.compile(r"-?\w*")
_WEIGHT_NAMES = {"buffer_name", "parameter_name", "tensor_constant_name"}
# PyTorch quotes these properly, as long as it is given no example inputs to write guards from.
_TEXTS = {"as_string", "as_strings"}

_OPERATOR = re.compile(r"torch\.ops\.((?:aten|prims)\.\w+\.\w+)")
_ON_FILES = {"aten::from_file", "aten::save"}
_STRUCTURES = """cond hints_wrapper map_impl scan while_loop with_effects wrap_with_autocast
    wrap_with_set_grad_enabled"""
# What torch.vmap and torch.func.jvp leave in a graph.
_TRANSFORMS = """_add_batch_dim _remove_batch_dim _vmap_increment_nesting _vmap_decrement_nesting
    lazy_load_decompositions _make_dual _unpack_dual _jvp_increment_nesting _jvp_decrement_nesting
    _unwrap_for_grad _enter_dual_level _exit_dual_level"""
_OTHER_TARGETS = {
    *(f"torch.ops.higher_order.{name}" for name in _STRUCTURES.split()),
    *(f"torch._functorch.predispatch.{name}" for name in _TRANSFORMS.split()),
    *(f"{each.__module__}.{each.__name__}" for each in serialize._SYM_OPS),
    *("_operator.abs", "_operator.getitem", "math.ceil", "math.floor", "torch.sym_sum"),
}

_SIZE_NAME = re.compile(r"[a-z]{1,3}\d+|true|false|nan|oo|int_oo")
_SIZE_TEXTS = {"Symbol": _SIZE_NAME, "Float": re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?")}


class Screened(NamedTuple):
    description: dict[str, Any]
    guards: list[str]
    """Taken out of it."""
    weights: dict[str, str]
    """The file's name for each parameter, buffer and constant, by the one that replaces it."""


def _is_size(node: ast.expr) -> bool:
    """Whether it is only arithmetic, as SymPy writes it. SymPy would evaluate a string in it."""
    match node:
        case ast.Constant(int() | float()):
            return True
        case ast.Name(name):
            return bool(_SIZE_NAME.fullmatch(name))
        case ast.UnaryOp(_, operand):
            return _is_size(operand)
        case ast.BinOp(left, _, right) | ast.Compare(left, [_], [right]):
            return _is_size(left) and _is_size(right)
        case ast.Call(ast.Name(name), [ast.Constant(str(text))], keywords) if name in _SIZE_TEXTS:
            is_plain = bool(_SIZE_TEXTS[name].fullmatch(text))
            return is_plain and all(_is_size(keyword.value) for keyword in keywords)
        case ast.Call(ast.Name(name), operands, []):
            kind = getattr(functions, name, None) or getattr(sympy, name, None)
            is_formula = isinstance(kind, type) and issubclass(kind, sympy.Basic)
            return (is_formula or name == "ExprCondPair") and all(map(_is_size, operands))
    return False


def _plain_size(text: str) -> str | None:
    """Written anew: SymPy drops line breaks before it parses, and might see other code."""
    try:
        tree = ast.parse(text, mode="eval").body
    except SyntaxError:
        return None
    return ast.unparse(tree) if _is_size(tree) else None


def _is_operator(target: str) -> bool:
    """Other attributes of torch.ops have names of the same form."""
    if not (match := _OPERATOR.fullmatch(target)):
        return target in _OTHER_TARGETS
    found = reduce(lambda owner, name: getattr(owner, name, None), match[1].split("."), torch.ops)
    return isinstance(found, torch._ops.OpOverload) and found._schema.name not in _ON_FILES


class _Screen:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.foreign: Counter[str] = Counter()
        self.new_names: dict[str, str] = {}

    def copy(self, value: Any, key: str = "") -> Any:
        """`key` is the one that it stands under."""
        if isinstance(value, str):
            return self._text(value, key)
        if isinstance(value, list):
            return [self.copy(item, key) for item in value]
        if not isinstance(value, dict):
            return value
        if key == "nodes":
            value = value | {"metadata": {}}
        return {self._text(name, ""): self.copy(item, name) for name, item in value.items()}

    def _text(self, text: str, key: str) -> str:
        if key in ("target", "as_operator"):
            if not _is_operator(text):
                self.foreign[ascii(text.removeprefix("torch.ops.")[:200])[1:-1]] += 1
            return text
        if key in _WEIGHT_NAMES:
            return self.new_names.setdefault(text, f"weight_{len(self.new_names)}")
        if key == "expr_str":
            if size := _plain_size(text):
                return size
        elif key in _TEXTS or _WORD.fullmatch(text):
            return text
        raise FormatError(
            f"{self._path} has a name or a size that PyTorch could run as code",
            detail=ascii(text[:200]),
            fix="do not load it with PyTorch; export the model again from its source",
        )


def _input_names(specs: list[dict[str, Any]]) -> Iterator[str]:
    for spec in specs:
        if "constant_input" in spec:
            yield spec["constant_input"]["name"]
        elif "user_input" in spec:
            (argument,) = spec["user_input"]["arg"].values()
            yield argument.get("name") or argument["as_name"]


def _flat_signature(signature: dict[str, Any]) -> dict[str, Any]:
    """The file's own names Python classes, which would be imported."""
    names = list(_input_names(signature["input_specs"]))
    outputs = sum("user_output" in spec for spec in signature["output_specs"])
    return {
        "inputs": [],
        "outputs": [],
        "forward_arg_names": names,
        "in_spec": _pytree.treespec_dumps(_pytree.tree_structure(((0,) * len(names), {}))),
        "out_spec": _pytree.treespec_dumps(_pytree.tree_structure((0,) * outputs)),
    }


def screened(path: Path, given: dict[str, Any]) -> Screened:
    screen = _Screen(path)
    module = {key: screen.copy(given["graph_module"][key]) for key in ("graph", "signature")}
    if screen.foreign:
        raise unsupported(path, [(name, f"{n} in all") for name, n in screen.foreign.items()])
    module["module_call_graph"] = [{"fqn": "", "signature": _flat_signature(module["signature"])}]
    description = {
        "graph_module": module,
        # These keys are formulas, but are only looked up.
        "range_constraints": {k: screen.copy(v) for k, v in given["range_constraints"].items()},
        **{key: screen.copy(given[key]) for key in ("opset_version", "schema_version")},
        "verifiers": screen.copy(given.get("verifiers", [])),
    }
    guards = list(map(str, given.get("guards_code", ())))
    return Screened(description, guards, {new: old for old, new in screen.new_names.items()})
