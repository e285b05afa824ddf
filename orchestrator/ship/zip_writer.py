"""Zip files whose bytes depend on their members' names and contents alone."""

import json
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

Members = Mapping[str, Path | bytes]

# Gradle's own choice: a day that every time zone puts after 1980 began.
_DATE = (1980, 2, 1, 0, 0, 0)
_UNIX = 3
_MODE = (stat.S_IFREG | 0o644) << 16


def json_bytes(document: object) -> bytes:
    return json.dumps(document, indent=2).encode() + b"\n"


def write_zip(target: Path | BinaryIO, members: Members) -> None:
    with ZipFile(target, "w") as archive:
        for name, contents in sorted(members.items()):
            entry = ZipInfo(name, _DATE)
            entry.create_system = _UNIX
            entry.external_attr = _MODE
            # Weights are large, and barely compress.
            if name.startswith("assets/") and isinstance(contents, Path):
                entry.file_size = contents.stat().st_size
                with contents.open("rb") as source, archive.open(entry, "w") as stored:
                    shutil.copyfileobj(source, stored)
            else:
                data = contents if isinstance(contents, bytes) else contents.read_bytes()
                archive.writestr(entry, data, ZIP_DEFLATED)


def is_our_zip(path: Path) -> bool:
    """Whether `write_zip` wrote every member. Gradle's have its date, but list their folders."""
    try:
        with ZipFile(path) as archive:
            entries = archive.infolist()
    except (OSError, BadZipFile):
        return False
    return all((entry.date_time, entry.external_attr) == (_DATE, _MODE) for entry in entries)
