"""A build that passes says what it did without; one that fails says all that is wrong."""

import json
import re
import shutil
import sys

import pytest

from orchestrator.builder.checks.warnings import MOST_SHOWN
from tests.support.projects import define

GENERATOR = '#include <stdio.h>\nint main(void) { puts("const char* g = \\"MARK_G\\";"); }'


def codes(project):
    return [finding.code for finding in project.build().audit.findings]


def test_what_cmake_did_not_find_and_its_warnings_show_at_every_build(android_project):
    project = android_project
    project.cmake("find_package(BLAS)\nfind_package(OpenMP)\nfind_package(Absent)")
    project.cmake('message(WARNING "no\nkernels")')
    project.toml("features.USE_BLAS.default = true")
    for _cached in (False, True):
        said = project.cli("build").stdout
        assert re.findall(r"could NOT find (\w+)", said) == ["BLAS", "OpenMP", "Absent"]
        assert 'recipes = ["lapack"]' in said and "CMakeLists.txt:7: no kernels" in said
        assert "not checked (no `provides`): USE_BLAS" in said
    report = json.loads((project.root / "dist/reports/t/arm64-v8a.json").read_text())
    assert report["unchecked_flags"] == ["USE_BLAS"] and len(report["audit"]["findings"]) == 4


def test_cmakes_warnings_are_capped(project):
    project.cmake("foreach(i RANGE 1 20)\nmessage(WARNING number${i})\nendforeach()")
    messages = [finding.message for finding in project.build().audit.findings]
    assert messages[MOST_SHOWN:] == [f"CMake had {20 - MOST_SHOWN} more warnings"]


@pytest.mark.parametrize(
    ("setting", "code"),
    [
        ('cmake.build_type = "Debug"', "unoptimized-build"),
        ('defines.CMAKE_C_FLAGS_RELEASE = "-O0"', "unoptimized-build"),
        ('defines.CMAKE_C_FLAGS = "-march=armv8.7-a"', "above-baseline"),
        ('features.SERVER = { default = true, caution = "it listens" }', "unsafe-feature"),
    ],
)
def test_build_and_package_warn(android_project, setting, code):
    android_project.toml(setting)
    for command in ("build", "package"):
        assert android_project.cli(command).stdout.count(f"warning[{code}]") == 1


def test_code_that_may_be_chosen_by_cpu_is_not_warned_of(android_project):
    project = android_project
    project.write("dot.c", "int dot;")
    project.cmake(
        "target_compile_options(t PRIVATE -march=armv8-a)\ntarget_sources(t PRIVATE dot.c)"
    )
    project.cmake("set_source_files_properties(dot.c PROPERTIES COMPILE_OPTIONS -march=armv8.2-a)")
    assert codes(project) == []


def test_a_caution_of_any_recipe_is_found_in_any_library(android_project):
    project = android_project
    project.toml(
        '[features.SERVER]\ndefault = true\ncaution = "it listens"\nprovides.symbols = ["a"]'
    )
    assert codes(project) == ["unsafe-feature"]
    audited = project.cli("audit", "dist", "--recipe", "orchestrate.toml", "--strict", exits=1)
    assert "it is built with SERVER: it listens" in audited.stdout


def test_a_setting_that_the_toolchain_overrides(android_project):
    android_project.toml(
        'defines.ANDROID_PLATFORM = "android-30"\ndefines.ANDROID_ABI = "arm64-v8a"'
    )
    (finding,) = android_project.build().audit.findings
    assert "ANDROID_PLATFORM is ignored" in finding.message


@pytest.mark.parametrize("call", ["shaders-gen", "$<TARGET_FILE:shaders-gen>"])
def test_a_generator_that_was_built_for_android(android_project, call):
    project = android_project
    project.write("gen.c", GENERATOR)
    project.cmake(f'add_executable(shaders-gen gen.c)\nset(GEN "{call}" CACHE STRING "")')
    project.cmake("add_custom_command(OUTPUT g.c COMMAND ${GEN} > g.c DEPENDS shaders-gen)")
    project.cmake("target_sources(t PRIVATE g.c)")
    said = project.fails()
    if sys.platform != "linux":
        assert "shaders-gen must run on this computer" in said and "host_targets" not in said
        return
    assert 'add host_targets = ["shaders-gen"]' in said
    project.toml('host_targets = ["shaders-gen"]')
    if call != "shaders-gen":
        project.toml('defines.GEN = "${host-tools}/shaders-gen"')
    assert project.marks() == ["MARK_A", "MARK_G"]
    assert not (project.root / "dist/host").exists()


