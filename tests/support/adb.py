"""Putting a stand-in for adb, and its phones, on PATH."""

import json
import os
import shlex
import sys
from pathlib import Path

from orchestrator.android.abi import ABIS
from tests.support.android import android_root

SERIAL = "emulator-5554"


class StandInAdb:
    def __init__(self, home, monkeypatch):
        self.home = home
        self.program = home / "platform-tools" / "adb"
        self.program.parent.mkdir(parents=True)
        (home / "data/local/tmp").mkdir(parents=True)
        script = Path(__file__).with_name("adb_program.py")
        command = shlex.join([sys.executable, "-IS", str(script), str(home)])
        self.program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        self.program.chmod(0o755)
        monkeypatch.setenv("PATH", str(self.program.parent), prepend=os.pathsep)
        monkeypatch.delenv("ANDROID_SERIAL", raising=False)
        self.plug()

    def plug(self, devices=None, abis="arm64-v8a,armeabi-v7a", api=34, emulate=None, fault=None):
        """`devices` maps serials to states. `emulate` is an ABI to run under qemu-user.

        `fault` is "full", "unplug", or "lose NAME" for a file that cannot be pulled.
        """
        qemu = None
        if emulate:
            root, facts = android_root(emulate), ABIS[emulate]
            system = root / "system" / ("lib64" if facts.bits == 64 else "lib")
            words = [facts.qemu, "-L", str(root), "-E", f"LD_LIBRARY_PATH={system}:"]
            qemu, abis = shlex.join(words) + '"$LD_LIBRARY_PATH"', emulate
        config = {
            "devices": {SERIAL: "device"} if devices is None else devices,
            "properties": {"ro.product.cpu.abilist": abis, "ro.build.version.sdk": str(api)},
            "qemu": qemu,
            "fault": fault,
        }
        (self.home / "config.json").write_text(json.dumps(config))

    def leftovers(self):
        """Files on the phone, and ports that are still forwarded."""
        return [*self.home.glob("data/local/tmp/*"), *self.home.glob("forward-*")]
