"""What a command costs, and two commands side by side."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ORCHESTRATE = [sys.executable, "-m", "orchestrator"]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(command: list[str]) -> Cost:
    """The CPU time includes its children's."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    # An audit that finds an error has done its work.
    if process.returncode not in ((0, 1) if "audit" in command else (0,)):
        sys.exit(f"{shlex.join(command)} exited with {process.returncode}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def compare(title: str, ours: list[str], other: list[str], runs: int) -> None:
    """Medians of runs that take turns, after one of each to warm the file cache."""
    rounds = [(measure(ours), measure(other)) for _ in range(runs + 1)][1:]
    costs = (zip(*side, strict=True) for side in zip(*rounds, strict=True))
    first, second = (Cost(*map(statistics.median, side)) for side in costs)
    print(title)
    for name, a, b in zip(("wall s", "CPU s", "peak MB"), first, second, strict=True):
        print(f"  {name:8}{a:8.2f} against {b:8.2f}   ratio {a / b:.2f}")


def keep_bytecode(scratch: Path) -> None:
    """An installed package has its bytecode, whatever this shell says."""
    os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(scratch / "bytecode"))
