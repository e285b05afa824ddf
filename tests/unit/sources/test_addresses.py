"""Several addresses under one hash."""

import email.utils
import time

import pytest

from orchestrator.errors import DownloadError
from orchestrator.sources import Archive, unpack
from orchestrator.system.progress import Progress
from tests.support.indexes import PIN, SDIST

pytestmark = pytest.mark.usefixtures("unconfigured_pip")


def fetch(server, *paths, **options):
    """The paths that were asked for."""
    archive = Archive(PIN.sha256, urls=tuple(server.url + path for path in paths))
    assert (unpack("demo", archive, **options) / "src/a.c").read_bytes() == b"one\ntwo\n"
    return [path for _, path in server.requests]


def test_they_are_asked_in_order_until_one_has_the_file(index):
    index.files |= {"/second": SDIST, "/third": SDIST}
    assert fetch(index, "/gone", "/second", "/third") == ["/gone", "/second"]
    assert index.waits == []


def test_other_bytes_are_passed_over_and_named(index):
    index.files |= {"/portal": b"<html>Sign in</html>" * 100, "/good": SDIST}
    progress, notes = Progress(), []
    progress.note = notes.append
    assert fetch(index, "/portal", "/good", progress=progress) == ["/portal", "/good"]
    assert f"{index.url}/portal: received sha256" in notes[0]


def test_a_busy_server_holds_up_no_other(index):
    index.answers["/busy"] = [(429, {"Retry-After": "30"})]
    index.files |= {"/busy": SDIST, "/idle": SDIST}
    assert fetch(index, "/busy", "/idle") == ["/busy", "/idle"] and index.waits == []


@pytest.mark.parametrize(
    ("status", "asked", "wait"), [(429, "7", 7), (503, "DATE", 30), (429, "soon", 5), (500, "", 1)]
)
def test_a_rate_limit_is_waited_out(index, status, asked, wait):
    asked = asked.replace("DATE", email.utils.formatdate(time.time() + 30, usegmt=True))
    index.answers["/busy"] = [(status, {"Retry-After": asked})]
    index.files["/busy"] = SDIST
    assert fetch(index, "/gone", "/busy") == ["/gone", "/busy", "/busy"]
    assert index.waits == [pytest.approx(wait, rel=0.6 * (status == 503))]


def test_the_error_gives_each_addresss_reason_once(index):
    index.answers = {"/long": [(429, {"Retry-After": "3600"})], "/broken": [(502, {})] * 9}
    with pytest.raises(DownloadError, match="cannot download gone") as raised:
        fetch(index, "/gone", "/long", "/broken")
    assert raised.value.detail.replace(index.url, "").splitlines() == [
        "/gone: HTTP 404",
        "/long: HTTP 429, which asks to wait 3600 s",
        "/broken: HTTP 502",
    ]
    assert index.waits == [1, 2]


@pytest.mark.parametrize("path", ["/download", "/", "/a/%2E%2E", "/a%5Cb%3Ac"])
def test_the_files_name_does_not_matter(index, path):
    index.files[path] = SDIST
    assert fetch(index, path) == [path]


def test_offline_the_name_in_any_address_will_do(index, tmp_path, monkeypatch):
    (tmp_path / "demo 1.tgz").write_bytes(SDIST)
    monkeypatch.setenv("UV_FIND_LINKS", str(tmp_path))
    assert fetch(index, "/download?id=1", "/demo%201.tgz") == []
