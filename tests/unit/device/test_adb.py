import socket

import pytest

from orchestrator.device.adb import connect, find_adb
from orchestrator.errors import DeviceError, UsageError
from orchestrator.runtimes import DEFAULT_RUNTIME
from tests.support.adb import SERIAL, StandInAdb

pytestmark = pytest.mark.linux

RUNNER = DEFAULT_RUNTIME.runner
TWO = {"R58M": "device", "192.0.2.7:5555": "device"}


@pytest.fixture
def adb(tmp_path, monkeypatch):
    return StandInAdb(tmp_path / "sdk", monkeypatch)


def run_script(tmp_path, body, *arguments):
    """Run a shell script in the runner's place."""
    script = tmp_path / 'it\'s a "script" $HOME'
    script.write_text(f"#!/bin/sh\n{body}\n")
    phone, out, err = connect(None, "arm64-v8a", 21), [], []
    with phone.workspace({RUNNER.program: script}) as folder:
        return phone.execute(folder, RUNNER, arguments, out.append, err.append), out, err


def test_the_only_device_is_chosen(adb):
    assert connect(None, "armeabi-v7a", 24).name == SERIAL


def test_the_option_wins_over_the_variable(adb, monkeypatch):
    adb.plug(TWO)
    monkeypatch.setenv("ANDROID_SERIAL", "R58M")
    assert connect(None, "arm64-v8a", 24).name == "R58M"
    assert connect("192.0.2.7:5555", "arm64-v8a", 24).name == "192.0.2.7:5555"


@pytest.mark.parametrize(
    ("phones", "serial", "kind", "message", "fix"),
    [
        ({"devices": {}}, None, DeviceError, "no device", "--android-root"),
        ({"devices": TWO}, None, UsageError, "2 devices", "--device"),
        ({"devices": TWO}, "R59", DeviceError, "no device R59", "--device"),
        ({"devices": {"A": "unauthorized"}}, None, DeviceError, "unauthorized", "prompt"),
        ({"devices": {"A": "offline"}}, "A", DeviceError, "offline", "reconnect"),
        ({"devices": {"A": "no permissions (user); see"}}, None, DeviceError, "permis", "udev"),
        ({"abis": "x86_64,x86"}, None, UsageError, "x86, not arm64-v8a", "--abi x86_64"),
        ({"api": 22}, None, UsageError, "API level 22", "--api 22"),
        ({"abis": "", "api": 19}, None, DeviceError, "which ABIs", "Android 5"),
    ],
)
def test_a_device_that_will_not_do(adb, phones, serial, kind, message, fix):
    adb.plug(**phones)
    with pytest.raises(kind, match=message) as caught:
        connect(serial, "arm64-v8a", 24)
    assert fix in caught.value.fix


def test_adb_is_found_in_the_sdk(adb, monkeypatch, tmp_path):
    for name in ("PATH", "HOME", "ANDROID_HOME", "ANDROID_SDK_ROOT"):
        monkeypatch.setenv(name, str(tmp_path))
    with pytest.raises(DeviceError, match="neither on PATH"):
        find_adb()
    monkeypatch.setenv("ANDROID_HOME", str(adb.home))
    assert find_adb() == str(adb.program)


def test_arguments_stay_text(adb, tmp_path):
    words = ["a b", "it's", '"', "$(echo x)", "`echo x`", "; echo x", "*", "é"]
    assert run_script(tmp_path, 'printf "%s\\n" "$@"', *words) == (0, words, [])
    assert not adb.leftovers()


@pytest.mark.parametrize(("api", "out", "err"), [(34, ["b"], ["a"]), (22, ["a", "b"], [])])
def test_the_status_arrives_from_old_and_new_phones(adb, tmp_path, api, out, err):
    adb.plug(api=api)
    assert run_script(tmp_path, "echo a >&2; printf b; exit 3") == (3, out, err)


def test_android_9_gets_its_files_in_a_folder_that_apps_cannot_enter(adb, tmp_path):
    adb.plug(api=28)
    assert run_script(tmp_path, "stat -c %a .") == (0, ["700"], [])


def test_the_thread_count_is_passed_on(adb, tmp_path, monkeypatch):
    monkeypatch.setenv("TVM_NUM_THREADS", "3")
    assert run_script(tmp_path, "echo $TVM_NUM_THREADS")[1] == ["3"]


def test_an_unplugged_phone(adb, tmp_path):
    adb.plug(fault="unplug")
    with pytest.raises(DeviceError, match="lost the connection"):
        run_script(tmp_path, "true")


def test_a_full_phone(adb, tmp_path):
    adb.plug(fault="full")
    with pytest.raises(DeviceError, match="cannot copy") as caught:
        run_script(tmp_path, "true")
    assert caught.value.detail.startswith(f"[{SERIAL}] ")
    assert "No space left" in caught.value.detail


def test_a_port_that_is_taken(adb):
    phone = connect(None, "arm64-v8a", 24)
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(DeviceError, match="cannot forward port"),
        phone.forward(taken.getsockname()[1], 1),
    ):
        pass
