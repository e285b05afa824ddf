"""Programs written against a release keep working, and what it stored still opens."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

from orchestrator.dist.report import read_builds
from tests.released import record
from tests.support.cli import orchestrate

RELEASES = sorted(file.parent for file in Path(record.__file__).parent.glob("*/api.json"))
# These depend on the machine, the compiler or the wording, so only their types are kept.
FREE_VALUES = {"key", "cache-key", "toolchain", "cached", "commands", "cache_variables", "kinds"}
FREE_VALUES |= {"path", "files", "message", "fix", "tool", "partialFingerprints", "orchestrate"}
# ca2f98a listed one of the six drivers that the runtime tries.
GROWING_SETS = {"vendor_libraries"}
# These are recorded on Linux, and each system spells them its own way.
FILE_NAMES = {"aar", "sbom", "symbols"}


def losses(old, new, where="", is_free=False):
    """Where `new` no longer says what `old` did. It may say more."""
    if type(old) is not type(new):
        yield f"{where}: {old!r} became {new!r}"
    elif where.endswith(".patches"):
        # Its keys are the names of files, which come and go.
        return
    elif isinstance(old, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{where}.{key} is gone"
            elif key in GROWING_SETS:
                yield from (f"{where}.{key} lost {name}" for name in value if name not in new[key])
            elif key in FILE_NAMES and isinstance(value, str):
                yield from losses(str(Path(value)), new[key], f"{where}.{key}", is_free)
            else:
                yield from losses(value, new[key], f"{where}.{key}", is_free or key in FREE_VALUES)
    elif isinstance(old, list):
        if len(old) != len(new) and not (is_free and new):
            yield f"{where} had {len(old)} entries, and has {len(new)}"
        for index, pair in enumerate(zip(old, new, strict=False)):
            yield from losses(*pair, f"{where}[{index}]", is_free)
    elif old != new and not is_free:
        yield f"{where}: {old!r} became {new!r}"


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return record.outputs(tmp_path_factory.mktemp("project"))


def test_the_comparison_sees_each_kind_of_loss():
    old = {"gone": 1, "type": 1, "value": 1, "length": [1], "key": "a"}
    new = {"type": "1", "value": 2, "length": [], "key": "b", "added": 1}
    old["vendor_libraries"], new["vendor_libraries"] = ["kept", "lost"], ["added", "kept"]
    assert len(list(losses(old, new))) == 5


@pytest.mark.parametrize("call", record.CALLS)
def test_json_keeps_its_keys_and_values(release, today, call):
    recorded = json.loads((release / f"output/{call}.json").read_text())
    assert list(losses(recorded, today[call])) == []


def test_the_api_keeps_its_names_and_parameters(release):
    surface = record.api_surface()
    for name, old in json.loads((release / "api.json").read_text()).items():
        new = {parameter["name"]: parameter for parameter in surface[name]}
        positional = [p["name"] for p in old if p["kind"] == "POSITIONAL_OR_KEYWORD"]
        assert list(new)[: len(positional)] == positional, name
        assert {p["name"] for p in old} <= new.keys(), name
        required = {p["name"] for p in old if p["required"]}
        assert {p["name"] for p in new.values() if p["required"]} <= required, name


def test_its_reports_open_whole(release):
    builds = read_builds(release / "dist")
    assert [build.abi for build in builds] == ["arm64-v8a", "x86"]
    for build in builds:
        assert build.to_json() == json.loads((release / "dist" / build.place).read_text())


def test_its_dist_is_packaged(release, tmp_path):
    orchestrate("package", shutil.copytree(release / "dist", tmp_path / "dist"))
    with ZipFile(tmp_path / "dist/package/echo.aar") as aar:
        assert (
            aar.read("jni/x86/libecho.so") == (release / "dist/jniLibs/x86/libecho.so").read_bytes()
        )
        assert b"libOpenCL.so" in aar.read("AndroidManifest.xml")


def test_its_baseline_still_accepts_its_findings(release):
    call = ["audit", release / "dist", "--min-sdk", "21", "--strict"]
    assert "symbol-too-new" in orchestrate(*call, exits=1).stdout
    orchestrate(*call, "--baseline", release / "baseline.json")


def test_a_build_over_its_dist_removes_what_is_stale(release, tmp_path):
    project = shutil.copytree(record.PROJECT, tmp_path / "project")
    dist = shutil.copytree(release / "dist", project / "dist")
    recipe = project / "orchestrate.toml"
    recipe.write_text(recipe.read_text().replace("include/echo.h", "include/renamed.h"))
    orchestrate("build", cwd=project)
    assert [file.name for file in (dist / "include").iterdir()] == ["renamed.h"]
