"""Writes what a build keeps of ncnn: LAYERS.kept, layers.cmake and exports.map."""

import argparse
from collections.abc import Collection, Sequence
from pathlib import Path

from layer_graph import CORE, LayerGraph, Unreadable
from selection import chosen, keeps_all, report
from source_edits import cannot_cut, write

_FLAG = "LAYERS"
_FOR_CUSTOM_LAYERS = (
    "If your app registers it, build with no --model, and list the other layers in LAYERS."
)
# The C++ library's templates are visible whatever we ask, and an app may have an OpenMP of its own.
_NOT_NCNNS = ("_ZSt*", "_ZNSt*", "_ZNKSt*", "_ZT?St*", "_ZT?NSt*", "_ZZNSt*", "omp_*", "kmp_*")


def _choose(graph: LayerGraph, names: Sequence[str]) -> tuple[set[str], list[str]]:
    """The layers to keep, and the helpers that would create one of the others."""
    asked = chosen(_FLAG, names, graph.layers, _FOR_CUSTOM_LAYERS)
    if keeps_all(names):
        return set(graph.layers), []
    kept = graph.layers_needed_by([CORE, *asked])
    return kept, [name for name in graph.helpers if graph.layers_needed_by([name]) - kept]


def _version_script(helpers: Collection[str]) -> str:
    """An app that calls one of these helpers then fails to link, where it would have crashed."""
    symbols = (n if n.startswith("ncnn_") else f"_ZN4ncnn{len(n)}{n}E*" for n in helpers)
    return "{\n  local:\n" + "".join(f"    {each};\n" for each in (*_NOT_NCNNS, *symbols)) + "};\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="ncnn's src/")
    parser.add_argument("build", type=Path)
    parser.add_argument("--off", nargs="*", default=[], help="ncnn's options that are off")
    parser.add_argument("--layers", nargs="*", default=[])
    arguments = parser.parse_args()
    try:
        graph = LayerGraph(arguments.source, arguments.off)
        kept, broken_helpers = _choose(graph, arguments.layers)
    except (Unreadable, OSError) as error:
        cannot_cut(_FLAG, error)
    switches = (
        f'set(WITH_LAYER_{layer.lower()} {layer in kept} CACHE BOOL "" FORCE)\n'
        for layer in graph.layers
    )
    write(arguments.build / "layers.cmake", "".join(switches))
    write(arguments.build / "exports.map", _version_script(broken_helpers))
    report(_FLAG, kept, arguments.build)


if __name__ == "__main__":
    main()
