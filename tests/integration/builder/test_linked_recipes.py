"""A recipe that links another as it ships, and passes models and flags on to it."""

import json
import subprocess
from zipfile import ZipFile

import pytest

from orchestrator import api
from orchestrator.errors import GateError, RecipeError, UsageError
from orchestrator.formats.elf import Elf
from tests.support import models
from tests.support.cli import orchestrate
from tests.support.generated import whisper_files
from tests.support.projects import Project

LINK = "find_package(motor REQUIRED CONFIG)\ntarget_link_libraries(t PRIVATE motor::motor)"


def add_motor(project, kind="SHARED", link=LINK):
    motor = Project(project.root.parent / "motor", abi=project.abi)
    motor.recipe.write_text(motor.recipe.read_text().replace('"t"', '"motor"'))
    cmake = "cmake_minimum_required(VERSION 3.22)\nproject(motor C)\n"
    motor.write("CMakeLists.txt", f"{cmake}add_library(motor {kind} a.c)\n")
    motor.cmake("target_compile_definitions(motor PRIVATE SPEED=${SPEED})")
    motor.write("a.c", "int motor(void) { return SPEED; }")
    motor.write("motor.h", "int motor(void);")
    motor.write("LICENSE", "The motor's licence")
    motor.toml('sources.s.license = "MIT"\nsources.s.license_files = ["LICENSE"]')
    motor.toml('files = [{ source = "s", path = "motor.h", to = "include/motor.h" }]')
    motor.toml('features.SPEED = { type = "number", default = 7 }')
    project.toml('recipes = ["../motor"]')
    project.write("a.c", "#include <motor.h>\nint a(void) { return motor(); }")
    project.cmake(link)
    return motor


@pytest.mark.parametrize("kind", ["SHARED", "STATIC"])
def test_a_program_runs_with_the_linked_recipe_and_its_flags(project, kind):
    add_motor(project, kind)
    project.write("main.c", "int a(void); int main(void) { return a(); }")
    project.cmake("add_executable(main main.c)\ntarget_link_libraries(main t)")
    project.recipe.write_text(project.recipe.read_text().replace('["t"]', '["main"]'))
    for flags, speed in (({}, 7), ({"speed": 9}, 9)):
        assert subprocess.run([project.build(flags=flags).program_dir / "main"]).returncode == speed


def test_the_aar_holds_all_of_it(android_project):
    motor = add_motor(android_project)
    motor.write("java/classes.jar", b"PK\5\6".ljust(22, b"\0").decode())
    motor.write("java/proguard.txt", "-keep class Motor")
    java = '{ source = "s", path = "java", to = "java" }, '
    motor.recipe.write_text(motor.recipe.read_text().replace("files = [{", f"files = [{java}{{"))
    (made,) = api.package(android_project.build().root)
    with ZipFile(made.aar) as aar, ZipFile(made.symbols) as symbols:
        assert aar.read("META-INF/licenses/s/LICENSE") == b"The motor's licence"
        assert aar.read("proguard.txt") == b"-keep class Motor"
        names = {"jni/arm64-v8a/libmotor.so", "prefab/modules/motor/include/motor.h"}
        assert {*names, "libs/motor.jar"} <= set(aar.namelist())
        assert ".symtab" in Elf(symbols.read("arm64-v8a/libmotor.so")).section_names
    components = json.loads(made.sbom.read_text())["components"]
    assert [{"expression": "MIT"}] in [each.get("licenses") for each in components]
    said = "Prefab offers libt.so with no header to include"
    assert [finding.message for finding in made.audit.findings] == [said]


def test_its_flags_are_checked_in_its_own_binary(project):
    motor = add_motor(project)
    project.build()
    motor.toml('features.TURBO = { default = true, provides.symbols = ["a"] }')
    with pytest.raises(GateError) as raised:
        project.build()
    assert [(f.code, f.symbol) for f in raised.value.findings] == [("missing-feature", "a")]


@pytest.mark.parametrize(
    "link",
    ["", "find_package(Motors REQUIRED CONFIG)", "target_link_options(t PRIVATE -Wl,-z,defs)"],
)
def test_each_mistake_names_the_package_and_the_target(project, link):
    add_motor(project, link=link)
    if "defs" in link:
        project.write("a.c", "int motor(void); int a(void) { return motor(); }")
    said = " ".join(project.fails().split())
    assert "call find_package(motor REQUIRED CONFIG), and link motor::motor" in said


