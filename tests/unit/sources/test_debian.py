"""Files of Debian's source packages. The `index` fixture stands in for apt and the snapshots."""

import hashlib
import shutil
import subprocess
import tomllib

import pytest

from orchestrator import api
from orchestrator.builder.plan.source import plan_source
from orchestrator.errors import DownloadError, RecipeError, UsageError
from orchestrator.ship import sbom
from orchestrator.sources import Archive, debian, unpack
from tests.support.indexes import PIN, SDIST

pytestmark = pytest.mark.usefixtures("index", "unconfigured_pip")

FILE = "libdemo_1.0~rc1+dfsg.orig.tar.gz"
IN_POOL = "pool/main/libd/libdemo/libdemo_1.0~rc1%2Bdfsg.orig.tar.gz"
SHA1 = hashlib.sha1(SDIST).hexdigest()
ARCHIVE = Archive(PIN.sha256, file=FILE, debian="libdemo", sha1=SHA1)
START = 'name = "demo"\ntargets = ["demo"]\n'


def write_apt(files):
    for name, text in files.items():
        (debian.APT_FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        (debian.APT_FOLDER / name).write_text(text)


def test_the_mirrors_in_order_and_then_the_snapshots(index, monkeypatch):
    write_apt({"sources.list": f"deb {index.url}/debian trixie main"})
    monkeypatch.setenv("ORCHESTRATE_DEBIAN_MIRROR", f"{index.url}/b/ {index.url}/a")
    snapshot = f"/snapshots/file/{SHA1}"
    index.files[snapshot], index.answers[snapshot] = SDIST, [(429, {"Retry-After": "20"})]
    assert (unpack("demo", ARCHIVE) / "src/a.c").exists()
    asked = [path for _, path in index.requests]
    assert asked == [f"/b/{IN_POOL}", f"/a/{IN_POOL}", snapshot, snapshot]
    assert index.waits == [20]


def test_a_computer_without_apt_goes_to_the_snapshots(index):
    index.files[f"/snapshots/file/{SHA1}"] = SDIST
    assert (unpack("demo", ARCHIVE) / "src/a.c").exists() and len(index.requests) == 1


def test_a_folder_as_the_mirror(index, tmp_path, monkeypatch):
    (pool := tmp_path / "my mirror/pool/main/libd/libdemo").mkdir(parents=True)
    (pool / FILE).write_bytes(SDIST)
    monkeypatch.setenv("ORCHESTRATE_DEBIAN_MIRROR", str(tmp_path / "my mirror"))
    assert (unpack("demo", ARCHIVE) / "src/a.c").exists() and index.requests == []


def test_with_no_place_to_ask_the_fix_names_the_variable(index, monkeypatch):
    monkeypatch.setenv("ORCHESTRATE_DEBIAN_SNAPSHOTS", "off")
    for call in (lambda: unpack("demo", ARCHIVE), lambda: api.pin(f"debian:{FILE}")):
        with pytest.raises(DownloadError) as raised:
            call()
        assert "ORCHESTRATE_DEBIAN_MIRROR" in raised.value.fix
    assert index.requests == []


ONE_LINE = """\
# deb http://commented.invalid/debian trixie main
deb [ arch=amd64 ] http://one.invalid/debian/ trixie main contrib # the nearest
deb-src http://one.invalid/debian trixie main
deb http://one.invalid/debian-security trixie-security main
deb [signed-by=/etc/apt/keyrings/vendor.gpg] http://vendor.invalid/debian trixie main
deb http://other.invalid/ubuntu noble main universe
deb http://flat.invalid/debian ./
"""
DEB822 = """\
Types: deb
# URIs: http://commented.invalid/debian
uris: http://two.invalid/cache
 http://three.invalid/cache
Suites: trixie trixie-updates
Components: main
Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg

Enabled: no
Types: deb
URIs: http://disabled.invalid/debian
Suites: trixie
Components: main
"""
APT = {
    "sources.list": ONE_LINE,
    "sources.list.d/a.sources": DEB822,
    "sources.list.d/b.list.save": "deb http://saved.invalid/debian trixie main",
}


def test_only_debians_own_entries_of_apt_count():
    write_apt(APT)
    assert debian.mirror_addresses("re2", "f") == [
        "http://one.invalid/debian/pool/main/r/re2/f",
        "http://one.invalid/debian-security/pool/updates/main/r/re2/f",
        "http://two.invalid/cache/pool/main/r/re2/f",
        "http://three.invalid/cache/pool/main/r/re2/f",
    ]


@pytest.mark.linux
@pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt, as the judge of its own files")
def test_apt_reads_the_same_mirrors(tmp_path):
    write_apt(APT)
    folders = [f"-oDir::Etc={debian.APT_FOLDER}", f"-oDir::State::lists={tmp_path}"]
    listing = ["apt-get", *folders, "indextargets", "--no-release-info", "--format=$(REPO_URI)"]
    apts = set(subprocess.run(listing, capture_output=True, text=True, check=True).stdout.split())
    ours = {url.partition("pool/")[0] for url in debian.mirror_addresses("re2", "f")}
    assert {url.split("/")[2] for url in apts ^ ours} == {
        f"{name}.invalid" for name in ("vendor", "other", "flat")
    }


@pytest.mark.linux
def test_a_file_that_lists_mirrors():
    listing = debian.APT_FOLDER / "debian.list"
    mirrors = "# ours\nhttps://a.invalid/d\tpriority:1\nftp://b.invalid/d\n"
    write_apt({"debian.list": mirrors})
    write_apt({"sources.list": f"deb mirror+file:{listing} trixie main"})
    assert debian.mirror_addresses("re2", "f") == ["https://a.invalid/d/pool/main/r/re2/f"]


def test_pin_prints_a_table_that_names_no_mirror(index, tmp_path):
    write_apt({"sources.list": f"deb {index.url}/debian trixie main"})
    index.files[f"/debian/{IN_POOL}"] = SDIST
    table = api.pin(f"debian:{FILE}")
    facts = {"debian": "libdemo", "file": FILE, "sha256": PIN.sha256, "sha1": SHA1}
    assert tomllib.loads(table) == {"sources": {"libdemo": facts}}
    (tmp_path / "orchestrate.toml").write_text(START + table)
    spec = api.load_recipe().spec.sources["libdemo"]
    (component,) = sbom._source("s", plan_source("s", spec, tmp_path, tmp_path).pin())
    assert (component["name"], component["version"]) == ("libdemo", "1.0~rc1+dfsg")
    assert component["purl"] == "pkg:deb/debian/libdemo@1.0~rc1%2Bdfsg?arch=source"


@pytest.mark.parametrize("file", ["libdemo", "libdemo_1.0-1.dsc", f"../{FILE}"])
def test_pin_wants_an_archives_name(file):
    with pytest.raises(UsageError, match="no tar archive of a Debian source package"):
        api.pin(f"debian:{file}")


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ('debian = "libdemo"', "file is required"),
        (f'debian = "other"\nfile = "{FILE}"', "starts with other_"),
        ('url = "file:///a"\nsha1 = "' + "0" * 40 + '"', "sha1 goes only with debian"),
        ("url = []", "at least one address"),
    ],
)
def test_mistakes_in_the_table(tmp_path, keys, said):
    recipe = f'{START}[sources.s]\nsha256 = "{PIN.sha256}"\n{keys}'
    (tmp_path / "orchestrate.toml").write_text(recipe)
    with pytest.raises(RecipeError) as raised:
        api.load_recipe()
    assert said in raised.value.detail
