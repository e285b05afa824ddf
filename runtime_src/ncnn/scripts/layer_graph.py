"""Which of ncnn's layers create which others, read from its sources.

A layer creates another by name, or through a helper such as copy_make_border. ncnn does not check
the result, so a layer that is cut but still created is a crash.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from cxx_text import compiled_text, functions
from selection import reachable

CORE = "(core)"
# Both, whatever the target, so that every ABI of an app runs the same models.
_PROCESSORS = ("arm", "x86")
# Their functions count only where they are called. So do those of the headers in layer/.
_HELPER_FILES = ("mat.cpp", "c_api.cpp")
# These create the layer that a model or the app names, and report a failure.
_CREATE_ON_REQUEST = ("layer.cpp", "net.cpp", "c_api.cpp")
_CREATION = re.compile(r"\bcreate_layer(?:_cpu|_naive|_vulkan)?\s*\(([^)]*)\)")
_LAYER_NAME = re.compile(r'\s*(?:(?:ncnn::)?LayerType::(\w+)|"(\w+)")\s*')


class Unreadable(Exception):
    """The sources are not written as this script expects."""


class LayerGraph:
    """Its nodes are the layers, the helpers, the source files, and CORE."""

    def __init__(self, source: Path, off: Collection[str]) -> None:
        """`source` is ncnn's src/, and `off` names the options that are off."""
        self._source, self._off = source, off
        listing = (source / "CMakeLists.txt").read_text("utf-8")
        self.layers: list[str] = re.findall(r"^ncnn_add_layer\((\w+)", listing, re.MULTILINE)
        if not self.layers:
            raise Unreadable("src/CMakeLists.txt has no ncnn_add_layer")
        self._by_stem = {layer.lower(): layer for layer in self.layers}
        variants = [*_PROCESSORS, *([] if "NCNN_VULKAN" in off else ["vulkan"])]
        self._folders = [source / "layer", *(source / "layer" / name for name in variants)]
        self._edges: dict[str, set[str]] = {}
        self._helper_texts: dict[str, list[tuple[Path, str]]] = defaultdict(list)
        self._rest_of: dict[Path, str] = {}
        for file in (*(source / name for name in _HELPER_FILES), *self._shared_headers()):
            self._take_helpers(file)
        self.helpers = sorted(self._helper_texts)

    def layers_needed_by(self, nodes: Iterable[str]) -> set[str]:
        return reachable(nodes, self._remembered_needs_of).intersection(self.layers)

    def _remembered_needs_of(self, node: str) -> set[str]:
        if node not in self._edges:
            self._edges[node] = set(self._needs_of(node))
        return self._edges[node]

    def _shared_headers(self) -> list[Path]:
        return [file for file in self._folders[0].glob("*.h") if file.stem not in self._by_stem]

    def _take_helpers(self, file: Path) -> None:
        rest = compiled_text(file, self._off)
        for name, text in functions(rest):
            self._helper_texts[name].append((file, text))
            rest = rest.replace(text, "")
        self._rest_of[file] = rest

    def _needs_of(self, node: str) -> Iterator[str]:
        if node == CORE:
            yield from map(str, self._source.glob("*.cpp"))
        elif node in self.layers:
            for folder in self._folders:
                files = (*folder.glob(f"{node.lower()}.cpp"), *folder.glob(f"{node.lower()}_*.cpp"))
                yield from map(str, files)
        elif node in self._helper_texts:
            for file, text in self._helper_texts[node]:
                yield from self._named_in(text, file)
        else:
            file = Path(node)
            yield from self._named_in(
                self._rest_of.get(file) or compiled_text(file, self._off), file
            )

    def _named_in(self, text: str, file: Path) -> Iterator[str]:
        yield from self._created_in(text, file)
        yield from self._helper_texts.keys() & re.findall(r"(?<![\w.>])(\w+)\(", text)
        # A layer's shaders are built only with it.
        for shader in re.findall(r"LayerShaderType::([a-z0-9]+)", text):
            yield from filter(None, [self._by_stem.get(shader)])
        for name in re.findall(r'^[ \t]*#[ \t]*include "([^"]+)"', text, re.MULTILINE):
            # The headers in src/ only declare the helpers, so they are not followed.
            for header in (folder / name for folder in (file.parent, self._folders[0])):
                if header.parent in self._folders and header.is_file():
                    yield str(header)
                    yield from filter(None, [self._by_stem.get(header.stem)])

    def _created_in(self, text: str, file: Path) -> Iterator[str]:
        for call in _CREATION.finditer(text):
            named = _LAYER_NAME.fullmatch(call[1])
            if named and (layer := named[1] or named[2]) in self.layers:
                yield layer
            elif file.parent != self._source or file.name not in _CREATE_ON_REQUEST:
                where = file.relative_to(self._source.parent).as_posix()
                raise Unreadable(f"there is no telling which layer {call[0]} in {where} creates")
