"""dist/symbols can explain a crash, even if the project strips its own binaries."""

import pytest
from elftools.elf.elffile import ELFFile

from orchestrator.formats.elf import Elf

SOURCE = """__attribute__((noinline, used)) static int hidden_step(int* p) { return *p * 3; }
int visible(int* p) { return hidden_step(p) + 1; }"""


def check_symbols(project):
    project.write("a.c", SOURCE)
    result = project.build()
    (kept,), shipped = result.root.glob("**/symbols/**/libt.so"), result.library_dir / "libt.so"
    with kept.open("rb") as stream:
        elf = ELFFile(stream)
        assert elf.get_section_by_name(".symtab").get_symbol_by_name("hidden_step")
        assert elf.get_section_by_name(".debug_line")
    assert b"hidden_step" not in shipped.read_bytes()
    assert Elf.open(kept).build_id == Elf.open(shipped).build_id
    assert not result.audit.findings


@pytest.mark.parametrize(
    "stripping",
    [
        'string(APPEND CMAKE_SHARED_LINKER_FLAGS " -s")',
        "target_link_options(t PRIVATE -Wl,--gc-sections,--strip-debug SHELL:-Xlinker\\ -S)",
        "set(CMAKE_NINJA_FORCE_RESPONSE_FILE ON CACHE BOOL why)\n"
        "target_link_libraries(t -Wl,--strip-all)",
    ],
)
def test_a_link_that_strips(android_project, stripping):
    android_project.cmake(stripping)
    check_symbols(android_project)


def test_a_step_that_strips_after_the_link(project):
    project.cmake("target_compile_options(t PRIVATE -g)")
    project.cmake("add_custom_command(TARGET t POST_BUILD COMMAND ${CMAKE_STRIP} $<TARGET_FILE:t>)")
    check_symbols(project)
    assert project.build().cached


def test_symbols_that_cannot_be_kept_are_warned_of(android_project):
    android_project.cmake("target_link_options(t PRIVATE -s)")
    android_project.cmake('set_target_properties(t PROPERTIES C_LINKER_LAUNCHER "")')
    for command in ("build", "package"):
        assert android_project.cli(command).stdout.count("warning[stripped-symbols]") == 1
