"""Shared libraries that a project links, and someone else built."""

import hashlib
import json
import shutil
import subprocess
from zipfile import ZipFile

import pytest

from orchestrator import api
from orchestrator.formats.elf import Elf
from tests.support.projects import Project

CALLER = "int motor(void); int a(void) { return motor(); }"


def vendors_files(folder, abi):
    """What its maker built: it returns 7, from a second library that it needs."""
    vendor = Project(folder / "vendor", abi=abi)
    vendor.write("a.c", "int gear(void); int motor(void) { return gear(); }")
    vendor.write("gear.c", "int gear(void) { return 7; }")
    vendor.cmake("add_library(gear SHARED gear.c)\ntarget_link_libraries(t PRIVATE gear)")
    vendor.cmake("set_target_properties(t PROPERTIES OUTPUT_NAME motor)")
    return vendor.build()


def codes(result):
    return sorted(finding.code for finding in result.audit.findings)


@pytest.mark.parametrize(
    "link",
    [
        "add_library(m SHARED IMPORTED)\ntarget_link_libraries(t PRIVATE m)\n"
        'set_property(TARGET m PROPERTY IMPORTED_LOCATION "${t_SOURCE_DIR}/my libs/libmotor.so")',
        'target_link_directories(t PUBLIC "my libs")\ntarget_link_libraries(t PRIVATE motor)',
        'file(COPY "my libs/" DESTINATION x)\n'
        'target_link_libraries(t PRIVATE "${CMAKE_BINARY_DIR}/x/libmotor.so")',
    ],
    ids=["imported", "by name", "unpacked"],
)
def test_it_ships_with_what_it_needs_and_runs(project, tmp_path, link):
    shutil.copytree(vendors_files(tmp_path, "host").library_dir, project.source / "my libs")
    project.write("my libs/libunused.so", "")
    project.write("a.c", CALLER)
    project.write("main.c", "int a(void); int main(void) { return a(); }")
    project.cmake(f"{link}\nadd_executable(main main.c)\ntarget_link_libraries(main t)")
    project.cmake("target_link_options(main PRIVATE LINKER:--allow-shlib-undefined)")
    project.recipe.write_text(project.recipe.read_text().replace('["t"]', '["main"]'))
    result = project.build()
    names = sorted(file.name for file in result.library_dir.iterdir())
    assert names == ["libgear.so", "libmotor.so", "libt.so"]
    assert subprocess.run([result.program_dir / "main"]).returncode == 7


def test_one_among_the_users_code_is_warned_of_and_keeps_its_bytes(android_project, tmp_path):
    project, libraries = android_project, vendors_files(tmp_path, "arm64-v8a").library_dir
    shutil.copytree(libraries, project.source / "libs")
    project.write("a.c", CALLER)
    project.cmake('target_link_libraries(t PRIVATE "${CMAKE_SOURCE_DIR}/libs/libmotor.so")')
    result = project.build()
    assert codes(result) == ["prebuilt-license"] * 2 + ["stripped-symbols"] * 2
    shipped = result.library_dir / "libmotor.so"
    assert shipped.read_bytes() == (libraries / "libmotor.so").read_bytes()
    assert "prebuilt-license" in codes(api.package(result.root)[0])


def test_a_pinned_aar_brings_its_licence_and_symbols(android_project, tmp_path):
    project, vendor = android_project, vendors_files(tmp_path, "arm64-v8a")
    with ZipFile(archive := tmp_path / "motor.aar", "w") as aar:
        aar.writestr("LICENSE", "The motor's licence")
        for file in (vendor.root / "symbols/arm64-v8a").iterdir():
            aar.write(file, f"jni/arm64-v8a/{file.name}")
    project.toml(f"""
        cmake.source = "s"
        defines.MOTOR_DIR = "${{motor}}"
        [sources.motor]
        url = "{archive.as_uri()}"
        sha256 = "{hashlib.sha256(archive.read_bytes()).hexdigest()}"
        version = "2.1"
        license = "MIT"
        license_files = ["LICENSE"]
    """)
    project.write("a.c", CALLER)
    project.cmake('target_link_libraries(t PRIVATE "${MOTOR_DIR}/jni/${ANDROID_ABI}/libmotor.so")')
    assert codes(project.build()) == []
    (made,) = api.package(project.result.root)
    with ZipFile(made.aar) as aar, ZipFile(made.symbols) as symbols:
        assert aar.read("META-INF/licenses/motor/LICENSE") == b"The motor's licence"
        assert ".symtab" not in Elf(aar.read("jni/arm64-v8a/libmotor.so")).section_names
        assert ".symtab" in Elf(symbols.read("arm64-v8a/libmotor.so")).section_names
    components = {each["name"]: each for each in json.loads(made.sbom.read_text())["components"]}
    assert components["motor"]["licenses"] == [{"expression": "MIT"}]
    assert components["motor"]["version"] == "2.1" and "jni/arm64-v8a/libgear.so" in components


def test_a_drivers_stub_does_not_ship(android_project, tmp_path):
    project, stub = android_project, Project(tmp_path / "stub", abi="arm64-v8a")
    stub.write("a.c", "int clFlush(void* queue) { return 0; }")
    stub.cmake("set_target_properties(t PROPERTIES OUTPUT_NAME OpenCL)")
    shutil.copytree(stub.build().library_dir, project.source / "x")
    project.write("a.c", "int clFlush(void* queue); int a(void) { return clFlush(0); }")
    project.cmake('target_link_libraries(t PRIVATE "${CMAKE_SOURCE_DIR}/x/libOpenCL.so")')
    assert [file.name for file in project.build().library_dir.iterdir()] == ["libt.so"]


def test_one_outside_the_sources_gets_a_fix_that_build_can_follow(android_project, tmp_path):
    libraries = vendors_files(tmp_path, "arm64-v8a").library_dir
    android_project.write("a.c", CALLER)
    android_project.cmake(f'target_link_libraries(t PRIVATE "{libraries}/libmotor.so")')
    said = " ".join(android_project.fails(exits=1).split())
    assert "put libmotor.so in one of the sources of t" in said and "--provided" not in said
