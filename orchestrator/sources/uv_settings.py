"""uv's indexes, from the variables and files that uv documents."""

import os
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, ValidationError

from orchestrator.errors import UsageError


class UvIndex(BaseModel):
    url: str
    name: str = ""
    default: bool = False
    explicit: bool = False
    """It serves only the packages that a project assigns to it."""
    format: str = "simple"

    def address(self) -> str:
        variable = f"UV_INDEX_{re.sub('[^A-Z0-9]', '_', self.name.upper())}"
        user, password = (os.environ.get(f"{variable}_{p}", "") for p in ("USERNAME", "PASSWORD"))
        if not self.name or not (user or password):
            return self.url
        login = f"{quote(user, safe='')}:{quote(password, safe='')}"
        return re.sub(r"^(https?://)([^/]*@)?", lambda url: f"{url[1]}{login}@", self.url)


class UvSettings(BaseModel):
    """One file's settings, or the environment's."""

    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"))

    index: list[UvIndex] = []
    index_url: str | None = None
    extra_index_url: list[str] = []
    find_links: list[str] = []
    no_index: bool | None = None
    allow_insecure_host: list[str] = []
    pip: "UvSettings | None" = None

    def indexes(self, folder: Path) -> Iterator[UvIndex]:
        listed = [
            *self.index,
            *([UvIndex(url=self.index_url, default=True)] if self.index_url else []),
            *(UvIndex(url=url) for url in self.extra_index_url),
            *(UvIndex(url=url, format="flat") for url in self.find_links),
        ]
        for index in listed:
            url = index.url if "://" in index.url else str(folder / index.url)
            yield index.model_copy(update={"url": url})


def is_true(text: str | None) -> bool:
    return (text or "").lower() in {"1", "y", "yes", "t", "true", "on"}


def uv_layers() -> Iterator[tuple[UvSettings, Path]]:
    """Strongest first, each with the folder that its paths start from."""
    yield _from_environment(), Path.cwd()
    for file in _files():
        if settings := _read(file):
            yield from ((each, file.parent) for each in (settings.pip, settings) if each)


def _from_environment() -> UvSettings:
    def words(name: str, separator: str | None = None) -> list[str]:
        return [word for word in os.environ.get(name, "").split(separator) if word]

    def index(text: str, default: bool) -> UvIndex:
        name, url = re.split("=", text, maxsplit=1) if re.match(r"[\w.-]+=", text) else ("", text)
        return UvIndex(name=name, url=url, default=default)

    defaults = [os.environ.get(name) for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL")]
    indexes = [index(text, False) for text in words("UV_INDEX")]
    return UvSettings.model_validate(
        {
            "index": indexes + [index(text, True) for text in defaults if text],
            "extra-index-url": words("UV_EXTRA_INDEX_URL"),
            "find-links": words("UV_FIND_LINKS", ","),
            "allow-insecure-host": words("UV_INSECURE_HOST"),
        }
    )


def _files() -> list[Path]:
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        return [Path(chosen).absolute()]
    if is_true(os.environ.get("UV_NO_CONFIG")):
        return []
    folders = (Path.cwd(), *Path.cwd().parents)
    project = (folder / name for folder in folders for name in ("uv.toml", "pyproject.toml"))
    if sys.platform == "win32":
        user = os.environ.get("APPDATA", "")
        system = [os.environ.get("SYSTEMDRIVE", "C:") + "/ProgramData"]
    else:
        user = os.environ.get("XDG_CONFIG_HOME") or str(Path.home() / ".config")
        system = [*(os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":"), "/etc"]
    levels = (project, *((Path(f, "uv/uv.toml") for f in each) for each in ([user], system)))
    found = (next(filter(_has_settings, candidates), None) for candidates in levels)
    return [file for file in found if file]


def _has_settings(file: Path) -> bool:
    if not os.access(file, os.R_OK):
        return False
    # A project that never names uv is not parsed, so that a mistake in it stops nothing.
    return file.name == "uv.toml" or (b"uv" in file.read_bytes() and _read(file) is not None)


def _read(file: Path) -> UvSettings | None:
    try:
        table = tomllib.loads(file.read_text("utf-8-sig"))
        if file.name == "pyproject.toml" and (table := table.get("tool", {}).get("uv")) is None:
            return None
        return UvSettings.model_validate(table)
    except ValidationError as error:
        mistake = error.errors()[0]
        raise UsageError(f"{file}: {mistake['loc'][0]}: {mistake['msg']}") from None
    except (OSError, ValueError) as error:
        raise UsageError(f"uv's settings in {file} cannot be read: {error}") from error
