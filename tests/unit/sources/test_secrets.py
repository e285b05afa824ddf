"""No password or token in an address is shown or stored, whatever goes wrong."""

import logging
import tomllib
import traceback

import pytest

from orchestrator import api
from orchestrator.builder.plan.source import plan_source
from orchestrator.errors import OrchestrateError, masked, without_credentials
from orchestrator.sources import Archive, Commit, unpack
from orchestrator.sources.index import _pip_settings
from orchestrator.system.progress import Progress
from tests.support.cli import orchestrate
from tests.support.indexes import FILE, PIN, SDIST

pytestmark = pytest.mark.usefixtures("index", "unconfigured_pip")

SECRET = "hunter2"
SHAPES = [
    "http://HOST/a.tgz?private_token=hunter2",
    "http://HOST/a.tgz?hunter2",
    "http://HOST/a.tgz?next=http://HOST/b&key=a/hunter2",
    "http://HOST/a.tgz?user=a@b&key=hunter2",
    "http://HOST/a.tgz#hunter2",
    "http://HOST/a.tgz;session=hunter2",
    "http://hunter2@HOST/a.tgz",
    "http://me:hunter2@HOST/a.tgz",
    "http://me@corp:hunter2@HOST/a.tgz",
    "http://me:hunter2/hunter2@HOST/a.tgz",
    "http://me:hunter2?hunter2@HOST/a.tgz",
    "http://me:hunter2#hunter2@HOST/a.tgz",
    "http://me:[hunter2]@HOST/a.tgz",
]


class Said(Progress):
    def __init__(self):
        self.lines = []

    def note(self, *words):
        self.lines.append(str(words))

    step = finish = command = note


@pytest.fixture
def said(caplog, empty_cache):
    """Progress. Afterwards it is searched, with a calling program's log and the cache."""
    caplog.set_level(logging.DEBUG)
    yield (progress := Said())
    logged = [record.getMessage() for record in caplog.get_records("call")]
    assert SECRET not in str(
        [progress.lines, logged, [file.name for file in empty_cache.rglob("*")]]
    )


def on(server, shape):
    return shape.replace("HOST", server.url.removeprefix("http://"))


def failure(call, *arguments, **options):
    """All that the command line can print of it, which must hold no secret."""
    with pytest.raises(OrchestrateError) as raised:
        call(*arguments, **options)
    error = raised.value
    text = "".join([*traceback.format_exception(error), str(error.detail), str(error.fix)])
    assert SECRET not in text
    return text


@pytest.mark.parametrize("shape", [*SHAPES, "http://me:a@hunter2/hunter2@HOST/a.tgz"])
def test_what_is_left_of_an_address(shape):
    url = shape.replace("HOST", "example.org:8080")
    assert without_credentials(url) == "http://example.org:8080/a.tgz"
    lists = (f'["http://a/b","{url}"]', "http://a/b;" * 600 + url)
    for text in (f"cannot reach '{url}': no", f"<Link {url} (from)>", *lists):
        assert SECRET not in masked(text) and "example.org:8080/a.tgz" in masked(text)


@pytest.mark.parametrize(
    "text",
    [
        "see https://example.org:8080: it has https://example.org/@scope/a@1.2/b.tgz.",
        "http://[::1]:80/a and file:///C:/a/b and git@example.org:a/b.git",
        "libc.so:memcpy@LIBC, pkg:pypi/a@1, x = a ? b : c; did you mean a?",
    ],
)
def test_other_text_stays_as_it_is(text):
    assert masked(text) == text


@pytest.mark.parametrize("shape", SHAPES, ids=range(len(SHAPES)))
def test_an_archive_that_is_missing_or_wrong(index, said, shape):
    archive = Archive(PIN.sha256, urls=(url := on(index, shape),))
    for _ in ("missing", "wrong"):
        assert f"{index.url}/a.tgz" in failure(unpack, "a", archive, progress=said)
        assert f"{index.url}/a.tgz" in failure(api.pin, url, said)
        index.files["/a.tgz"] = b"<html>"


@pytest.mark.parametrize("shape", SHAPES, ids=range(len(SHAPES)))
def test_a_git_remote(index, said, shape):
    url = on(index, shape)
    index.authorization = "another"
    failure(unpack, "a", Commit(url, "1" * 40), progress=said)
    failure(api.pin, f"git+{url}@v1", said)


@pytest.mark.parametrize("shape", SHAPES, ids=range(len(SHAPES)))
def test_an_index(index, said, monkeypatch, shape):
    for variable in ("UV_DEFAULT_INDEX", "UV_FIND_LINKS"):
        monkeypatch.setenv(variable, on(index, shape))
    failure(unpack, "a", Archive(PIN.sha256, "absent", FILE), progress=said)


def test_links_and_redirects_that_are_signed(index, said):
    index.files["/simple/demo/"] = f'<a href="/{FILE}?signature={SECRET}">a</a>'.encode()
    redirect = (302, {"Location": f"/store?signature={SECRET}"})
    index.answers[f"/{FILE}"] = [redirect, redirect]
    assert "HTTP 404" in failure(unpack, "a", PIN, progress=said)
    index.files["/store"] = SDIST
    unpack("a", PIN, progress=said)
    assert index.requests[-1] == ("GET", f"/store?signature={SECRET}")


