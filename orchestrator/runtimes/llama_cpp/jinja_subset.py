"""The part of Jinja that runtime_src/llama_cpp/chat renders. Tests compare the two."""

import re
from collections.abc import Iterable, Iterator

from jinja2 import nodes

FILTERS = frozenset(
    "abs capitalize count d default dictsort first float indent int items join last length list"  # noqa: SIM905
    " lower map max min reject rejectattr replace reverse safe select selectattr sort string"
    " title tojson trim unique upper".split()
)
TESTS = frozenset(
    "boolean callable defined divisibleby eq equalto even false float ge greaterthan gt in"  # noqa: SIM905
    " integer iterable lessthan lower lt mapping ne none number odd sameas sequence string true"
    " undefined upper".split()
)
METHODS = frozenset(
    "append capitalize endswith format get items join keys lower lstrip pop replace rsplit rstrip"  # noqa: SIM905
    " split startswith strip title upper values".split()
)
_STATEMENTS = re.compile(r"(end)?(call|filter|for|if|macro|set)|break|continue|el(if|se)")
_OTHER_GLOBALS = ("cycler", "joiner", "lipsum", "kwargs", "varargs")
_PLACE_OF_TEST = {"select": 0, "reject": 0, "selectattr": 1, "rejectattr": 1}
# A chat here has messages with a role and a text, and none of these.
_ABOUT_TOOLS = ("documents", "tool_calls", "tools")

Gap = tuple[int, str]
"""A line, and what it uses."""


def gaps_in_syntax(tokens: Iterable[tuple[int, str, str]]) -> Iterator[Gap]:
    """These stop the engine from reading the template, wherever they stand."""
    depth, previous, takes_tuple = 0, "", False
    for line, kind, text in tokens:
        if kind in ("whitespace", "data", "comment"):
            continue
        if kind == "raw_begin":
            yield line, "{% raw %}"
        elif kind.endswith(("_begin", "_end")):
            takes_tuple = False
            if "+" in text:
                yield line, text.strip()
        elif previous == "block_begin":
            takes_tuple = text in ("set", "for")
            if not _STATEMENTS.fullmatch(text):
                yield line, f"{{% {text} %}}"
        elif kind == "operator":
            depth += (text in "([{") - (text in ")]}")
            is_bare = depth == 0 and (text == ":" or (text == "," and not takes_tuple))
            if text == "**" or is_bare:
                yield line, f"`{text}`" + " outside brackets" * is_bare
        elif kind == "string":
            escapes = re.findall(r"\\.", text, re.DOTALL)
            yield from ((line, f"the escape {e}") for e in escapes if e[1] not in "ntrbfv\\'\"")
        elif not re.fullmatch(r"[A-Za-z_]\w*|\d+(\.\d+)?", text, re.ASCII):
            yield line, f"the spelling {text}"
        elif text == "in" and depth == 0 and previous != "not":
            takes_tuple = False
        previous = kind if kind == "block_begin" else text


def gaps_in_tree(tree: nodes.Template) -> Iterator[Gap]:
    for node in tree.find_all(nodes.Node):
        if what := _unreadable(node):
            yield node.lineno, what
    macros = {macro.name: macro for macro in tree.find_all(nodes.Macro)}
    for node in _reachable(tree, macros):
        if what := _unknown(node):
            yield node.lineno, what


def _unreadable(node: nodes.Node) -> str | None:
    match node:
        case nodes.For(recursive=True):
            return "a recursive loop"
        case nodes.AssignBlock(filter=nodes.Filter()):
            return "a filter on {% set %}"
        case nodes.FilterBlock(filter=nodes.Filter(node=nodes.Filter())):
            return "two filters in one {% filter %}"
        case nodes.Tuple(items=[] | [_]):
            return "a tuple of fewer than two items"
    return None


def _unknown(node: nodes.Node) -> str | None:
    match node:
        case nodes.Filter(name=name) if name not in FILTERS:
            return f"the filter {name}"
        case nodes.Filter(name="map", args=[_, *_]):
            return "map with a filter"
        case nodes.Filter(name="tojson") if any(each.key == "sort_keys" for each in node.kwargs):
            return "tojson with sort_keys"
        case nodes.Filter(name=name) if name in _PLACE_OF_TEST:
            for test in node.args[_PLACE_OF_TEST[name] :][:1]:
                if isinstance(test, nodes.Const) and test.value not in TESTS:
                    return f"the test {test.value}"
        case nodes.Test(name=name) if name not in TESTS:
            return f"the test {name}"
        case nodes.Call(node=nodes.Getattr(attr=name)) if name not in METHODS:
            return f"the method {name}"
        case nodes.Getattr(node=nodes.Const(value=str(form)), attr="format"):
            if re.search("[{}]", form.replace("{}", "")):
                return "format with more than {}"
        case nodes.Getattr(node=nodes.Name(name="loop"), attr="depth" | "depth0"):
            return "loop.depth"
        case nodes.Name(name=name, ctx="load") if name in _OTHER_GLOBALS:
            return name
        case nodes.Compare(ops=[_, _, *_]):
            return "a chain of comparisons"
        case nodes.Mod(left=nodes.Const(value=str())):
            return "% on a string"
        case nodes.Mul(left=nodes.List()) | nodes.Mul(right=nodes.List()):
            return "* on a list"
    return "*arguments" if getattr(node, "dyn_args", None) else None


def _reachable(node: nodes.Node, uncalled: dict[str, nodes.Macro]) -> Iterator[nodes.Node]:
    """All but the code for tools, which is the larger part of many templates."""
    yield node
    is_idle = (isinstance(node, nodes.If) and _needs_tools(node.test)) or (
        isinstance(node, nodes.For) and _needs_tools(node.iter)
    )
    inside = [
        child
        for child in node.iter_child_nodes(exclude=("body",) if is_idle else None)
        if not isinstance(child, nodes.Macro)
    ]
    if isinstance(node, nodes.Name) and node.name in uncalled:
        inside.append(uncalled.pop(node.name))
    for child in inside:
        yield from _reachable(child, uncalled)


def _needs_tools(test: nodes.Node) -> bool:
    """Whether it is false, or empty, in a chat without tools."""
    match test:
        case nodes.Name(name=name) | nodes.Getattr(attr=name):
            return name in _ABOUT_TOOLS
        case (
            nodes.Getitem(arg=nodes.Const(value=name))
            | nodes.Call(node=nodes.Getattr(attr="get"), args=[nodes.Const(value=name)])
            | nodes.Compare(expr=nodes.Const(value=name), ops=[nodes.Operand(op="in")])
        ):
            return name in _ABOUT_TOOLS
        case nodes.And():
            return _needs_tools(test.left) or _needs_tools(test.right)
        case nodes.Or():
            return _needs_tools(test.left) and _needs_tools(test.right)
        case nodes.Not(node=nodes.Test(name="none", node=nodes.Name(name=name))):
            return name in _ABOUT_TOOLS
        case nodes.Compare(
            expr=nodes.Filter(name="length", node=nodes.Node() as counted),
            ops=[nodes.Operand(op="gt", expr=nodes.Const(value=0))],
        ):
            return _needs_tools(counted)
    return False
