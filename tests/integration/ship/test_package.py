"""What `package` makes of two ABIs that were built apart."""

import hashlib
import io
import json
import os
from xml.etree import ElementTree

import pytest
from packageurl import PackageURL

from orchestrator import api
from orchestrator.formats.elf import Elf
from orchestrator.ship.package import package
from tests.support.android import run_on
from tests.support.cli import orchestrate
from tests.support.shipping import (
    ANDROID,
    build_consumer,
    make_apk,
    members,
    merge,
    valid_sbom,
)

ABIS = ("arm64-v8a", "armeabi-v7a")


@pytest.fixture(scope="module")
def made(jobs, tmp_path_factory):
    (made,) = package(merge(jobs, tmp_path_factory.mktemp("dist")))
    return made


def test_the_command_needs_nothing_but_dist(dist, tmp_path):
    done = orchestrate("package", dist, "--json", env={"ORCHESTRATE_CACHE_DIR": tmp_path / "none"})
    (summary,) = json.loads(done.stdout)["packages"]
    assert summary["abis"] == list(ABIS)
    assert not (tmp_path / "none").exists()
    orchestrate("audit", "--strict", summary["aar"], exits=0)


def test_aar_layout(made):
    aar = members(made.aar)
    module = "prefab/modules/gain"
    assert {name for name in aar if not name.startswith("META-INF/licenses/")} == {
        *("AndroidManifest.xml", "R.txt", "classes.jar", "prefab/prefab.json"),
        *(f"jni/{abi}/libgain.so" for abi in ABIS),
        *(f"{module}/module.json", f"{module}/include/gain.h"),
        *(f"{module}/libs/android.{a}/{n}" for a in ABIS for n in ("abi.json", "libgain.so")),
    }
    assert {"META-INF/licenses/gain/NOTICE", "META-INF/licenses/libcxx/LICENSE.TXT"} < aar.keys()
    assert members(io.BytesIO(aar["classes.jar"])) == {}


def test_manifest_has_min_sdk_and_optional_drivers(made):
    manifest = ElementTree.fromstring(members(made.aar)["AndroidManifest.xml"])
    assert all(map(str.isidentifier, manifest.get("package").split(".")))
    assert manifest.find("uses-sdk").attrib == {f"{ANDROID}minSdkVersion": "24"}
    (driver,) = manifest.findall("application/uses-native-library")
    assert driver.attrib == {f"{ANDROID}name": "libOpenCL.so", f"{ANDROID}required": "false"}


def test_prefab_metadata_has_only_keys_that_prefab_knows(made):
    aar = members(made.aar)
    documents = {name: json.loads(data) for name, data in aar.items() if name.endswith(".json")}
    assert documents == {
        "prefab/prefab.json": {"schema_version": 2, "name": "gain-stage", "dependencies": []},
        "prefab/modules/gain/module.json": {"export_libraries": [], "library_name": "libgain"},
        **{
            f"prefab/modules/gain/libs/android.{abi}/abi.json": {
                "abi": abi,
                "api": 24,
                "ndk": 27,
                "stl": "none",
                "static": False,
            }
            for abi in ABIS
        },
    }


@pytest.fixture(scope="module")
def consumer(made, tmp_path_factory):
    source = "#include <gain.h>\nint main(void) { return gain_apply(14); }\n"
    folder = tmp_path_factory.mktemp("consumer")
    return build_consumer(made.aar, ABIS[0], folder, "gain-stage::gain", "main.c", source)


def test_a_cmake_project_links_the_prefab_module(consumer):
    assert "libgain.so" in Elf.open(consumer[0]).needed


def test_the_consumer_runs_on_android(consumer):
    program, libraries = consumer
    assert run_on(ABIS[0], program, library_dirs=[libraries]).returncode == 42


def test_an_apk_made_from_it_passes(made, tmp_path):
    report = api.audit([make_apk(made.aar, tmp_path, compressed=False)])
    assert {row.abi for row in report.abis} == set(ABIS)
    assert not report.failed(strict=True), report.findings


def test_the_apk_fails_with_compressed_libraries(made, tmp_path):
    report = api.audit([make_apk(made.aar, tmp_path, compressed=True)])
    errors = {(f.code, f.abi) for f in report.findings if f.severity == "error"}
    assert errors == {("compressed-library", abi) for abi in ABIS}


def test_symbols_match_the_shipped_libraries(made):
    aar, symbols = members(made.aar), members(made.symbols)
    assert set(symbols) == {f"{abi}/libgain.so" for abi in ABIS}
    for name, data in symbols.items():
        full, stripped = Elf(data), Elf(aar[f"jni/{name}"])
        assert full.build_id and full.build_id == stripped.build_id
        assert ".symtab" in full.section_names
        assert ".symtab" not in stripped.section_names


