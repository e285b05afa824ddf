"""Gathering a finished build into the shape of dist/."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from orchestrator.android.abi import HOST
from orchestrator.builder.cmake.commands import build_folder, install_prefix
from orchestrator.builder.cmake.debug_symbols import with_symbols
from orchestrator.builder.cmake.file_api import SHARED_KINDS, Target
from orchestrator.builder.cmake.prebuilt import prebuilt_libraries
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


def _collect_prebuilt(plan: Plan, name: str, file: Path, result: Path) -> None:
    """One that came stripped keeps its bytes, and so its maker's hash."""
    elf = Elf.open(file)
    data = strip(elf) if ".symtab" in elf.section_names else file.read_bytes()
    _write(data, result / layout.libraries(plan.abi) / name, is_program=True)
    _write(file.read_bytes(), result / layout.symbols(plan.abi) / name, is_program=True)


def _collect_dependency(dependency: Plan, entry: Path, result: Path) -> None:
    """All that an app needs of it, and none of its programs."""
    abi, name = dependency.abi, dependency.recipe.name
    places = [layout.libraries(abi), layout.licenses()]
    places += [layout.symbols(abi) / file.name for file in (entry / places[0]).glob("*")]
    if not dependency.recipe.spec.cmake.install:
        places += [layout.HEADERS, layout.ASSETS]
        # An AAR has one of each of these, and they are the linking recipe's.
        moved = {"classes.jar": f"libs/{name}.jar", "proguard.txt": f"{name}.pro"}
        for file in (entry / layout.JAVA).glob("*"):
            _copy(file, result / layout.JAVA / moved.get(file.name, file.name))
    for place in places:
        if (entry / place).exists():
            _copy(entry / place, result / place)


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
) -> dict[str, Path]:
    """`needed` holds the results that it was built on, by key. Returns the prebuilt libraries."""
    abi, installs = plan.abi, plan.recipe.spec.cmake.install
    result.mkdir()
    for dependency in plan.dependencies:
        _collect_dependency(dependency, needed[dependency.key], result)
    for target in targets:
        if not (target.is_shipped and target.path):
            continue
        if target.kind != "STATIC_LIBRARY":
            _collect_binary(plan, target.path, target.kind in SHARED_KINDS, result)
        elif not installs:
            _copy(target.path, result / layout.static(abi) / target.path.name)
    cxx = plan.toolchain.shared_cxx_library()
    shipped = [file.name for file in (*(result / layout.libraries(abi)).glob("*"), cxx) if file]
    for name, file in (prebuilt := prebuilt_libraries(plan, targets, shipped)).items():
        _collect_prebuilt(plan, name, file, result)
    if cxx and _is_needed(cxx.name, plan, result):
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
    return prebuilt
