"""`orchestrate audit`."""

from collections.abc import Sequence
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from orchestrator.audit import Report, Supplier

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}


class Format(StrEnum):
    TEXT = auto()
    JSON = auto()
    SARIF = auto()
    GITHUB = auto()


def audit(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH",
            help="Libraries, executables, folders, APKs, APKS, AABs, AARs or wheels: one app.",
        ),
    ],
    min_sdk: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="By default the manifest's, else the libraries'."),
    ] = None,
    target_sdk: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="By default the manifest's, else Google Play's."),
    ] = None,
    abi: Annotated[
        list[str] | None, typer.Option("--abi", metavar="ABI", help="Check only this ABI.")
    ] = None,
    provided: Annotated[
        list[str] | None,
        typer.Option(metavar="LIB", help="A library that comes from elsewhere; * is a wildcard."),
    ] = None,
    output_format: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TEXT,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Accept the findings in this file.")
    ] = None,
    write_baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Accept today's findings, and save them.")
    ] = None,
) -> None:
    """Tell whether an app's native code will load, on every API level from minSdk up.

    Example: orchestrate audit app-release.apk
    """
    from orchestrator import audit as auditor
    from orchestrator.audit import baseline as baselines

    known = baselines.read_baseline(baseline) if baseline and not write_baseline else {}
    names = tuple(name for value in provided or () for name in value.replace(",", " ").split())
    options = auditor.AuditOptions(min_sdk, target_sdk, tuple(abi or ()), names, _suppliers)
    report = auditor.audit(paths, options)
    if write_baseline:
        baselines.write_baseline(write_baseline, report.findings)
        known = baselines.read_baseline(write_baseline)
    report = baselines.apply_baseline(report, known)
    typer.echo(_render(report, output_format))
    raise typer.Exit(1 if report.failed(strict) else 0)


def _suppliers() -> Sequence["Supplier"]:
    from orchestrator.suppliers import builtin_suppliers

    return builtin_suppliers()


def _render(report: "Report", output_format: Format) -> str:
    from orchestrator.audit.writers import github, json, sarif, text

    match output_format:
        case Format.JSON:
            return json.render_json(report.to_json())
        case Format.SARIF:
            return json.render_json(sarif.to_sarif(report))
        case Format.GITHUB:
            return github.render_github(report)
        case Format.TEXT:
            return text.render_report(
                report, lambda label, severity: typer.style(label, _COLOURS[severity], bold=True)
            )