@pytest.mark.parametrize("line", ["index-url http://{}@host/simple", "me:{}@host:3128"])
def test_a_line_that_pip_cannot_read(tmp_path, monkeypatch, line):
    monkeypatch.setattr("orchestrator.sources.index._pip_settings", _pip_settings)
    (tmp_path / "pip.conf").write_text(line.format(SECRET))
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    assert "***@host" in failure(unpack, "a", PIN)


def test_a_mistake_in_uvs_settings(tmp_path):
    (tmp_path / "uv.toml").write_text(f'find-links = "http://{SECRET}@a"')
    failure(unpack, "a", PIN)


@pytest.mark.parametrize(
    "line",
    [
        'sources.a.url = "URL',
        "sources.a.url = URL",
        'sources.a.url = "host/a?key=hunter2" x',
        "sources.a.url = \u201cURL\u201d",
        'sources.a.url = { a = "URL" }',
        'sources.a.uri = "URL"',
        'sources.a = "URL"',
        'sources.a.path = "URL"',
        'sources.a.package = "URL"',
        'sources.a = { git = "a", commit = "URL" }',
        'sources.a = { path = ".", patches = ["URL"] }',
        'extends = "URL"',
        'abis = "URL"',
    ],
)
def test_a_mistake_in_a_recipe(tmp_path, line):
    line = line.replace("URL", f"https://{SECRET}@host/a?key={SECRET}")
    (tmp_path / "orchestrate.toml").write_text(f'name = "a"\ntargets = ["a"]\n{line}\n', "utf-8")
    failure(api.load_recipe)


@pytest.mark.parametrize("text", ["host/a.tgz?key={}", "me:{}@host/a.tgz", "debian:a?key={}"])
def test_what_pin_cannot_read(text):
    failure(api.pin, text.format(SECRET))


def test_pin_uses_the_whole_address_and_prints_what_chooses_the_file(index, said):
    index.files["/a.tgz"] = SDIST
    table = api.pin(on(index, f"http://me:{SECRET}@HOST/a.tgz?key={SECRET}&ref=v1#{SECRET}"), said)
    assert index.requests == [("GET", f"/a.tgz?key={SECRET}&ref=v1")]
    assert tomllib.loads(table)["sources"]["a"]["url"] == f"{index.url}/a.tgz?ref=v1"
    assert "the table leaves out" in said.lines[-1]


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("https://hunter2@host/a.git?key=hunter2@COMMIT", "https://host/a.git"),
        ("https://host/a.git@COMMIT?key=hunter2#egg=hunter2", "https://host/a.git"),
        ("https://host/a.git?user=a@b&key=hunter2@COMMIT", "https://host/a.git"),
        ("ssh://git:hunter2@host/a.git@COMMIT", "ssh://host/a.git"),
        ("ssh://git@host/a.git@COMMIT", "ssh://git@host/a.git"),
        ("git@host:me/a.git@COMMIT", "git@host:me/a.git"),
    ],
)
def test_pin_of_a_whole_commit(typed, printed):
    table = api.pin(f"git+{typed}".replace("COMMIT", "1" * 40))
    assert tomllib.loads(table)["sources"] == {"a": {"git": printed, "commit": "1" * 40}}


@pytest.mark.parametrize("shape", SHAPES, ids=range(len(SHAPES)))
def test_records(tmp_path, shape):
    url = shape.replace("HOST", "example.org")
    (tmp_path / "orchestrate.toml").write_text(f"""
        name = "a"
        targets = ["a"]
        cmake.source = "a"
        sources.a = {{ url = ["{url}", "{url}"], sha256 = "{PIN.sha256}" }}
        sources.b = {{ git = "{url}", commit = "{"1" * 40}" }}
    """)
    sources = api.load_recipe().spec.sources
    a, b = (plan_source(name, spec, tmp_path, tmp_path).pin() for name, spec in sources.items())
    assert a.url == b.git == "http://example.org/a.tgz" and SECRET not in repr(sources)


def test_the_command_line(index, tmp_path):
    url = f"{index.url}/a.tgz?private_token={SECRET}"
    source = f'sources.a = {{ url = "{url}", sha256 = "{PIN.sha256}" }}'
    (tmp_path / "orchestrate.toml").write_text(f'name = "a"\ntargets = ["a"]\n{source}')
    for call, exits in (("plan --json", 0), ("plan", 0), (f"pin {url}", 3)):
        done = orchestrate(*call.split(), exits=exits)
        assert "/a.tgz" in (text := done.stdout + done.stderr) and SECRET not in text


def test_the_doctors_list_of_indexes(monkeypatch):
    monkeypatch.setenv("UV_INDEX", f"https://{SECRET}@host/simple?key={SECRET}")
    (check,) = (each for each in api.doctor() if each.name == "index")
    assert "https://host/simple" in check.detail and SECRET not in check.detail
