"""The embedded toolchain gives the code that an NDK would, and claims no more than it has."""

import json
import struct

import pytest
from elftools.elf.elffile import ELFFile

from orchestrator.builder.plan.plan import PROJECT_INCLUDE
from orchestrator.formats.elf import Elf
from orchestrator.toolchain.embedded import ndk_only_headers, shared_cxx_library
from tests.support.android import run_on
from tests.support.embedded import SAMPLE, build_project, clang, configure, prepared, run, tool

ARM64 = "arm64-v8a"


def project(folder, cmake, source="int answer(void) { return 42; }"):
    folder.mkdir()
    (folder / "a.c").write_text(source + "\n")
    head = "cmake_minimum_required(VERSION 3.21)\nproject(p C)\n"
    (folder / "CMakeLists.txt").write_text(f"{head}{cmake}\nadd_library(a SHARED a.c)\n")
    return folder


def test_fortify_is_asked_for(android_abi, tmp_path):
    source = project(tmp_path / "p", "", '_Static_assert(_FORTIFY_SOURCE == 2, "");')
    build_project(prepared(android_abi, 24), android_abi, 24, source, tmp_path / "build")


@pytest.mark.parametrize(("api", "separate"), [(24, False), (29, False), (30, True)])
def test_read_only_data_is_apart_from_code_only_from_api_30(android_abi, tmp_path, api, separate):
    source = project(tmp_path / "p", "")
    build_project(prepared(android_abi, api), android_abi, api, source, tmp_path)
    with (tmp_path / "liba.so").open("rb") as stream:
        flags = [segment["p_flags"] for segment in ELFFile(stream).iter_segments("PT_LOAD")]
    assert (4 in flags) == separate


@pytest.mark.parametrize("defines", [[], ["-DANDROID_SUPPORT_FLEXIBLE_PAGE_SIZES=OFF"]], ids=len)
def test_page_size_is_withheld_from_the_build_and_its_checks(android_abi, tmp_path, defines):
    macro = "__BIONIC_NO_PAGE_SIZE_MACRO"
    check = f"include(CheckSymbolExists)\ncheck_symbol_exists({macro} stddef.h SEEN)\n"
    source = project(tmp_path / "p", check + 'set(CMAKE_C_FLAGS "")')
    defines = [*defines, f"-DCMAKE_PROJECT_INCLUDE={PROJECT_INCLUDE}"]
    export = "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
    configure(prepared(android_abi, 24), android_abi, 24, source, tmp_path, export, *defines)
    (entry,) = json.loads((tmp_path / "compile_commands.json").read_text())
    seen = "SEEN:INTERNAL=1" in (tmp_path / "CMakeCache.txt").read_text()
    expected = android_abi in (ARM64, "x86_64") and len(defines) == 1
    assert (macro in entry["command"], seen) == (expected, expected)


def test_cmake_finds_only_what_can_be_compiled_against(android_abi, tmp_path):
    cmake = """
        find_package(Vulkan)
        find_package(ZLIB)
        find_path(EGL_HEADER EGL/egl.h)
        message(STATUS "found: ${Vulkan_FOUND} ${ZLIB_FOUND} ${EGL_HEADER}.")
        find_library(VULKAN vulkan REQUIRED)
        link_libraries(${VULKAN} z)
    """
    # A project that brings its own declarations still finds the libraries.
    own = "int vkCreateInstance(), zlibVersion();\n"
    own += "int f(void) { return vkCreateInstance() + zlibVersion(); }"
    root, source = prepared(android_abi, 24), project(tmp_path / "p", cmake, own)
    zlib = "FALSE" if "zlib.h" in ndk_only_headers() else "TRUE"
    output = configure(root, android_abi, 24, source, tmp_path).stdout
    assert f"found: FALSE {zlib} EGL_HEADER-NOTFOUND." in output
    build_project(root, android_abi, 24, source, tmp_path)
    assert {"libvulkan.so", "libz.so"} <= set(Elf.open(tmp_path / "liba.so").needed)


def test_no_file_poses_as_a_header_of_the_ndk(android_abi):
    (include,) = prepared(android_abi, 24).glob("toolchains/llvm/prebuilt/*/sysroot/usr/include")
    assert "vulkan/vulkan.h" in ndk_only_headers()
    assert [name for name in ndk_only_headers() if (include / name).exists()] == []


def has_bti(path):
    with path.open("rb") as stream:
        note = ELFFile(stream).get_section_by_name(".note.gnu.property")
        if note is None:
            return False
        kind, _, features = struct.unpack_from("<3I", note.data(), 16)
    return kind == 0xC0000000 and bool(features & 1)


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """BTI exists on arm64 alone, so these tests do not follow --abi."""
    root, program = prepared(ARM64, 24), tmp_path_factory.mktemp("bti") / "guarded"
    flags = ["--driver-mode=g++", "-O2", "-mbranch-protection=standard"]
    clang(root, *flags, SAMPLE / "guarded.cc", "-o", program)
    return program


def test_branch_protection_marks_what_is_linked(guarded, tmp_path):
    root = prepared(ARM64, 24)
    assert has_bti(guarded) and has_bti(shared_cxx_library(root))
    for protection, marked in (("standard", True), ("none", False)):
        flags = ["--driver-mode=g++", "-shared", "-fPIC", f"-mbranch-protection={protection}"]
        clang(root, *flags, SAMPLE / "plugin.cc", "-o", tmp_path / "a.so")
        assert has_bti(tmp_path / "a.so") == marked


def test_the_runtime_works_with_bti_enforced(guarded):
    cpu = {"QEMU_CPU": "max,pauth-impdef=on"}
    done = run_on(ARM64, guarded, env=cpu)
    assert (done.returncode, done.stdout) == (0, "1.5\nexit handler\n"), done.stderr
    assert "SIGILL" in run_on(ARM64, guarded, "stray", env=cpu).stderr


def test_the_builtins_need_no_landing_pads(tmp_path):
    """They are marked without having any, which holds while they make no indirect branch."""
    root = prepared(ARM64, 24)
    (archive,) = root.glob("toolchains/llvm/prebuilt/*/lib/clang/*/lib/linux/*builtins*.a")
    run(tool(root, "llvm-ar"), "x", archive, "builtins.o", cwd=tmp_path, check=True)
    with (tmp_path / "builtins.o").open("rb") as stream:
        code = b"".join(s.data() for s in ELFFile(stream).iter_sections() if s["sh_flags"] & 4)
    words = [word for (word,) in struct.iter_unpack("<I", code)]
    br_or_blr = [word for word in words if word & 0xFFDFFC1F == 0xD61F0000]
    assert len(words) > 5000 and br_or_blr == []


def test_a_programs_tls_segment_is_aligned_as_bionic_demands(android_abi, tmp_path):
    (tmp_path / "a.c").write_text("__thread char c = 1; int main(void) { return c; }")
    clang(prepared(android_abi, 29), tmp_path / "a.c", "-Wl,--gc-sections", "-o", tmp_path / "a")
    with (tmp_path / "a").open("rb") as stream:
        (segment,) = ELFFile(stream).iter_segments("PT_TLS")
    assert segment["p_align"] >= {ARM64: 64, "armeabi-v7a": 32}.get(android_abi, 1)
