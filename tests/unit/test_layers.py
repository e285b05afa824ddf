"""The package's layout, as docs/architecture.md gives it."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter

from orchestrator.runtimes import RUNTIMES
from tests.support.cli import ROOT

PACKAGE = ROOT / "orchestrator"
TABLE = (ROOT / "docs/architecture.md").read_text("utf-8")
LAYERS = re.findall(r"^\| `(\w+)(?:/|\.py)` \|", TABLE, re.MULTILINE)
FILES = {
    ".".join(file.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): file
    for file in PACKAGE.rglob("*.py")
    if file.parent != PACKAGE or not file.name.startswith("__")
}


def imports(module):
    """Those inside functions and under TYPE_CHECKING too."""
    names = []
    for node in ast.walk(ast.parse(FILES[module].read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    ours = [n.removeprefix("orchestrator.") for n in names if n.startswith("orchestrator.")]
    return {name if name in FILES else name.rpartition(".")[0] for name in ours} - {""}


GRAPH = {module: imports(module) for module in FILES}


def layer(module):
    return module.partition(".")[0]


def test_the_manual_lists_every_layer():
    assert set(LAYERS) == set(map(layer, FILES))
    assert {file.stem for file in PACKAGE.glob("[!_]*.py")} == {"api", "errors"}


def test_imports_point_down():
    upward = [
        f"{module} imports {other}"
        for module, others in GRAPH.items()
        for other in others
        if LAYERS.index(layer(other)) < LAYERS.index(layer(module))
    ]
    assert upward == []


def test_no_imports_run_in_a_circle():
    assert len(list(TopologicalSorter(GRAPH).static_order())) == len(FILES)


def test_the_commands_work_through_the_api():
    used = {other for module in FILES if layer(module) == "cli" for other in GRAPH[module]}
    beside = {other for other in used if layer(other) not in ("cli", "system")}
    assert beside == {"api", "errors", "android.abi"}


def test_only_the_api_and_help_texts_name_tvm():
    naming = {
        module
        for module, file in FILES.items()
        if layer(module) != "runtimes" and re.search("tvm", file.read_text("utf-8"), re.IGNORECASE)
    }
    assert naming == {"api", "cli.arguments", "cli.serve"}


def test_a_runtime_is_reached_only_through_the_dict():
    reaching = {
        module
        for module, others in GRAPH.items()
        for other in others
        if (match := re.match(rf"runtimes\.({'|'.join(RUNTIMES)})\b", other))
        and not module.startswith(match[0])
    }
    assert reaching == {"api", "runtimes"}


def test_modules_share_only_names_that_their_folders_explain():
    """A command is named after what it calls, and each runtime's folder has the same parts."""
    folders = defaultdict(set)
    for module, file in FILES.items():
        if layer(module) != "cli" and RUNTIMES.keys().isdisjoint(module.split(".")[:2]):
            folders[module.rpartition(".")[2]].add(file.parent)
    shared = {name for name, places in folders.items() if len(places) > 1}
    assert shared == {"errors", "flags", "inputs", "models", "options"}
