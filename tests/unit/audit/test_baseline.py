"""Stored entries keep accepting their faults, and writing a baseline replaces no other file."""

import json

import pytest

from orchestrator.audit import AuditOptions, audit
from orchestrator.audit.baseline import apply_baseline, read_baseline, write_baseline
from orchestrator.errors import InputError
from tests.support.apps import brief
from tests.support.libraries import Lib, write_libraries

BASE = Lib("libnet.so", "_ZTV5Layer")


@pytest.mark.parametrize(
    ("code", "severity", "symbol", "needs"),
    [
        ("unlinked-system-library", "warning", "malloc", "libm.so"),
        ("unresolved-symbol", "error", "_ZTI5Layer", BASE),
    ],
)
def test_a_finding_that_has_changed_its_form(tmp_path, code, severity, symbol, needs):
    write_libraries(tmp_path, BASE, Lib("liba.so", imports=symbol, needs=(needs,)))
    report = audit([tmp_path], AuditOptions(min_sdk=24))
    entry = {"code": code, "abi": "arm64-v8a", "library": "liba.so", "severity": severity}
    for accepted, left in [(symbol, []), ("another", [f"error {code} liba.so"])]:
        file = tmp_path / "baseline.json"
        file.write_text(json.dumps({"schema": 1, "findings": [entry | {"symbols": [accepted]}]}))
        assert brief(apply_baseline(report, read_baseline(file)).findings) == left


@pytest.mark.parametrize("text", ["notes", '{"scanner": "another", "findings": []}'])
def test_a_file_of_another_kind_is_not_replaced(tmp_path, text):
    (file := tmp_path / "findings.json").write_text(text)
    with pytest.raises(InputError, match="is not a baseline"):
        write_baseline(file, [])
    assert file.read_text() == text


@pytest.mark.linux
def test_a_baseline_is_written_through_a_link(tmp_path):
    (shared := tmp_path / "shared.json").touch()
    (link := tmp_path / "baseline.json").symlink_to(shared)
    write_baseline(link, [])
    assert link.is_symlink() and json.loads(shared.read_text())["findings"] == []
