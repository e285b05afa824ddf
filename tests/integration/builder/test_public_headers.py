"""The headers that `init` finds in a project, and that an AAR's Prefab modules offer."""

from zipfile import ZipFile

import pytest

from orchestrator import api
from tests.support.projects import Project

pytestmark = pytest.mark.linux

DECLARATIONS = {
    "public header": (
        "set_target_properties(t PROPERTIES PUBLIC_HEADER api/gain/gain.h)\n"
        "install(TARGETS t PUBLIC_HEADER DESTINATION include)",
        ["gain.h"],
    ),
    "installed folder": (
        'install(DIRECTORY api/ TYPE INCLUDE FILES_MATCHING PATTERN "*.h")\n'
        "install(FILES a.c DESTINATION share)",
        ["gain/gain.h"],
    ),
    "generated and renamed": (
        'file(WRITE "${CMAKE_BINARY_DIR}/v.h" "")\n'
        'install(FILES "${CMAKE_BINARY_DIR}/v.h" RENAME version.h\n'
        '        DESTINATION "${CMAKE_INSTALL_PREFIX}/include/t")',
        ["t/version.h"],
    ),
    "installed file set": (
        "target_sources(t PUBLIC FILE_SET HEADERS BASE_DIRS api FILES api/gain/gain.h)\n"
        "install(TARGETS t FILE_SET HEADERS)",
        ["gain/gain.h"],
    ),
    "file set": (
        "target_sources(t PUBLIC FILE_SET HEADERS BASE_DIRS api FILES api/gain/gain.h\n"
        "               PRIVATE FILE_SET own TYPE HEADERS BASE_DIRS include FILES include/t.h)",
        ["gain/gain.h"],
    ),
    "include folder": ("target_include_directories(t PUBLIC include PRIVATE api)", ["t.h"]),
}


def initialised(tmp_path, code):
    project = Project(tmp_path, abi="arm64-v8a")
    for name in ("api/gain/gain.h", "api/gain/secret.c", "include/t.h"):
        project.write(name, "")
    project.cmake(code)
    project.recipe = api.init(project.source, api.BuildOptions(abis=[project.abi]))
    return project


def packaged(project):
    (made,) = api.package(project.build().root)
    start = "prefab/modules/t/include/"
    with ZipFile(made.aar) as aar:
        headers = [name.removeprefix(start) for name in aar.namelist() if name.startswith(start)]
    return headers, [(finding.code, finding.severity) for finding in made.audit.findings]


@pytest.mark.parametrize("way", DECLARATIONS)
def test_the_public_headers_reach_the_aar_and_nothing_else_does(tmp_path, way):
    code, headers = DECLARATIONS[way]
    assert packaged(initialised(tmp_path, code)) == (headers, [])


def test_a_module_with_none_is_warned_of_until_the_recipes_advice_is_taken(tmp_path):
    project = initialised(tmp_path, "")
    assert packaged(project) == ([], [("no-headers", "warning")])
    project.write("a.c", "int JNI_OnLoad(void* vm, void* reserved) { return 0x10006; }")
    assert packaged(project) == ([], [("no-headers", "note")])
    project.recipe.write_text(project.recipe.read_text().replace("# files =", "files ="))
    assert packaged(project) == (["t.h"], [])
