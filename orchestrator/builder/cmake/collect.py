"""Gathering a finished build into the shape of dist/."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from orchestrator.android.abi import HOST
from orchestrator.builder.cmake.commands import build_folder, install_prefix
from orchestrator.builder.cmake.debug_symbols import with_symbols
from orchestrator.builder.cmake.file_api import SHARED_KINDS, Target
from orchestrator.builder.plan.plan import Plan
from orchestrator.dist import layout
from orchestrator.errors import RecipeError
from orchestrator.formats.elf import Elf
from orchestrator.formats.strip import strip


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        for child in source.iterdir():
            _copy(child, target / child.name)
    else:
        _write(source.read_bytes(), target, is_program=os.access(source, os.X_OK))


def _write(data: bytes, target: Path, is_program: bool) -> None:
    if target.exists() and target.read_bytes() != data:
        raise RecipeError(
            f"two different files of this build would both be {target.parent.name}/{target.name}",
            fix="rename one: a target, an entry of `files`, or a library of a recipe that it needs",
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(data)
    target.chmod(0o755 if is_program else 0o644)


def _copy_named(plan: Plan, source: Path, target: Path) -> None:
    if not source.exists():
        raise RecipeError(
            f"{plan.recipe.path} names a file that is not there: {source}",
            fix="correct `files` or `license_files`, or the source's `include`",
        )
    _copy(source, target)


def _collect_binary(plan: Plan, file: Path, is_library: bool, result: Path) -> None:
    elf = Elf.open(file)
    # On the host, libfoo.so is a link and programs ask for libfoo.so.1.
    name = Path(elf.soname).name if plan.abi == HOST and elf.soname else file.name
    place = layout.libraries if is_library else layout.programs
    _write(strip(elf), result / place(plan.abi) / name, is_program=True)
    _copy(with_symbols(file), result / layout.symbols(plan.abi) / name)


def _is_needed(library: str, plan: Plan, result: Path) -> bool:
    folders = (result / place(plan.abi) for place in (layout.libraries, layout.programs))
    return any(library in Elf.open(file).needed for folder in folders for file in folder.glob("*"))


def _make_relocatable(prefix: Path) -> None:
    """A .pc file names the folder that it was installed in, where another build soon will be."""
    for file in prefix.rglob("*.pc"):
        back = f"${{pcfiledir}}/{os.path.relpath(prefix, file.parent)}".replace(os.sep, "/")
        file.write_bytes(file.read_bytes().replace(prefix.as_posix().encode(), back.encode()))


def collect(
    plan: Plan, targets: Sequence[Target], needed: Mapping[str, Path], result: Path
) -> None:
    """`needed` holds the results that it was built on, by key."""
    abi, installs = plan.abi, plan.recipe.spec.cmake.install
    result.mkdir()
    for entry in (needed[dependency.key] for dependency in plan.dependencies):
        for folder in (layout.libraries(abi), layout.symbols(abi), layout.licenses()):
            if (entry / folder).is_dir():
                _copy(entry / folder, result / folder)
    for target in targets:
        if not (target.is_shipped and target.path):
            continue
        if target.kind != "STATIC_LIBRARY":
            _collect_binary(plan, target.path, target.kind in SHARED_KINDS, result)
        elif not installs:
            _copy(target.path, result / layout.static(abi) / target.path.name)
    if (cxx := plan.toolchain.shared_cxx_library()) and _is_needed(cxx.name, plan, result):
        _collect_binary(plan, cxx, True, result)
    if installs:
        if not install_prefix(plan).is_dir():
            raise RecipeError(
                f"{plan.recipe.name} installed nothing", fix="drop install = true from the recipe"
            )
        _make_relocatable(install_prefix(plan))
        _copy(install_prefix(plan), result / layout.static(abi))

    for copy in plan.configuration.files:
        origin = plan.source_folder(copy.source) if copy.source else build_folder(plan)
        _copy_named(plan, origin / copy.path, result / copy.to)
    for source in plan.sources:
        for name in source.spec.license_files:
            # Two licences may have one name.
            is_first = name == next(
                n for n in source.spec.license_files if Path(n).name == Path(name).name
            )
            place = layout.licenses(source.name) / (
                Path(name).name if is_first else name.replace("/", "-")
            )
            _copy_named(plan, source.folder / name, result / place)
    # Named by its fingerprint's kind and version, since two CI jobs may use two toolchains.
    toolchain = plan.toolchain
    for file in toolchain.license_files():
        component = f"ndk-{toolchain.version}" if toolchain.kind == "ndk" else file.parent.name
        _copy(file, result / layout.licenses(component) / file.name)
