"""The copy of a local source brings in what a build asks for, or says what it lacks."""

import pytest

from tests.support.projects import INCBIN, RETURN_V, Project, commit_all, define, git

pytestmark = pytest.mark.linux

GENERATED = "app/build/generated"


@pytest.fixture
def app(tmp_path, empty_cache):
    """At the top of an app, beside what npm and Gradle keep there."""
    app = Project(tmp_path / "app", source=".")
    app.write("node_modules/unused/index.js", "")
    app.write("app/build/outputs/app.apk", "")
    return app


def copied(project):
    copy = project.result.plan.source_folder("s")
    return {file.relative_to(copy).as_posix() for file in copy.rglob("*") if file.is_file()}


def left_out(project):
    return [f.message for f in project.build().audit.findings if f.code == "left-out"]


def test_npms_and_gradles_folders_are_neither_copied_nor_keyed(app):
    assert left_out(app) == []
    assert copied(app) == {"CMakeLists.txt", "a.c", "orchestrate.toml"}
    app.write("app/build/outputs/another.apk", "")
    app.write("lib/build/intermediates/classes.dex", "")
    app.write("node_modules/new/index.js", "")
    assert app.build().cached


def by_include_path(app, folder):
    app.cmake(f"target_include_directories(t PRIVATE {folder})")
    app.include("v.h")


def by_relative_include(app, folder):
    app.include(f"{folder}/v.h")


def by_optional_include(app, folder):
    optional = f'#if __has_include("{folder}/v.h")\n#include "{folder}/v.h"\n#else\n'
    app.write("a.c", f"{optional}{define('none')}#endif\n{RETURN_V}")


def by_incbin(app, folder):
    app.write("a.c", INCBIN)
    app.cmake(f'target_compile_definitions(t PRIVATE W="${{CMAKE_SOURCE_DIR}}/{folder}/v.h")')


def by_recursive_glob(app, folder):
    app.write("a.c", RETURN_V)
    app.cmake(
        "file(GLOB_RECURSE headers *.h)\ntarget_compile_options(t PRIVATE -include ${headers})"
    )


def by_script(app, folder):
    app.write("gen.sh", f'cp "$(dirname "$0")/{folder}/v.h" v.h || echo > v.h')
    app.cmake("execute_process(COMMAND sh ${CMAKE_SOURCE_DIR}/gen.sh)")
    app.cmake("target_include_directories(t PRIVATE ${CMAKE_BINARY_DIR} ${CMAKE_BINARY_DIR}/..)")
    app.include("v.h")


@pytest.mark.parametrize("folder", ["node_modules/zlib", GENERATED])
@pytest.mark.parametrize(
    "reading",
    [
        by_include_path,
        by_relative_include,
        by_optional_include,
        by_incbin,
        by_recursive_glob,
        by_script,
    ],
)
def test_whatever_a_build_reads_of_them_is_there_and_keyed(app, folder, reading):
    reading(app, folder)
    for mark in ("MARK_1", "MARK_2"):
        app.write(f"{folder}/v.h", define(mark))
        assert app.marks() == [mark]
    assert "app/build/outputs/app.apk" not in copied(app)
    app.write("app/build/outputs/another.apk", "")
    assert app.build().cached


def test_a_wanted_folder_that_appears_later(app):
    by_optional_include(app, "lib/build/generated")
    assert app.marks() == []
    app.write("lib/build/generated/v.h", define("MARK_1"))
    assert app.marks() == ["MARK_1"]


def test_a_recipe_and_a_patch_may_point_into_them(app):
    inner = Project(app.root / "node_modules/lib", source=".")
    inner.write("LICENSE", "")
    patch = "--- a/node_modules/lib/a.c\n+++ b/node_modules/lib/a.c\n@@ -1,2 +1,2 @@\n"
    app.write("lib.patch", f"{patch}-{define('MARK_A')}+{define('MARK_P')} {RETURN_V}")
    app.toml('cmake.folder = "node_modules/lib"\nsources.s.patches = ["lib.patch"]')
    app.toml('sources.s.license_files = ["node_modules/lib/LICENSE"]')
    assert app.marks() == ["MARK_P"]
    assert "MARK_A" in (inner.source / "a.c").read_text()


def test_a_folder_of_sources_that_holds_a_cmake_cache(project):
    project.write("kernels/k.c", 'const char* k = "MARK_K";')
    project.write("kernels/CMakeCache.txt", "")
    project.cmake("file(GLOB more kernels/*.c)\ntarget_sources(t PRIVATE ${more})")
    assert project.marks() == ["MARK_A", "MARK_K"]


