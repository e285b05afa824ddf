"""A phone or an emulator, through adb."""

import os
import secrets
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from orchestrator.device.target import OnLine, stream
from orchestrator.errors import DeviceError, UsageError
from orchestrator.runtimes.runner import Runner
from orchestrator.toolchain.ndk import sdk_folders

# Before Android 7, `adb shell` exits with 0 whatever happened, so the shell prints the status.
_STATUS = "orchestrate-status:"
_ANSWER_SECONDS = 30
_RECONNECT = "reconnect it, and check that `adb devices` lists it as `device`"
_STATE_FIXES = {
    "unauthorized": "unlock it and accept the prompt to allow USB debugging",
    "no permissions": "add a udev rule for it, and join the plugdev group",
}


def find_adb() -> str:
    if program := shutil.which("adb"):
        return program
    for sdk in sdk_folders(os.environ, sys.platform):
        if program := shutil.which("adb", path=sdk / "platform-tools"):
            return program
    raise DeviceError(
        "adb is neither on PATH nor in an Android SDK",
        fix="install Android's platform-tools, or run without a phone: --android-root DIR",
    )


def _call(
    command: Sequence[str], failure: str, fix: str, label: str, seconds: int | None
) -> list[str]:
    try:
        process = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise DeviceError(f"{failure}: no answer in {seconds} seconds", fix=fix) from error
    if process.returncode:
        lines = filter(None, (process.stdout + process.stderr).splitlines())
        raise DeviceError(failure, detail="\n".join(f"[{label}] {x}" for x in lines), fix=fix)
    return process.stdout.splitlines()


@dataclass(frozen=True)
class Phone:
    adb: str
    name: str
    """Its serial number."""

    def _adb(
        self, *words: str, to: str, fix: str = _RECONNECT, seconds: int | None = _ANSWER_SECONDS
    ) -> list[str]:
        command = [self.adb, "-s", self.name, *words]
        return _call(command, f"cannot {to} {self.name}", fix, self.name, seconds)

    def get_property(self, name: str) -> str:
        return "".join(self._adb("shell", f"getprop {name}", to="ask")[-1:]).strip()

    @contextmanager
    def workspace(self, files: Mapping[str, Path]) -> Iterator[str]:
        folder = f"/data/local/tmp/orchestrate-{secrets.token_hex(6)}"
        fix = "check that it is connected, and has free space"
        try:
            # Android 9 fails a push that has to make a folder. And a pushed file gives everyone
            # its owner's rights, so only the folder keeps apps out.
            self._adb("shell", f"umask 077 && mkdir {folder}", to="make a folder on", fix=fix)
            for name, file in files.items():
                paths = str(file.resolve()), f"{folder}/{name}"
                self._adb("push", *paths, to=f"copy {file} to", fix=fix, seconds=None)
            yield folder
        finally:
            # If the phone has gone, the error that matters is already on its way.
            with suppress(DeviceError):
                self._adb("shell", f"rm -rf {folder}", to="clean up on")

    def execute(
        self, folder: str, runner: Runner, arguments: Sequence[str], out: OnLine, err: OnLine
    ) -> int:
        variables = {name: os.environ[name] for name in runner.variables if name in os.environ}
        variables["LD_LIBRARY_PATH"] = folder
        settings = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
        command = shlex.join([f"./{runner.program}", *arguments])
        script = f"cd {folder} && chmod 755 {runner.program} && {settings} {command}"
        script += f"; echo {_STATUS}$?"
        statuses = []

        def sort(line: str) -> None:
            text, marker, status = line.rpartition(_STATUS)
            if not (marker and status.isdecimal()):
                out(line)
                return
            statuses.append(int(status))
            if text:
                out(text)

        stream([self.adb, "-s", self.name, "shell", script], sort, err)
        if not statuses:
            raise DeviceError(f"lost the connection to {self.name}", fix=_RECONNECT)
        return statuses[-1]

    def fetch(self, folder: str, name: str, destination: Path) -> None:
        paths = f"{folder}/{name}", str(destination.absolute())
        self._adb("pull", *paths, to="copy a result from", seconds=None)

    def listening_port(self, port: int) -> int:
        return 0

    @contextmanager
    def forward(self, port: int, remote_port: int) -> Iterator[int]:
        ends = f"tcp:{port}", f"tcp:{remote_port}"
        to, fix = f"forward port {port} to", "pass another --port"
        answer = self._adb("forward", "--no-rebind", *ends, to=to, fix=fix)
        port = port or int(answer[-1])
        try:
            yield port
        finally:
            with suppress(DeviceError):
                self._adb("forward", "--remove", f"tcp:{port}", to="stop forwarding to")


def _choose(states: Mapping[str, str], serial: str | None) -> str:
    listing = "\n".join(f"{name}  {state}" for name, state in states.items())
    if not states:
        raise DeviceError(
            "adb sees no device",
            fix="connect a phone with USB debugging on, start an emulator, or pass --android-root",
        )
    if serial is None and len(states) > 1:
        raise UsageError(
            f"adb sees {len(states)} devices", detail=listing, fix="choose with --device SERIAL"
        )
    serial = serial or next(iter(states))
    if serial not in states:
        raise DeviceError(
            f"adb sees no device {serial}", detail=listing, fix="give --device one of these"
        )
    if (state := states[serial]) != "device":
        fix = next((f for start, f in _STATE_FIXES.items() if state.startswith(start)), _RECONNECT)
        raise DeviceError(f"{serial} is not ready: {state}", fix=fix)
    return serial


def connect(serial: str | None, abi: str, api: int) -> Phone:
    """The one device, or the one named, if it can run a build for `abi` and `api`."""
    adb = find_adb()
    fix = "run `adb kill-server`, then try again"
    lines = _call([adb, "devices"], "adb cannot list devices", fix, "adb", _ANSWER_SECONDS)
    states = dict(line.split("\t", 1) for line in lines if "\t" in line)
    phone = Phone(adb, _choose(states, serial or os.environ.get("ANDROID_SERIAL") or None))

    abis = phone.get_property("ro.product.cpu.abilist").split(",")
    level = phone.get_property("ro.build.version.sdk")
    if not (abis[0] and level.isdecimal()):
        raise DeviceError(
            f"{phone.name} does not say which ABIs it runs", fix="use Android 5 or later"
        )
    if abi not in abis:
        raise UsageError(
            f"{phone.name} runs {', '.join(abis)}, not {abi}",
            fix=f"pass --abi {abis[0]}, with a model compiled for it",
        )
    if int(level) < api:
        raise UsageError(
            f"{phone.name} has API level {level}, and this build is for {api}",
            fix=f"pass --api {level}",
        )
    return phone
