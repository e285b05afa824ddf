"""Findings that a team has accepted, so that only new ones fail its builds."""

import json
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from orchestrator.audit.findings import SCHEMA_VERSION, SEVERITIES, Finding, Report
from orchestrator.audit.writers.json import render_json
from orchestrator.errors import InputError
from orchestrator.system import files

# Neither paths nor wording: a baseline outlives a new version of the app, and of this tool.
_IDENTITY = ("code", "abi", "library", "dependency")
_ONCE_WARNINGS = {"unlinked-system-library"}
"""Older baselines hold these as warnings, for the very fault that is now an error."""

Baseline = dict[tuple[str | None, ...], set[tuple[str, str | None]]]
"""For each identity, the accepted pairs of a severity and a symbol."""


def read_baseline(path: Path) -> Baseline:
    """A JSON report serves as a baseline too."""
    baseline: Baseline = {}
    try:
        for entry in json.loads(path.read_bytes())["findings"]:
            # An accepted error that has become a warning stays accepted.
            severities = SEVERITIES[SEVERITIES.index(entry["severity"]) :]
            if entry["code"] in _ONCE_WARNINGS:
                severities = SEVERITIES
            symbols = (None, *entry.get("symbols", ()))
            accepted = baseline.setdefault(_identity(entry), set())
            accepted.update((severity, symbol) for severity in severities for symbol in symbols)
    except OSError as error:
        fix = "make one with --write-baseline"
        raise InputError(f"cannot read the baseline {path}: {error.strerror}", fix=fix) from error
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        where = (
            f" (line {error.lineno}: {error.msg})"
            if isinstance(error, json.JSONDecodeError)
            else ""
        )
        fix = "name another file, or remove this one and run with --write-baseline"
        raise InputError(f"{path} is not a baseline{where}", fix=fix) from error
    return baseline


def apply_baseline(report: Report, baseline: Baseline) -> Report:
    def is_known(finding: Finding) -> bool:
        pairs = {(finding.severity, symbol) for symbol in (None, *finding.symbols)}
        names = [vars(finding)]
        if finding.code == "missing-jni-library" and finding.symbols:
            # It stands in for the finding about the native methods of that class.
            names.append(vars(finding) | {"code": "missing-jni-method", "library": None})
        return any(pairs <= baseline.get(_identity(name), set()) for name in names)

    return replace(
        report,
        findings=tuple(finding for finding in report.findings if not is_known(finding)),
        accepted=(*report.accepted, *filter(is_known, report.findings)),
    )


def _may_replace(path: Path) -> bool:
    """Other tools' files have `findings` too."""
    if not path.stat().st_size:
        return True
    read_baseline(path)
    return files.read_table(path).get("schema") == SCHEMA_VERSION


def write_baseline(path: Path, findings: Iterable[Finding]) -> None:
    if path.exists() and not (path.is_file() and _may_replace(path)):
        raise InputError(f"{path} is not a baseline", fix="name another file, or remove this one")
    # A link stays a link.
    path = path.resolve()
    keys = (*_IDENTITY, "severity", "symbols")
    entries = [{key: value for key in keys if (value := getattr(f, key))} for f in findings]
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    document = render_json({"schema": SCHEMA_VERSION, "findings": entries})
    partial.write_text(f"{document}\n", encoding="ascii")
    files.replace(partial, path)


def _identity(entry: dict[str, Any]) -> tuple[str | None, ...]:
    # Which library is to blame for a symbol is a guess, and guesses improve.
    ignored = "dependency" if entry["code"] == "unresolved-symbol" else None
    return tuple(entry.get(key) for key in _IDENTITY if key != ignored)
