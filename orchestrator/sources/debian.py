"""Where a file of a Debian source package lies: on the user's mirrors, and in the snapshots."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

APT_FOLDER = Path("/etc/apt")
SNAPSHOTS = "https://snapshot.debian.org"
NAME_A_MIRROR = "set ORCHESTRATE_DEBIAN_MIRROR to a mirror's address, the folder that holds pool/"


class _Entry(NamedTuple):
    address: str
    suites: str
    components: list[str]
    signed_by: str

    @property
    def is_debians(self) -> bool:
        """A vendor's repository brings a key of its own, and may give its files Debian's names."""
        sign = "debian-archive" if self.signed_by else "debian"
        return "main" in self.components and sign in (self.signed_by or self.address.lower())


def _text(file: Path) -> str:
    """Without comments. apt too passes over a file that this user may not read."""
    with suppress(OSError):
        return re.sub(r"(?m)^#.*\n?|#.*", "", file.read_text("utf-8-sig", "replace"))
    return ""


def _one_line_entries(text: str) -> Iterator[_Entry]:
    pattern = r"(?m)^[ \t]*deb(?:-src)?[ \t]+(?:\[(.*?)\][ \t]*)?(\S+)[ \t]+(\S+)(.*)"
    for options, address, suite, components in re.findall(pattern, text):
        keys = re.findall(r"signed-by=(\S+)", options)
        yield _Entry(address, suite, components.split(), "".join(keys))


def _deb822_entries(text: str) -> Iterator[_Entry]:
    for stanza in re.split(r"\n\s*\n", text):
        pairs = re.findall(r"(?m)^([\w-]+):(.*(?:\n[ \t].*)*)", stanza)
        field = {name.lower(): value.strip() for name, value in pairs}.get
        if field("enabled", "yes").lower() not in ("no", "false", "off", "0"):
            facts = field("suites", ""), field("components", "").split(), field("signed-by", "")
            yield from (_Entry(address, *facts) for address in field("uris", "").split())


def _apt_entries() -> Iterator[_Entry]:
    parts = sorted(APT_FOLDER.glob("sources.list.d/*"))
    for file in (APT_FOLDER / "sources.list", *parts):
        if read := {".list": _one_line_entries, ".sources": _deb822_entries}.get(file.suffix):
            yield from read(_text(file))


def _addresses(entry: _Entry) -> list[str]:
    """Debian's cloud images name a file that lists their mirrors."""
    addresses = [entry.address]
    if listing := re.fullmatch(r"mirror\+file:(?://)?(.*)", entry.address):
        addresses = re.findall(r"(?m)^\S+", _text(Path(listing[1])))
    usable = (each for each in addresses if each.startswith(("http://", "https://", "file:")))
    return [re.sub(r"^file:/+", "file:///", each) for each in usable]


def _pools() -> Iterator[str]:
    if chosen := os.environ.get("ORCHESTRATE_DEBIAN_MIRROR", "").strip():
        for mirror in chosen.split() if "://" in chosen else [Path(chosen).resolve().as_uri()]:
            yield f"{mirror.rstrip('/')}/pool/main"
        return
    for entry in (each for each in _apt_entries() if each.is_debians):
        pool = "pool/updates/main" if "-security" in entry.suites else "pool/main"
        yield from (f"{address.rstrip('/')}/{pool}" for address in _addresses(entry))


def mirror_addresses(package: str, file: str) -> list[str]:
    letter = package[: 4 if package.startswith("lib") else 1]
    place = quote(f"{letter}/{package}/{file}")
    return [f"{pool}/{place}" for pool in dict.fromkeys(_pools())]


def snapshot_addresses(sha1: str | None) -> list[str]:
    """A mirror drops a file with its release. The snapshots keep each for good, by its SHA-1."""
    service = os.environ.get("ORCHESTRATE_DEBIAN_SNAPSHOTS") or SNAPSHOTS
    return [f"{service.rstrip('/')}/file/{sha1}"] if sha1 and service.lower() != "off" else []
