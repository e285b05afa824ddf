import hashlib
import shutil
import subprocess
import sys

import pytest

from orchestrator.errors import DownloadError, InputError, RecipeError
from orchestrator.sources import Archive, extract, transfer, unpack
from orchestrator.sources.patches import apply_patch
from tests.support.indexes import FILE, PIN, SDIST, publish, tar_of, zip_of
from tests.support.projects import commit_all, git

pytestmark = pytest.mark.usefixtures("index")


def local(tmp_path, content):
    (tmp_path / "archive").write_bytes(content)
    return Archive(hashlib.sha256(content).hexdigest(), urls=((tmp_path / "archive").as_uri(),))


def test_a_second_use_needs_no_network(index):
    folder = unpack("demo", PIN, include=["src"])
    assert [file.name for file in folder.rglob("*.*")] == ["a.c"]
    index.requests.clear()
    assert unpack("demo", PIN, include=["src"]) == folder
    assert (unpack("demo", PIN, exclude=["*.c"]) / "docs/a.md").exists()
    assert index.requests == []


def test_a_broken_download_is_tried_again_and_never_kept(index):
    index.truncations[f"/files/{FILE}"] = transfer.ATTEMPTS + 1
    with pytest.raises(DownloadError, match=f"cannot download {FILE}"):
        unpack("demo", PIN)
    assert (unpack("demo", PIN) / "src/a.c").exists()


def test_a_wrong_hash_is_refused_and_never_kept(index):
    index.files[f"/files/{FILE}"] = b"<html>Sign in</html>"
    with pytest.raises(DownloadError, match="not the pinned file"):
        unpack("demo", PIN)
    publish(index)
    assert (unpack("demo", PIN) / "src/a.c").exists()


# It is killed as it opens a file: the download to check its hash, or the last member to unpack.
KILLED = """
import os, sys
from orchestrator.sources import Archive, unpack
def strike(event, arguments):
    if event == "open" and str(arguments[0]).endswith({file!r}) and arguments[1] == {mode!r}:
        os.kill(os.getpid(), 9)
sys.addaudithook(strike)
unpack("demo", {pin!r})
"""


@pytest.mark.parametrize(("file", "mode"), [(FILE, "r"), ("a.md", "w")], ids=["fetch", "unpack"])
@pytest.mark.linux
def test_the_run_after_a_kill_succeeds(empty_cache, file, mode):
    script = KILLED.format(file=file, mode=mode, pin=PIN)
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert list(empty_cache.glob("*/*.partial/**/*.*"))
    assert (unpack("demo", PIN) / "docs/a.md").exists()
    assert not list(empty_cache.glob("*/*.partial"))


def test_no_network(index):
    index.shutdown()
    index.server_close()
    with pytest.raises(DownloadError) as raised:
        unpack("demo", PIN)
    assert "refused" in raised.value.detail


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_patches(tmp_path, newline):
    patch = tmp_path / "fix.patch"
    text = "--- a/src/a.c\n+++ b/src/a.c\n@@ -1,2 +1,2 @@\n one\n-two\n+three\n"
    patch.write_text(text, newline=newline)
    assert (unpack("demo", PIN, patches=[patch]) / "src/a.c").read_bytes() == b"one\nthree\n"
    patch.write_text(text.replace("two", "four"))
    with pytest.raises(RecipeError, match="does not apply"):
        unpack("demo", PIN, patches=[patch])


def test_a_patchs_line_endings_change_neither_the_key_nor_a_crlf_source(tmp_path):
    archive = local(tmp_path, tar_of({"top/a.c": b"one\r\ntwo\r\n"}))
    text, folders = "--- a/a.c\n+++ b/a.c\n@@ -1,2 +1,2 @@\n one\n-two\n+three\n", set()
    for newline in ("\r\n", "\n"):
        (patch := tmp_path / "fix.patch").write_text(text, newline=newline)
        folders.add(unpack("demo", archive, patches=[patch]))
    assert [(folder / "a.c").read_bytes() for folder in folders] == [b"one\r\nthree\r\n"]


@pytest.mark.parametrize(
    "content",
    [
        tar_of({"../../escaped": b"x"}),
        zip_of({"../../escaped": b"x"}),
        tar_of({"link": "../..", "link/escaped": b"x"}),
        SDIST[:-30],
        b"not an archive",
    ],
    ids=["tar", "zip", "link", "truncated", "text"],
)
def test_bad_archives_leave_nothing(tmp_path, empty_cache, content):
    with pytest.raises(InputError):
        unpack("demo", local(tmp_path, content))
    assert not list(tmp_path.rglob("escaped")) and not list(empty_cache.glob("sources/*/"))


@pytest.mark.parametrize("pack", [tar_of, zip_of])
def test_names_that_differ_only_in_case(tmp_path, pack):
    archive = local(tmp_path, pack({"a.h": b"lower", "A.h": b"upper"}))
    if (tmp_path / "ARCHIVE").exists():
        with pytest.raises(InputError, match=r"a\.h and A\.h, which are one file"):
            unpack("demo", archive)
    else:
        assert (unpack("demo", archive) / "a.h").read_bytes() == b"lower"
    assert (unpack("demo", archive, exclude=["A.h"]) / "a.h").read_bytes() == b"lower"


def refuse_to_link(*_):
    raise OSError("A required privilege is not held by the client")


@pytest.mark.parametrize("may_link", [True, False])
def test_links_read_as_their_targets(tmp_path, monkeypatch, may_link):
    if not may_link:
        monkeypatch.setattr("os.symlink", refuse_to_link)
    links = {"top/include": "src", "top/src/c.h": "b.h", "top/src/b.h": "../a.h", "top/up": "."}
    links |= {"top/d.h": "include/c.h", "top/src/none": "gone"}
    folder = unpack("demo", local(tmp_path, tar_of(links | {"top/a.h": b"a"})))
    for name in ("src/b.h", "src/c.h", "include/c.h", "d.h"):
        assert (folder / name).read_bytes() == b"a"


def test_copies_of_links_count_toward_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("os.symlink", refuse_to_link)
    monkeypatch.setattr(extract, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        unpack("demo", local(tmp_path, tar_of({"a/big": bytes(40), "b": "a", "c": "a"})))


def test_the_limit_on_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(extract, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        unpack("demo", local(tmp_path, zip_of({"big": bytes(101)})))


@pytest.mark.parametrize("shift", [-2, 0, 2, 40])
def test_a_hunk_that_has_moved_lands_where_git_puts_it(tmp_path, shift):
    def text(middle, lines_above):
        block = f"a\nb\nc\n{middle}\nd\ne\nf\n"
        return "top\n" * lines_above + block + "gap\n" * 9 + block.replace(middle, "old") + "end\n"

    (ours := tmp_path / "ours").mkdir()
    (ours / "f").write_text(text("old", 5))
    commit_all(ours)
    (ours / "f").write_text(text("new", 5))
    (patch := tmp_path / "a.patch").write_text(git(ours, "diff") + "\n")
    (ours / "f").write_text(text("old", 5 + shift))
    theirs = shutil.copytree(ours, tmp_path / "theirs")
    git(theirs, "apply", patch)
    apply_patch(patch, ours)
    assert (ours / "f").read_text() == (theirs / "f").read_text() == text("new", 5 + shift)
