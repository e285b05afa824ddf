"""Programs written against a release keep working, and what it stored still opens."""

import inspect
import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

from orchestrator import api
from orchestrator.dist.report import read_builds
from tests.released import record
from tests.released.record_api import members_of
from tests.support.cli import orchestrate
from tests.support.stand_in_runtime import recipe_for

RELEASES = sorted(file.parent for file in Path(record.__file__).parent.glob("*/api.json"))
OUTPUTS = [file for folder in RELEASES for file in sorted(folder.glob("output/*.json"))]
# These depend on the machine, the compiler or the wording, so only their types are kept.
FREE_VALUES = {"key", "cache-key", "toolchain", "cached", "commands", "cache_variables", "kinds"}
FREE_VALUES |= {"path", "files", "message", "fix", "tool", "partialFingerprints", "orchestrate"}
FREE_VALUES |= {"help", "description", "notes", "largest_difference", "largest_value"}
# ca2f98a listed one of the six drivers that the runtime tries.
GROWING_SETS = {"vendor_libraries"}
# These are recorded on Linux, and each system spells them its own way.
FILE_NAMES = {"aar", "sbom", "symbols", "weights", "arm64-v8a"}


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


@pytest.mark.parametrize("file", OUTPUTS, ids=lambda file: f"{file.parts[-3]}-{file.stem}")
def test_json_keeps_its_keys_and_values(today, file, tmp_path):
    recorded = json.loads(file.read_text())
    if file.stem == "compile":
        # Each further ABI would cost a toolchain.
        new = record.compile_model(tmp_path, "arm64-v8a")
        recorded["json"]["libraries"] = {"arm64-v8a": recorded["json"]["libraries"]["arm64-v8a"]}
    elif file.stem == "inspect":
        new = record.output(record.INSPECT, file.parents[1])
    else:
        new = today[file.stem]
    if file.stem == "recipes":
        # There may be more of them.
        recorded, new = ({r["name"]: r for r in d["json"]["recipes"]} for d in (recorded, new))
    assert list(losses(recorded, new)) == []


def test_the_api_keeps_what_its_manual_showed(release):
    for name, shown in json.loads((release / "api.json").read_text()).items():
        value = getattr(api, name)
        if "members" in shown:
            assert members_of(value) >= set(shown["members"]), name
            continue
        signature = inspect.signature(value)
        signature.bind_partial(*range(shown["positional"]))
        signature.bind_partial(**dict.fromkeys(shown["keywords"]))
        required = [p for p in signature.parameters.values() if p.default is p.empty]
        assert len(required) <= shown["required"], name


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


@pytest.mark.parametrize("folder", [each for each in RELEASES if (each / "compiled").is_dir()])
def test_its_model_is_taken_as_one_for_all_abis(folder, tmp_path):
    """tests/native/test_released_model.py runs it."""
    files = {abi: folder / "compiled" / abi / "libdense.so" for abi in ("arm64-v8a", "x86")}
    recipe = recipe_for(tmp_path, *files.values())
    for abi, file in files.items():
        options = api.BuildOptions(abis=[abi], models=[file], out=tmp_path / "dist")
        api.build(api.plan(recipe, options))
    (made,) = api.package(tmp_path / "dist")
    with ZipFile(made.aar) as aar:
        assert {"jni/x86/libdense.so", "assets/dense.weights"} <= set(aar.namelist())
