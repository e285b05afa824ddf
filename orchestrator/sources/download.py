"""Fetching a pinned file. No package code runs, and nothing but the pinned bytes is kept."""

import shutil
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import cast

import httpx2
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version
from unearth import Link
from unearth.collector import collect_links_from_location
from unearth.fetchers import Fetcher, PyPIClient

from orchestrator import cache
from orchestrator.dist.names import plain_name
from orchestrator.errors import DownloadError, InputError
from orchestrator.formats.sniff import describe
from orchestrator.sources.client import client_for
from orchestrator.sources.index import IndexSettings, index_settings
from orchestrator.sources.logs import captured_warnings
from orchestrator.sources.origin import Archive
from orchestrator.system.files import file_sha256
from orchestrator.system.progress import Progress

ATTEMPTS = 3
# The pin is of the file as stored, so nothing may be compressed or expanded on the way.
_AS_STORED = {"Accept-Encoding": "identity"}


def _entry(sha256: str) -> Path:
    return cache.entry_path("downloads", "sha256", sha256[:16])


def download(name: str, archive: Archive, progress: Progress) -> Path:
    """The archive's file in the cache, fetched if need be."""
    file_name = archive.file or Link(archive.url or "").filename or name

    def fill(folder: Path) -> None:
        settings = index_settings()
        with client_for(settings) as client, captured_warnings("unearth") as failures:
            listed = _listed(archive.package, settings, client, failures)
            offers = (link for link in listed if link.filename == file_name)
            for link in chain(offers, [Link(archive.url)] if archive.url else []):
                if _fetch(client, link, folder / file_name, name, progress, failures):
                    _check_hash(folder / file_name, link, archive.sha256)
                    return
        raise DownloadError(
            f"cannot download {file_name}",
            detail="\n".join(failures) or "no configured index lists that file",
            fix="check the network and `pip config list`; "
            "offline, put the file in a folder and set PIP_FIND_LINKS to it",
        )

    entry = cache.ensure(_entry(archive.sha256), fill, progress)
    # One file lies there, under the name that it was first asked for by.
    return entry / next(iter(cache.listing_of(entry)))


def download_unpinned(link: Link, progress: Progress) -> str:
    """Returns its SHA-256, under which it is then in the cache."""
    failures: list[str] = []
    with client_for(index_settings()) as client, tempfile.TemporaryDirectory() as folder:
        file = Path(folder, plain_name(link.filename))
        if not _fetch(client, link, file, file.name, progress, failures):
            raise DownloadError(
                f"cannot download {link.redacted}",
                detail="\n".join(failures),
                fix="check the address and the network",
            )
        if not (tarfile.is_tarfile(file) or zipfile.is_zipfile(file)):
            with file.open("rb") as stream:
                kind = describe(stream.read(512))
            raise InputError(
                f"{link.redacted} is no zip or tar archive: it is {kind}",
                fix="give the archive's direct address, or git+ADDRESS@TAG",
            )
        sha256 = file_sha256(file)
        cache.ensure(_entry(sha256), partial(shutil.copy, file), progress)
    return sha256


def release_files(package: str) -> list[tuple[Version, Link]]:
    """Each sdist and wheel that the configured indexes offer, and that is not yanked."""
    settings, files = index_settings(), []
    with client_for(settings) as client, captured_warnings("unearth") as failures:
        for link in _listed(package, settings, client, failures):
            parse = parse_wheel_filename if link.is_wheel else parse_sdist_filename
            with suppress(ValueError):
                name, version, *_ = parse(link.filename)
                if name == canonicalize_name(package) and link.yank_reason is None:
                    files.append((version, link))
    return files


def _location(text: str) -> Link:
    return Link(text) if "://" in text else Link.from_path(Path(text).expanduser().resolve())


def _listed(
    package: str | None, settings: IndexSettings, client: PyPIClient, failures: list[str]
) -> Iterator[Link]:
    """The files on offer, nearest first."""
    pages = [(_location(folder), True) for folder in settings.find_links]
    if package:
        project = canonicalize_name(package)
        pages += [(_location(f"{i.rstrip('/')}/{project}/"), False) for i in settings.index_urls]
    for page, is_flat in pages:
        try:
            yield from collect_links_from_location(cast(Fetcher, client), page, expand=is_flat)
        except (httpx2.HTTPError, ValueError) as error:
            failures.append(f"{page.redacted}: {error}")


def _fetch(
    client: PyPIClient, link: Link, target: Path, task: str, progress: Progress, failures: list[str]
) -> bool:
    for attempt in range(ATTEMPTS):
        time.sleep(attempt)
        try:
            with client.get_stream(link.url_without_fragment, headers=_AS_STORED) as response:
                if response.is_error:
                    failures.append(f"{link.redacted}: HTTP {response.status_code}")
                    if response.is_client_error:
                        return False
                    continue
                total = int(response.headers.get("Content-Length", 0))
                with target.open("wb") as stream:
                    for chunk in response.iter_raw(2**20):
                        stream.write(chunk)
                        progress.step(task, f"downloading {target.name}", stream.tell(), total)
                return True
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            failures.append(f"{link.redacted}: {error}")
    return False


def _check_hash(file: Path, link: Link, pinned: str) -> None:
    actual = file_sha256(file)
    if actual != pinned:
        raise DownloadError(
            f"{link.redacted} is not the pinned file",
            detail=f"pinned sha256   {pinned}\nreceived sha256 {actual}",
            fix="check the index or proxy that served it; if the file changed on purpose, "
            "update sha256 in the recipe",
        )
