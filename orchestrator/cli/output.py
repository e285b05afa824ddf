"""Results on standard output, with users' text kept inert."""

import json
from collections.abc import Sequence

from orchestrator.system.printable import printable


def show(text: str = "") -> None:
    print(printable(text))


def show_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def tensor_text(name: str, shape: Sequence[int | str] | None, dtype: str) -> str:
    return f"{name}: {dtype}" + ("" if shape is None else f"[{', '.join(map(str, shape))}]")


def size_text(size: int) -> str:
    from rich.filesize import decimal

    return decimal(size)
