"""Fetching a pinned file. No package code runs, and nothing but the pinned bytes is kept."""

import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import cast
from urllib.parse import unquote

import httpx2
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version
from unearth import Link
from unearth.collector import collect_links_from_location
from unearth.fetchers import Fetcher, PyPIClient

from orchestrator import cache
from orchestrator.dist.names import plain_name
from orchestrator.errors import DownloadError, InputError, masked, without_credentials
from orchestrator.formats.sniff import describe
from orchestrator.sources import debian
from orchestrator.sources.client import client_for
from orchestrator.sources.index import IndexSettings, index_settings
from orchestrator.sources.logs import captured_warnings
from orchestrator.sources.origin import Archive
from orchestrator.sources.transfer import Transfer
from orchestrator.system.files import file_sha256
from orchestrator.system.progress import Progress


def _entry(sha256: str) -> Path:
    return cache.entry_path("downloads", "sha256", sha256[:16])


def _only_file(entry: Path) -> Path:
    """It has the name that it was first asked for by."""
    return entry / next(iter(cache.listing_of(entry)))


def file_name(url: str) -> str:
    return unquote(without_credentials(url).rstrip("/").rpartition("/")[2])


@contextmanager
def _connected(settings: IndexSettings) -> Iterator[tuple[PyPIClient, list[str]]]:
    """A client, and the list of what went wrong."""
    libraries = ("unearth", "httpx2", "httpcore2")
    with client_for(settings) as client, captured_warnings(*libraries) as failures:
        yield client, failures


def download(name: str, archive: Archive, progress: Progress) -> Path:
    """The archive's file in the cache, fetched if need be."""
    return _only_file(
        cache.ensure(_entry(archive.sha256), partial(_fill, name, archive, progress), progress)
    )


def _fill(name: str, archive: Archive, progress: Progress, folder: Path) -> None:
    names = [archive.file] if archive.file else list(map(file_name, archive.urls))
    target = folder / (archive.file or plain_name(names[0] or name))
    urls, settings, is_other_file = list(archive.urls), index_settings(), False
    fix = "check the network and `pip config list`"
    if archive.debian:
        urls = debian.mirror_addresses(archive.debian, target.name)
        urls += debian.snapshot_addresses(archive.sha1)
        fix = debian.NAME_A_MIRROR + ("" if archive.sha1 else ", or give the file's sha1")
    with _connected(settings) as (client, failures):
        listed = _listed(archive.package, settings, client, failures)
        offers = (link.url for link in listed if file_name(link.url) in names)
        transfer = Transfer(client, target, name, progress, failures)
        for url in transfer.arrivals(chain(offers, urls)):
            if (received := file_sha256(target)) == archive.sha256:
                if is_other_file:
                    progress.note(f"passed over, for {target.name}: {masked('; '.join(failures))}")
                return
            transfer.fail(url, f"received sha256 {received}")
            is_other_file = True
    if is_other_file:
        raise DownloadError(
            f"what was served as {target.name} is not the pinned file",
            detail="\n".join([f"pinned sha256 {archive.sha256}", *failures]),
            fix="check the server or proxy that served it; if the file changed on purpose, "
            "update sha256 in the recipe",
        )
    raise DownloadError(
        f"cannot download {target.name}",
        detail="\n".join(failures) or "no configured index or mirror lists that file",
        fix=f"{fix}; offline, put the file in a folder and set PIP_FIND_LINKS to it",
    )


def download_unpinned(urls: Sequence[str], progress: Progress) -> Path:
    """The first archive that they serve, in the cache under its SHA-256."""
    with (
        _connected(index_settings()) as (client, failures),
        tempfile.TemporaryDirectory() as folder,
    ):
        file = Path(folder, plain_name(file_name(urls[0])))
        url = next(Transfer(client, file, file.name, progress, failures).arrivals(urls), None)
        if url is None:
            raise DownloadError(
                f"cannot download {file.name}",
                detail="\n".join(failures),
                fix="check the address and the network",
            )
        if not (tarfile.is_tarfile(file) or zipfile.is_zipfile(file)):
            with file.open("rb") as stream:
                kind = describe(stream.read(512))
            raise InputError(
                f"{without_credentials(url)} is no zip or tar archive: it is {kind}",
                fix="give the archive's direct address, or git+ADDRESS@TAG",
            )
        entry = _entry(file_sha256(file))
        return _only_file(cache.ensure(entry, partial(shutil.copy, file), progress))


def release_files(package: str) -> list[tuple[Version, Link]]:
    """Each sdist and wheel that the configured indexes offer, and that is not yanked."""
    settings, files = index_settings(), []
    with _connected(settings) as (client, failures):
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
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            failures.append(f"{without_credentials(page.url)}: {error}")
