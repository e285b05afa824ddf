"""Workflow commands, which GitHub Actions shows as annotations."""

from orchestrator.audit.findings import Finding, Report
from orchestrator.audit.writers.text import one_line, render_report, subject

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def render_github(report: Report) -> str:
    """The annotations, then the text report for the log."""
    return "\n".join([*map(_annotation, report.findings), render_report(report)])


def _annotation(finding: Finding) -> str:
    properties = {"file": finding.path, "title": f"{finding.code} {subject(finding)}".strip()}
    settings = ",".join(f"{key}={_property(value)}" for key, value in properties.items() if value)
    message = _data(finding.message) + (f"%0Afix: {_data(finding.fix)}" if finding.fix else "")
    return f"::{_COMMANDS[finding.severity]} {settings}::{message}"


def _data(text: str) -> str:
    return one_line(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
