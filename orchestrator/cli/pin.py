"""orchestrate pin"""

from typing import Annotated

import typer

from orchestrator import api
from orchestrator.cli.display import progress_display
from orchestrator.cli.output import show


def pin(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="PACKAGE==VERSION on your Python index, debian:FILE of a Debian source package, "
            "an archive's URL, or git+ADDRESS@TAG.",
        ),
    ],
) -> None:
    """Print a source's table for a recipe, with its hash. None of its code runs.

    Example: orchestrate pin cmeel-tinyxml2==11.0.0
    """
    with (progress := progress_display()).working():
        table = api.pin(source, progress)
    show(table.rstrip())
