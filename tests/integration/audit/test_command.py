import json

import jsonschema
import pytest

from tests.support.apps import write_apk
from tests.support.cli import orchestrate
from tests.support.libraries import Lib, system, write_libraries
from tests.support.real_packages import SARIF_SCHEMA

LIBC = system("libc.so", "strtod_l@@LIBC_O")
BROKEN = Lib("liba.so", imports="strtod_l zgesv_", needs=(LIBC,))


def test_the_text_names_the_floor_and_the_recipe(tmp_path):
    write_libraries(tmp_path, BROKEN)
    text = orchestrate("audit", "liba.so", "--min-sdk", 21, cwd=tmp_path, exits=1).stdout
    assert "error[symbol-too-new] arm64-v8a/liba.so" in text
    assert "raise minSdk to 26" in text
    assert "orchestrate build lapack --abi arm64-v8a" in text
    assert "targetSdk 36 (assumed" in text


def test_warnings_fail_only_when_strict(tmp_path):
    write_libraries(
        tmp_path, Lib("liba.so", needs=("libb.so", "libd.so"), flags="-zmax-page-size=4096")
    )
    arguments = "audit", tmp_path, "--target-sdk", 34, "--provided", "libb.so, libd.so"
    assert orchestrate(*arguments, "--format", "github").stdout.startswith("::warning file=")
    orchestrate(*arguments, "--strict", exits=1)


def test_a_wrong_input_exits_with_2(tmp_path):
    (tmp_path / "liba.so").write_text("version https://git-lfs.github.com/spec/v1\n")
    process = orchestrate("audit", tmp_path / "liba.so", exits=2)
    assert (process.stdout, "git lfs pull" in process.stderr) == ("", True)


def test_a_baseline_accepts_old_findings_but_no_new_symbol(tmp_path):
    baseline = tmp_path / "ci/baseline.json"
    orchestrate("audit", write_apk(tmp_path / "1.apk", BROKEN), "--write-baseline", baseline)
    baseline.write_bytes(b"\xef\xbb\xbf" + baseline.read_bytes().replace(b"\n", b"\r\n"))
    worse = write_apk(
        tmp_path / "2.apk", Lib("liba.so", imports="strtod_l zgesv_ dgesv_", needs=(LIBC,))
    )
    output = orchestrate("audit", worse, "--baseline", baseline, "--format", "json", exits=1).stdout
    report = json.loads(output)
    assert [finding["code"] for finding in report["accepted"]] == ["symbol-too-new"]
    assert [finding["symbols"] for finding in report["findings"]] == [["dgesv_", "zgesv_"]]


@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
def test_another_file_is_neither_taken_for_a_baseline_nor_replaced(tmp_path, option):
    apk = write_apk(tmp_path / "app.apk", Lib("liba.so"))
    before = apk.read_bytes()
    assert "is not a baseline" in orchestrate("audit", apk, option, apk, exits=2).stderr
    assert apk.read_bytes() == before


def test_sarif_follows_its_schema(tmp_path):
    apk = write_apk(tmp_path / "my app.apk", BROKEN, min_sdk=19)
    log = json.loads(orchestrate("audit", apk, "--format", "sarif", cwd=tmp_path, exits=1).stdout)
    jsonschema.validate(log, json.loads(SARIF_SCHEMA.path().read_bytes()))
    results = log["runs"][0]["results"]
    assert [result["level"] for result in results] == ["error", "error", "note"]
    places = (result["locations"][0]["physicalLocation"] for result in results)
    assert {place["artifactLocation"]["uri"] for place in places} == {"my%20app.apk"}
