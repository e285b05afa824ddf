"""JSON that is safe to print in a CI log. audit/report.schema.json describes the report."""

import json
from typing import Any


def render_json(document: dict[str, Any]) -> str:
    # CI runners obey `##[command]` anywhere in a line; the escape reads back as the same text.
    return json.dumps(document, indent=2).replace("##[", r"#\u0023[")