def test_sbom_is_valid_and_true(made):
    bill, aar = valid_sbom(made.sbom), members(made.aar)
    whole = bill["metadata"]["component"]
    assert whole["hashes"][0]["content"] == hashlib.sha256(made.aar.read_bytes()).hexdigest()
    assert {"name": "orchestrate:flag:USE_DRIVER", "value": "ON"} in whole["properties"]
    components = {component["name"]: component for component in bill["components"]}
    assert components["gain"]["version"] == "1.2"
    assert components["gain"]["licenses"] == [{"expression": "Apache-2.0"}]
    for name in (f"jni/{abi}/libgain.so" for abi in ABIS):
        assert components[name]["hashes"][0]["content"] == hashlib.sha256(aar[name]).hexdigest()


def test_sbom_names_the_built_in_pins(dist):
    """Sources from an index, with patches, and those of a dependency."""
    options = api.BuildOptions(abis=ABIS[:1], flags={"USE_LAPACK": True}, toolchain="embedded")
    runtime = api.describe_plan(api.plan(api.load_recipe("tvm-runtime"), options)[0])
    for path in dist.glob("reports/*/*.json"):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"dependencies": [runtime]}))
    components = {each["name"]: each for each in valid_sbom(package(dist)[0].sbom)["components"]}
    pin = runtime["sources"]["tvm"]
    assert components["apache-tvm"]["purl"].startswith(f"pkg:pypi/apache-tvm@{pin['version']}?")
    assert components["apache-tvm"]["hashes"][0]["content"] == pin["sha256"]
    blas = components["OpenBLAS"]
    assert blas["purl"] == "pkg:github/openmathlib/openblas@v0.3.31"
    assert blas["cpe"] == "cpe:2.3:a:openblas_project:openblas:0.3.31:*:*:*:*:*:*:*"
    assert blas["licenses"] == [{"expression": "BSD-3-Clause"}] and blas["pedigree"]["patches"]
    (carrier,) = blas["pedigree"]["ancestors"]
    assert carrier["purl"].startswith("pkg:pypi/cmeel-openblas@0.3.31?")
    assert "cmeel-openblas" not in components and {"LAPACK", "DLPack"} < components.keys()


def test_sbom_names_the_runtimes_and_not_the_packages_that_carry_them(dist):
    options = api.BuildOptions(abis=ABIS[:1], toolchain="embedded")
    plans = [api.plan(api.load_recipe(name), options)[0] for name in ("llama-cpp", "whisper-cpp")]
    runtimes = {"dependencies": list(map(api.describe_plan, plans))}
    for path in dist.glob("reports/*/*.json"):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | runtimes))
    components = valid_sbom(package(dist)[0].sbom)["components"]
    purls = [PackageURL.from_string(each["purl"]) for each in components if "purl" in each]
    assert {purl.type for purl in purls} == {"github"} and all(purl.version for purl in purls)
    assert {"llama.cpp", "whisper.cpp", "ggml"} <= {purl.name for purl in purls}
    (llama,) = (each for each in components if each["name"] == "llama.cpp")
    assert llama["version"] and llama["pedigree"]["ancestors"][0]["name"] == "llama-cpp-python"


def test_same_bytes_whatever_the_folder_times_and_modes(made, jobs, tmp_path):
    dist = merge(reversed(jobs), tmp_path / "elsewhere")
    for file in dist.rglob("*"):
        file.chmod(0o700)
        os.utime(file, (10**9, 10**9))
    (again,) = package(dist)
    assert [file.read_bytes() for file in again.files] == [f.read_bytes() for f in made.files]


@pytest.mark.linux
def test_host_builds_and_static_recipes_are_passed_over(made, dist, sample, tmp_path):
    (tmp_path / "static").mkdir()
    (tmp_path / "static/one.c").write_text("int one(void) { return 1; }")
    (tmp_path / "static/CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(one C)\nadd_library(one STATIC one.c)"
    )
    static = tmp_path / "static/one.toml"
    static.write_text('name = "one"\ntargets = ["one"]\nsources.one.path = "."')
    for recipe, abi in ((sample / "orchestrate.toml", "host"), (static, ABIS[0])):
        options = api.BuildOptions(abis=[abi], toolchain="embedded", out=dist)
        api.build(api.plan(api.load_recipe(recipe), options))
    (again,) = package(dist)
    assert again.aar.read_bytes() == made.aar.read_bytes()
    with pytest.raises(api.OrchestrateError, match="one built no shared library"):
        package(dist, "one")


def test_a_library_that_no_build_made_is_left_out_with_a_warning(made, dist):
    (dist / "jniLibs/arm64-v8a/libmine.so").write_bytes(b"")
    done = orchestrate("package", dist)
    assert f"left out {dist}/jniLibs/arm64-v8a/libmine.so" in done.stdout
    assert (dist / "package" / made.aar.name).read_bytes() == made.aar.read_bytes()


def test_two_recipes_that_share_a_library(dist):
    report = json.loads((dist / "reports/gain-stage/arm64-v8a.json").read_bytes())
    (dist / "reports/slim").mkdir()
    (dist / "reports/slim/arm64-v8a.json").write_text(json.dumps(report | {"recipe": "slim"}))
    assert {made.recipe: made.abis for made in package(dist)} == {
        "gain-stage": ABIS,
        "slim": ABIS[:1],
    }
    assert [made.aar.name for made in package(dist, "slim")] == ["slim.aar"]