@pytest.mark.linux
def test_a_generator_from_another_recipe(android_project):
    project = android_project
    project.write("../gen/gen.c", GENERATOR)
    project.write(
        "../gen/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.22)\nproject(g C)\nadd_executable(gen gen.c)",
    )
    project.write(
        "../gen/orchestrate.toml", 'name = "gen"\ntargets = ["gen"]\nsources.g.path = "."'
    )
    project.cmake(
        "find_program(GEN gen REQUIRED)\nadd_custom_command(OUTPUT g.c COMMAND ${GEN} > g.c)"
    )
    project.cmake("target_sources(t PRIVATE g.c)")
    project.toml('host_recipes = ["gen"]')
    assert project.marks() == ["MARK_A", "MARK_G"]
    project.write("../gen/gen.c", GENERATOR.replace("MARK_G", "MARK_H"))
    assert project.marks() == ["MARK_A", "MARK_H"]


def test_a_failed_link_lists_every_undefined_symbol(android_project):
    names = [f"missing{i}" for i in range(30)] + ["omp_get_thread_num", "cblas_sgemm"]
    android_project.write("a.c", "".join(f"void {n}(void); void* p_{n} = {n};\n" for n in names))
    listing = android_project.fails().partition("undefined (32):")[2]
    assert set(names) <= set(re.findall(r"\w+", listing)) and "-fopenmp" in listing


@pytest.mark.parametrize("header", ["cblas.h", "fpu_control.h", "mine.h"])
def test_no_ndk_is_advised_for_a_header_that_none_has(android_project, header):
    android_project.include(header)
    said = android_project.fails().partition("error: t failed")[2]
    assert f"{header} is neither Android's" in said and "NDK" not in said


def test_keep_going_lists_every_file_that_fails(project):
    for name in "bcd":
        project.write(f"{name}.c", f"int {name} = fault_{name};")
    project.cmake("target_sources(t PRIVATE b.c c.c d.c)")
    assert len(re.findall(r"error: .*fault_", project.fails("-j1"))) == 1
    said = project.fails("-j1", "--keep-going")
    assert "3 files failed" in said
    assert re.findall(rf"{project.source}/(\w).c:1:\d+: error", said) == list("bcd")


def test_verbose_shows_commands_and_warnings(project):
    project.write("a.c", f"#warning take care\n{define('')}")
    said = project.cli("build", "-v").stderr
    assert re.search(r"^\$ \S+cmake -S ", said, re.MULTILINE)
    assert re.search(r"cc .* -c \S+/a\.c", said) and "#warning take care" in said
    assert "take care" not in project.cli("build", "--fresh").stderr


def test_two_recipes_may_not_write_different_bytes_to_one_path(project):
    project.build()
    other = project.root / "other.toml"
    other.write_text('extends = "orchestrate.toml"\nname = "other"\n')
    project.cli("build", other)
    other.write_text(f'{other.read_text()}defines.CMAKE_C_FLAGS = "-Da=b"')
    library = project.root / "dist/host/lib/libt.so"
    before, said = library.read_bytes(), project.fails(other, exits=2)
    assert (
        "t for host and other for host would write different bytes to dist/host/lib/libt.so" in said
    )
    assert library.read_bytes() == before
    shutil.rmtree(project.root / re.search(r"delete (\S+)", said)[1])
    project.cli("build", other)


@pytest.mark.linux
def test_two_abis_may_not_either(android_project):
    android_project.cmake('file(WRITE ${CMAKE_BINARY_DIR}/abi.h "${ANDROID_ABI}")')
    android_project.toml('files = [{ path = "abi.h", to = "include/abi.h" }]')
    said = android_project.fails("--abi", "host,arm64-v8a", exits=2)
    assert "t for host and t for arm64-v8a would write different bytes" in said
