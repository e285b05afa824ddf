import errno
import json
import shutil
from pathlib import PurePosixPath

import pytest

from orchestrator.dist.report import Build
from orchestrator.dist.stage import Delivery, stage
from orchestrator.errors import UsageError
from orchestrator.system.files import file_sha256
from tests.support.cli import snapshot


def report_of(recipe, abi, files):
    empty = {"flags": {}, "defines": {}, "sources": {}, "audit": {}}
    empty |= dict.fromkeys(("dependencies", "models", "vendor_libraries"), ())
    facts = {"schema": 1, "orchestrate": "0", "api": 24, "key": "0", "build_type": "Release"}
    toolchain = {"kind": "ndk", "version": "27"}
    return Build(recipe=recipe, abi=abi, files=files, toolchain=toolchain, **facts, **empty)


@pytest.fixture
def delivery(tmp_path_factory):
    def delivery(abi="x86", recipe="demo", **contents):
        folder = tmp_path_factory.mktemp("result")
        for name, text in contents.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        hashes = {name: file_sha256(folder / name) for name in contents}
        files = {PurePosixPath(name): folder / name for name in contents}
        return Delivery(files, report_of(recipe, abi, hashes))

    return delivery


def test_we_delete_only_what_we_wrote_and_nobody_else_lists(tmp_path, delivery):
    stage(tmp_path, [delivery(old="1", edited="1", shared="1"), delivery("x86_64", shared="1")])
    (tmp_path / "edited").write_text("the user's")
    (tmp_path / "foreign").write_text("the user's")
    stage(tmp_path, [delivery(new="2")])
    assert {n for n in snapshot(tmp_path) if "/" not in n} == {"edited", "foreign", "shared", "new"}


def test_a_report_cannot_point_outside_dist(tmp_path, delivery):
    (tmp_path / "precious").write_text("1")
    report = tmp_path / "dist/reports/demo/x86.json"
    report.parent.mkdir(parents=True)
    files = {"../precious": file_sha256(tmp_path / "precious")}
    report.write_text(json.dumps({"orchestrate": "0", "files": files}))
    stage(tmp_path / "dist", [delivery(a="1")])
    assert (tmp_path / "precious").exists()


def test_a_full_disk_changes_nothing(tmp_path, delivery, monkeypatch):
    stage(tmp_path, [delivery(a="1", b="1")])
    before, copy = snapshot(tmp_path), shutil.copy

    def copy_until_full(source, target):
        if source.name == "b":
            raise OSError(errno.ENOSPC, "No space left on device")
        return copy(source, target)

    monkeypatch.setattr(shutil, "copy", copy_until_full)
    with pytest.raises(OSError, match="No space"):
        stage(tmp_path, [delivery(a="2", b="2")])
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("obstacle", "message"),
    [
        (lambda z: (z / "b").mkdir(parents=True), "it is a folder"),
        (lambda z: z.touch(), "is a file"),
        (lambda z: z.symlink_to("nowhere"), "is a broken link"),
        (lambda z: z.symlink_to("/dev/shm"), "on another file system"),
    ],
)
@pytest.mark.linux
def test_what_would_stop_a_rename_shows_before_the_first(tmp_path, delivery, obstacle, message):
    stage(tmp_path, [delivery(a="1")])
    obstacle(tmp_path / "z")
    with pytest.raises(UsageError, match=message):
        stage(tmp_path, [delivery(**{"a": "2", "z/b": "2"})])
    assert (tmp_path / "a").read_text() == "1"


def test_what_is_already_right_is_not_touched(tmp_path, delivery):
    stage(tmp_path, [delivery(a="1")])
    before = {name: (tmp_path / name).stat().st_ino for name in snapshot(tmp_path)}
    stage(tmp_path, [delivery(a="1")])
    assert {name: (tmp_path / name).stat().st_ino for name in snapshot(tmp_path)} == before


@pytest.mark.parametrize("place", ["include/new.h", "edited", "reports/demo/x86_64.json"])
def test_a_file_of_the_users_is_never_replaced(tmp_path, delivery, place):
    stage(tmp_path, [delivery(a="1", edited="1")])
    (tmp_path / place).parent.mkdir(exist_ok=True)
    (tmp_path / place).write_text('{"the user": "wrote this"}')
    before = snapshot(tmp_path)
    with pytest.raises(UsageError, match="did not write") as caught:
        stage(tmp_path, [delivery("x86_64", a="2", edited="2", **{"include/new.h": "2"})])
    assert caught.value.detail == str(tmp_path / place)
    assert snapshot(tmp_path) == before


@pytest.mark.linux
def test_nor_is_a_link(tmp_path, delivery):
    (tmp_path / "a").symlink_to("on-a-disk-that-is-not-mounted")
    with pytest.raises(UsageError, match="did not write"):
        stage(tmp_path, [delivery(a="1")])
    assert (tmp_path / "a").is_symlink()


def test_what_another_abi_wrote_or_is_already_right_is_no_obstacle(tmp_path, delivery):
    (tmp_path / "same").write_text("1")
    stage(tmp_path, [delivery(same="1", shared="1")])
    stage(tmp_path, [delivery("x86_64", shared="2")])
    assert (tmp_path / "shared").read_text() == "2"


def test_a_name_may_change_only_its_case(tmp_path, delivery):
    stage(tmp_path, [delivery(Net="1")])
    stage(tmp_path, [delivery(net="1")])
    assert {name for name in snapshot(tmp_path) if "/" not in name} == {"net"}
