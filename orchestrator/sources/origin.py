"""Where a pinned source comes from."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Archive:
    """One exact file, and the places that may have it."""

    sha256: str
    package: str | None = None
    """A project on the user's Python index, which has `file`."""
    file: str | None = None
    urls: tuple[str, ...] = field(default=(), repr=False)
    debian: str | None = None
    """A source package of Debian's, which has `file`."""
    sha1: str | None = None

    @property
    def identity(self) -> str:
        return self.sha256


@dataclass(frozen=True)
class Commit:
    url: str = field(repr=False)
    commit: str

    @property
    def identity(self) -> str:
        return self.commit


def patch_text(patch: Path) -> bytes:
    """Git for Windows checks text out with CRLF, which must change neither a key nor a source."""
    return patch.read_bytes().replace(b"\r\n", b"\n")


def patch_sha256(patch: Path) -> str:
    return hashlib.sha256(patch_text(patch)).hexdigest()