def test_a_hidden_folder_that_the_project_names(project):
    project.write(".cmake/more.cmake", 'target_compile_definitions(t PRIVATE V="MARK_H")')
    project.write("a.c", RETURN_V)
    project.cmake("include(.cmake/more.cmake OPTIONAL)")
    assert project.marks() == ["MARK_H"]


def test_a_folder_that_a_glob_would_reach_is_named_and_include_brings_it_back(project):
    project.write(".vendor/k.c", 'const char* k = "MARK_K";')
    project.write("old-build/CMakeCache.txt", "")
    project.write("old-build/CMakeFiles/CMakeCCompilerId.c", "#error")
    project.cmake("file(GLOB_RECURSE more *.c)\ntarget_sources(t PRIVATE ${more})")
    for _cached in (False, True):
        said = project.cli("build").stdout
        assert said.count("warning[left-out]") == 1 and "may read .vendor/k.c" in said
    project.toml(said.partition("set ")[2].splitlines()[0])
    assert (project.marks(), left_out(project)) == (["MARK_A", "MARK_K"], [])


def test_a_build_folder_is_named_but_never_brought_in(project):
    project.write("out/CMakeCache.txt", "")
    project.write("out/CMakeFiles/x", "")
    project.write("out/v.h", define("MARK_STALE"))
    by_include_path(project, "out")
    said = project.fails()
    assert "lacks out/, which holds a CMakeCache.txt" in said and 'include = ["*", "out"]' in said


@pytest.mark.parametrize("top", [".", "native"])
def test_git_describes_the_users_repository(project, top):
    asking = "execute_process(COMMAND git describe --tags --dirty OUTPUT_VARIABLE v"
    project.cmake(
        f"{asking} WORKING_DIRECTORY ${{CMAKE_SOURCE_DIR}} OUTPUT_STRIP_TRAILING_WHITESPACE)"
    )
    project.cmake('target_compile_definitions(t PRIVATE V="MARK_${v}")')
    project.write("a.c", RETURN_V)
    commit_all(repository := project.root / top)
    git(repository, "tag", "v1.2")
    index = (repository / ".git/index").read_bytes()
    assert project.marks() == ["MARK_v1.2"] and project.build().cached
    assert (repository / ".git/index").read_bytes() == index
    git(repository, "commit", "-qm", "the same files", "--allow-empty")
    git(repository, "tag", "v1.3")
    assert project.marks() == ["MARK_v1.3"]
    project.write("a.c", f"{RETURN_V}\n")
    assert project.marks() == ["MARK_v1.3-dirty"]


def test_a_script_asks_git_about_a_submodule(project, tmp_path):
    commit_all(inner := Project(tmp_path / "inner").root)
    git(inner, "tag", "v7")
    commit_all(project.source)
    git(project.source, "submodule", "add", "-q", inner, "inner")
    project.write(
        "v.cmake",
        "find_package(Git QUIET)\nexecute_process(COMMAND ${GIT_EXECUTABLE} describe --tags)",
    )
    project.cmake("""
        execute_process(COMMAND ${CMAKE_COMMAND} -P ${CMAKE_SOURCE_DIR}/v.cmake OUTPUT_VARIABLE v
          WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/inner OUTPUT_STRIP_TRAILING_WHITESPACE)
        target_compile_definitions(t PRIVATE V="MARK_${v}")
    """)
    project.write("a.c", RETURN_V)
    assert project.marks() == ["MARK_v7"]


@pytest.mark.parametrize("reading", [by_relative_include, by_include_path])
def test_a_header_beside_the_source_gets_its_true_cause(project, reading):
    project.write("../common/v.h", define("MARK_C"))
    reading(project, "../common")
    said = project.fails()
    assert "the project names ../common" in said and "NDK" not in said
    assert "fix: set sources.s.path to a folder that holds both" in said
    project.recipe.write_text(project.recipe.read_text().replace('"native"', '"."'))
    project.toml('cmake.folder = "native"')
    assert project.marks() == ["MARK_C"]


def test_an_optional_file_beside_the_source_is_warned_of(project):
    project.write("../local.cmake", "")
    project.cmake("include(${CMAKE_SOURCE_DIR}/../local.cmake OPTIONAL)")
    (message,) = left_out(project)
    assert "names ../local.cmake" in message