@pytest.mark.parametrize("lacks", ["header", "package"])
def test_a_built_in_runtime_that_is_not_linked_is_named(project, lacks):
    if lacks == "header":
        project.include("whisper.h")
    else:
        project.cmake("find_package(whisper-cpp REQUIRED CONFIG)")
    assert 'add recipes = ["whisper-cpp"]' in " ".join(project.fails().split())


def planned(project, **options):
    (plan,) = api.plan(api.load_recipe(project.recipe), api.BuildOptions(**options))
    return plan


def flags_of_linked(project, **options):
    linked = planned(project, **options).linked
    return {each.recipe.name: {flag.name: flag.value for flag in each.flags} for each in linked}


@pytest.fixture
def speech(tmp_path):
    (model := tmp_path / "ggml-speech.bin").write_bytes(whisper_files.model("Q5_1"))
    return model


def test_a_model_cuts_only_its_own_runtime(project, speech):
    project.toml('recipes = ["whisper-cpp", "llama-cpp", "ncnn"]')
    flags = flags_of_linked(project, models=[speech], flags={"USE_VULKAN": "ON"})
    assert "q5_1" in flags["whisper-cpp"]["TENSOR_TYPES"] and flags["ncnn"]["USE_VULKAN"]
    assert flags["llama-cpp"]["TENSOR_TYPES"] == flags["ncnn"]["LAYERS"] == ("all",)
    (alone,) = api.plan(None, api.BuildOptions(abis=["host"], models=[speech]))
    assert planned(project, models=[speech]).linked[0].key == alone.key


def test_a_model_reaches_a_runtime_through_another_recipe_and_turns_its_link_on(project, speech):
    add_motor(project).toml('features.HEAR.recipes = ["whisper-cpp"]')
    assert list(flags_of_linked(project)) == ["motor"]
    assert "q5_1" in flags_of_linked(project, models=[speech])["whisper-cpp"]["TENSOR_TYPES"]
    with pytest.raises(RecipeError, match=r"ggml-speech\.bin needs whisper.*, but HEAR=OFF"):
        planned(project, models=[speech], flags={"HEAR": False})
    with pytest.raises(UsageError, match="EXPORT_GGML is a flag of a recipe that this build does"):
        planned(project, flags={"EXPORT_GGML": True})


def test_a_linked_recipes_own_models_count(project, speech):
    (speech.parent / "cut.toml").write_text(f'extends = "whisper-cpp"\nmodels = ["{speech.name}"]')
    project.toml('recipes = ["../cut.toml"]')
    assert "q5_1" in flags_of_linked(project)["whisper-cpp"]["TENSOR_TYPES"]


def test_an_apps_model_and_flags_go_to_the_recipe_that_links_their_runtime(project, speech):
    project.toml('recipes = ["whisper-cpp"]')
    app = f'[app]\nmodels = ["{speech.name}"]\n[build.ncnn]\n[build."project/orchestrate.toml"]'
    (speech.parent / "orchestrate.toml").write_text(app)
    said = orchestrate("plan", "--abi=host", "-DEXPORT_GGML=ON", "--json", cwd=speech.parent).stdout
    ncnn, linking = json.loads(said)["plans"]
    flags = linking["dependencies"][0]["flags"]
    assert ncnn["recipe"] == "ncnn" and "q5_1" in flags["TENSOR_TYPES"] and flags["EXPORT_GGML"]


def test_a_compiled_model_chooses_the_linked_runtimes_flags_and_ships(project):
    project.toml('recipes = ["tvm-runtime"]')
    model = models.export("argsort", "host")
    flags = flags_of_linked(project, models=[model])["tvm-runtime"]
    assert (flags["USE_SORT"], flags["USE_LAPACK"]) == (True, False)
    assert [each.path for each in planned(project, models=[model]).models] == [model]


def test_a_model_for_a_runtime_that_is_not_linked(project, speech):
    project.toml('recipes = ["ncnn"]')
    with pytest.raises(RecipeError, match="which t does not build"):
        planned(project, models=[speech])
