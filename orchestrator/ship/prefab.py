"""A Prefab package, schema 2: what lets an app's CMake call `find_package` on an AAR."""

import re
from pathlib import Path, PurePosixPath

from orchestrator.dist import layout
from orchestrator.dist.report import Build
from orchestrator.ship.release import Release
from orchestrator.ship.zip_writer import Members, json_bytes

# Prefab demands an NDK version, but reads it only to choose among several builds for one ABI.
_NDK_OF_EMBEDDED = 27
# Prefab takes only a version that CMake does, so 1.2.0-beta1 is 1.2.0 there.
_CMAKE_VERSION = r"\d+(\.\d+){0,3}"


def _abi_metadata(build: Build) -> dict[str, object]:
    kind, version = build.toolchain.kind, build.toolchain.version
    return {
        "abi": build.abi,
        "api": build.api,
        "ndk": int(version.partition(".")[0]) if kind == "ndk" else _NDK_OF_EMBEDDED,
        # Prefab refuses a shared library with a static STL; "none" says that no C++ crosses.
        "stl": "c++_shared" if (kind, build.stl) == ("ndk", "c++_shared") else "none",
        "static": False,
    }


def modules(build: Build) -> list[PurePosixPath]:
    """Its libraries, but for the models and the C++ library."""
    names = (library for library in build.libraries if not library.name.startswith("libc++_"))
    return [library for library in names if library.name not in build.models]


def prefab_members(release: Release) -> Members:
    """Each module gets all the headers."""
    package = {"schema_version": 2, "name": release.name, "dependencies": []}
    if release.maven and (version := re.match(_CMAKE_VERSION, release.maven.version)):
        package["version"] = version[0]
    members: dict[str, Path | bytes] = {"prefab.json": json_bytes(package)}
    headers = release.files_under(layout.HEADERS)
    for build in release.builds:
        for library in modules(build):
            module = f"modules/{library.stem.removeprefix('lib')}"
            folder = f"{module}/libs/android.{build.abi}"
            members |= {
                f"{module}/module.json": json_bytes(
                    {"export_libraries": [], "library_name": library.stem}
                ),
                f"{folder}/abi.json": json_bytes(_abi_metadata(build)),
                f"{folder}/{library.name}": release.dist / library,
                **{f"{module}/include/{path}": file for path, file in headers.items()},
            }
    return members
