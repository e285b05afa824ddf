"""The Python index that the user has configured for pip or uv."""

import ast
import os
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unearth import PackageFinder

from orchestrator.errors import UsageError


@dataclass(frozen=True)
class IndexSettings:
    index_urls: tuple[str, ...]
    find_links: tuple[str, ...]
    trusted_hosts: tuple[str, ...]
    proxy: str | None
    ca_bundle: str | None
    client_certificate: str | None
    timeout: float


def _pip_settings() -> dict[str, str]:
    """pip itself knows where its files lie on each system, and how they layer."""
    command = [sys.executable, "-m", "pip", "config", "list"]
    listing = subprocess.run(command, capture_output=True, text=True, check=False)
    if listing.returncode:
        raise UsageError(
            "pip's configuration cannot be read",
            detail=listing.stdout + listing.stderr,
            fix="mend it until `pip config list` works",
        )
    rows = [line.partition("=") for line in listing.stdout.splitlines()]
    return {
        key.removeprefix(section).removeprefix("default-"): ast.literal_eval(value)
        for section in ("global.", "install.", "download.", ":env:.")
        for key, _, value in rows
        if key.startswith(section)
    }


def _uv_file_settings() -> dict[str, Any]:
    home = os.environ.get("APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME")
    user_file = Path(home or Path.home() / ".config", "uv", "uv.toml")
    chosen = os.environ.get("UV_CONFIG_FILE")
    settings: dict[str, Any] = {}
    for file in [Path(chosen)] if chosen else [user_file, Path("uv.toml")]:
        if file.is_file():
            try:
                settings |= tomllib.loads(file.read_text("utf-8-sig"))
            except ValueError as error:
                raise UsageError(f"{file}: {error}") from error
    return settings


def _uv_indexes() -> tuple[str | None, list[str]]:
    """uv's default index, and its further ones."""
    settings = _uv_file_settings()
    indexes = [index for index in settings.get("index", []) if "url" in index]
    default = (
        os.environ.get("UV_DEFAULT_INDEX")
        or os.environ.get("UV_INDEX_URL")
        or next((index["url"] for index in indexes if index.get("default")), None)
        or settings.get("index-url")
    )
    further = [
        *os.environ.get("UV_INDEX", "").split(),
        *os.environ.get("UV_EXTRA_INDEX_URL", "").split(),
        *(index["url"] for index in indexes if not index.get("default")),
        *settings.get("extra-index-url", []),
    ]
    return default and _without_name(default), [_without_name(url) for url in further]


def _without_name(index: str) -> str:
    """uv lets an index be written `name=url`."""
    name, separator, url = index.partition("=")
    return url if separator and "/" not in name else index


def index_settings() -> IndexSettings:
    pip = _pip_settings()
    uv_default, uv_further = _uv_indexes()
    default = pip.get("index-url") or uv_default or PackageFinder().sources[0]["url"]
    indexes = (default, *pip.get("extra-index-url", "").split(), *uv_further)
    offline = pip.get("no-index", "").lower() in {"1", "true", "yes", "on"}
    return IndexSettings(
        index_urls=() if offline else indexes,
        find_links=tuple(pip.get("find-links", "").split()),
        trusted_hosts=tuple(pip.get("trusted-host", "").split()),
        proxy=pip.get("proxy"),
        ca_bundle=pip.get("cert") or os.environ.get("REQUESTS_CA_BUNDLE"),
        client_certificate=pip.get("client-cert") or os.environ.get("SSL_CLIENT_CERT"),
        timeout=float(pip.get("timeout", 30)),
    )
