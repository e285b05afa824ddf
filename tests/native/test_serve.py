"""The stock TVM client against `orchestrate serve`."""

import os
import re
import signal
import socket
import struct
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import tvm
import tvm.rpc
from tvm import relax

from tests.support import models
from tests.support.adb import StandInAdb
from tests.support.cli import COMMAND, orchestrate

LOOPBACK = "127.0.0.1"


@contextmanager
def serving(scratch, *arguments):
    with subprocess.Popen(
        [*COMMAND, "serve", "--port", "0", *arguments],
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "TMPDIR": str(scratch)},
        start_new_session=True,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            line = process.stdout.readline()
            yield process, int(re.search(r'"127.0.0.1", (\d+)', line)[1])
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def port(abi, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server"), *models.target_arguments(abi)) as (_, port):
        yield port


def load(remote, name, abi):
    remote.upload(str(models.export(name, abi, "stock")), "model.so")
    return relax.VirtualMachine(remote.load_module("model.so"), remote.cpu())


def check(remote, machine, name):
    machine.set_input("main", tvm.runtime.tensor(models.inputs(name)[0], remote.cpu()))
    machine.invoke_stateful("main")
    result = machine.get_outputs("main").numpy()
    np.testing.assert_allclose(result, models.expected(name)[0], rtol=1e-5, strict=True)


def check_argsort(port, abi):
    remote = tvm.rpc.connect(LOOPBACK, port)
    check(remote, load(remote, "argsort", abi), "argsort")
    return remote


def listeners(port):
    """The addresses that listen on `port`, as the kernel lists them."""
    rows = [r.split() for t in Path("/proc/net").glob("tcp*") for r in t.read_text().splitlines()]
    return [row[1][:-5] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_argsort_on_loopback_only(port, abi):
    check_argsort(port, abi)
    assert listeners(port) == ["0100007F"]


def test_a_model_can_be_replaced_while_it_is_loaded(port, abi):
    remote = tvm.rpc.connect(LOOPBACK, port)
    machines = {name: load(remote, name, abi) for name in ("argsort", "convnet")}
    for name, machine in machines.items():
        check(remote, machine, name)
    assert machine.time_evaluator("invoke_stateful", remote.cpu(), number=2)("main").mean > 0


def test_each_client_has_its_own_files(port):
    one, other = tvm.rpc.connect(LOOPBACK, port), tvm.rpc.connect(LOOPBACK, port, key="any")
    data = np.random.default_rng(0).bytes(3_000_000)
    one.upload(bytearray(data), "a file")
    assert (one.listdir("."), other.listdir(".")) == ("a file", "")
    assert one.download("a file") == data
    one.remove("a file")
    assert one.listdir(".") == ""


def test_a_session_survives_its_errors(port, abi):
    remote = tvm.rpc.connect(LOOPBACK, port)
    for name, message in [("absent.so", "Failed to load"), ("m.tar", "no linker")]:
        with pytest.raises(Exception, match=message):
            remote.load_module(name)
    check(remote, load(remote, "argsort", abi), "argsort")


@pytest.mark.parametrize(
    "data",
    [b"", b"GET / HTTP/1.0\r\n\r\n", struct.pack("<iiQ", 0xFF271, 0, 100) + b"half a packet"],
    ids=["silence", "a browser", "a broken connection"],
)
def test_the_server_survives_a_client(port, abi, data):
    with socket.create_connection((LOOPBACK, port)) as client:
        client.sendall(data)
    check_argsort(port, abi)


def test_the_server_survives_a_crash(port, abi):
    remote = tvm.rpc.connect(LOOPBACK, port)
    remote.upload(str(models.export_crashing(abi)), "crash.so")
    machine = relax.VirtualMachine(remote.load_module("crash.so"), remote.cpu())
    with pytest.raises(Exception, match="kShutdown"):
        check(remote, machine, "plus_one")
    check_argsort(port, abi)


def test_a_port_that_is_taken(port, abi):
    process = orchestrate("serve", *models.target_arguments(abi), "--port", port, exits=3)
    assert f"cannot listen on port {port}" in process.stderr


@pytest.mark.parametrize("stop", ["Ctrl-C", "kill -9"])
def test_no_session_outlives_the_command(abi, tmp_path, stop):
    with serving(tmp_path, *models.target_arguments(abi)) as (process, port):
        client = socket.create_connection((LOOPBACK, port), timeout=60)
        client.sendall(struct.pack("<ii", 0xFF271, 0))
        assert len(client.recv(8)) == 8
        if stop == "Ctrl-C":
            os.killpg(process.pid, signal.SIGINT)
            assert process.wait() == 0
            assert not list(tmp_path.iterdir())
        else:
            process.kill()
        with client:
            assert client.recv(1) == b""
        wait_until(lambda: not listeners(port))


def test_through_adb(android_abi, tmp_path, monkeypatch):
    adb = StandInAdb(tmp_path / "sdk", monkeypatch)
    adb.plug(emulate=android_abi)
    with serving(tmp_path, "--abi", android_abi) as (process, port):
        check_argsort(port, android_abi)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 0
    assert not adb.leftovers()
    wait_until(lambda: not listeners(port))
