"""A CMake package for a recipe that installs none, with the names that Prefab gives its AAR."""

from collections.abc import Iterator
from pathlib import Path

from orchestrator.errors import RecipeError

SHARED, STATIC, HEADERS, CONFIG = "lib", "static", "include", "cmake"


def _libraries(prefix: Path) -> dict[str, tuple[str, Path]]:
    """By module, its kind and file. Of two with one name, the shared library wins."""
    found = [("STATIC", file.stem, file) for file in sorted((prefix / STATIC).glob("*.a"))]
    found += [("SHARED", f.name.partition(".so")[0], f) for f in sorted(prefix.glob(f"{SHARED}/*"))]
    return {
        stem.removeprefix("lib"): (kind, file)
        for kind, stem, file in found
        if not stem.startswith("libc++_")
    }


def how_to_link(name: str, prefix: Path) -> str:
    targets = " or ".join(f"{name}::{module}" for module in _libraries(prefix))
    return f"call find_package({name} REQUIRED CONFIG), and link {targets}"


def _config(name: str, prefix: Path) -> Iterator[str]:
    for module, (kind, file) in _libraries(prefix).items():
        target = f'"{name}::{module}"'
        yield f"if(NOT TARGET {target})\n  add_library({target} {kind} IMPORTED)"
        places = {"IMPORTED_LOCATION": file, "INTERFACE_INCLUDE_DIRECTORIES": prefix / HEADERS}
        for key, place in places.items():
            if place.exists():
                yield f'  set_property(TARGET {target} PROPERTY {key} "{place.as_posix()}")'
        yield "endif()"


def write_package(name: str, prefix: Path) -> None:
    """`prefix` holds the recipe's libraries and headers."""
    if not _libraries(prefix):
        raise RecipeError(
            f"the recipe {name} builds no library to link",
            fix="add one to its `targets`; to run its programs, name it under `host_recipes`",
        )
    (prefix / CONFIG).mkdir()
    (prefix / CONFIG / f"{name}Config.cmake").write_text("\n".join(_config(name, prefix)), "utf-8")
