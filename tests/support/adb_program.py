"""A stand-in for the adb client, with its output and exit codes. tests/support/adb.py sets it up.

The phone is a folder, and commands really run, in sh; Android programs run under qemu-user.
"""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

HOME = Path(sys.argv[1])
CONFIG = json.loads((HOME / "config.json").read_text())


def fail(message):
    sys.exit(f"adb: {message}")


def on_phone(text):
    return text.replace("/data/local/tmp", f"{HOME}/data/local/tmp")


def push(local, remote):
    if not Path(local).exists():
        fail(f"error: cannot stat '{local}': No such file or directory")
    if CONFIG["fault"] == "full":
        fail(f"error: failed to copy '{local}' to '{remote}': remote No space left on device")
    # Without its mode, as from Windows.
    target, data = Path(on_phone(remote)), Path(local).read_bytes()
    # Android 9's adbd makes the folder, tries to give it to root, and stops there.
    if not target.parent.is_dir():
        target.parent.mkdir(parents=True)
        reason = "remote secure_mkdirs failed: Operation not permitted"
        fail(f"error: failed to copy '{local}' to '{remote}': {reason}")
    if CONFIG["qemu"] and b"/system/bin/linker" in data[:4096]:
        target.with_suffix(".elf").write_bytes(data)
        target.with_suffix(".elf").chmod(0o755)
        data = f'#!/bin/sh\nexec {CONFIG["qemu"]} "$0.elf" "$@"\n'.encode()
    target.write_bytes(data)
    # adbd gives everyone the owner's rights.
    target.chmod(0o666)
    print(f"{local}: 1 file pushed, 0 skipped.")


def pull(remote, local):
    source = Path(on_phone(remote))
    if not source.exists() or CONFIG["fault"] == f"lose {source.name}":
        fail(f"error: failed to stat remote object '{remote}': No such file or directory")
    Path(local).write_bytes(source.read_bytes())
    print(f"{remote}: 1 file pulled, 0 skipped.")


def in_background(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def shell(*words):
    """Like adb, it joins the words with no quoting, and no signal reaches the command."""
    script = on_phone(" ".join(words))
    if CONFIG["fault"] == "unplug" and "tvm_runner" in script:
        fail("error: closed")
    # Before Android 7: a terminal's line ends, one stream, and no exit status.
    is_old = int(CONFIG["properties"]["ro.build.version.sdk"]) < 24
    cases = "".join(f"{k}) echo {shlex.quote(v)};; " for k, v in CONFIG["properties"].items())
    process = subprocess.Popen(
        ["/bin/sh", "-c", f'getprop() {{ case "$1" in {cases} *) echo;; esac; }}; {script}'],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if is_old else subprocess.PIPE,
        env={"PATH": os.defpath},
        cwd=HOME,
        umask=0,
        start_new_session=True,
    )

    def relay(source, descriptor):
        for line in source or ():
            os.write(descriptor, line.replace(b"\n", b"\r\n") if is_old else line)

    def close_input():
        while os.read(0, 4096):
            pass
        process.stdin.close()

    in_background(close_input)
    errors = in_background(relay, process.stderr, 2)
    relay(process.stdout, 1)
    errors.join()
    sys.exit(0 if is_old else process.wait())


def carry(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def forward(option, local, remote=None):
    port = int(local.removeprefix("tcp:"))
    if option == "--remove":
        record = HOME / f"forward-{port}"
        if not record.exists():
            fail(f"error: listener '{local}' not found")
        os.kill(int(record.read_text()), signal.SIGTERM)
        record.unlink()
        return
    assert option == "--no-rebind"
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError:
        fail("error: cannot bind listener: Address already in use")
    chosen = listener.getsockname()[1]
    if server := os.fork():
        (HOME / f"forward-{chosen}").write_text(str(server))
        if port == 0:
            print(chosen)
        return
    os.setsid()
    for descriptor in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    while True:
        near, _ = listener.accept()
        far = socket.create_connection(("127.0.0.1", int(remote.removeprefix("tcp:"))))
        in_background(carry, near, far)
        in_background(carry, far, near)


def main(*words):
    devices = CONFIG["devices"]
    if words == ("devices",):
        print("* daemon not running; starting now at tcp:5037", file=sys.stderr)
        print("* daemon started successfully", file=sys.stderr)
        print("List of devices attached", *map("\t".join, devices.items()), "", sep="\n")
        return
    option, serial, command, *arguments = words
    assert option == "-s"
    if serial not in devices:
        fail(f"device '{serial}' not found")
    if devices[serial] != "device":
        fail(f"device {devices[serial]}")
    {"push": push, "pull": pull, "shell": shell, "forward": forward}[command](*arguments)


main(*sys.argv[2:])
