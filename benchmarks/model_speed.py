"""A model's run time on our host runtime, as a ratio to the TVM wheel's own runtime.

    python -m benchmarks.model_speed

The same runner times the same library on both, in alternating processes, so only the runtime
differs. Exits with 1 if ours is more than 5% slower on any model but the addition.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import tvm
import tvm_ffi
from tvm import relax

from tests.support import models
from tests.support.runtime import built

LIMIT = 1.05


def cases():
    """Name, module, input shape, runs in a round, and whether LIMIT applies."""
    rows = (64, 1000)
    sort = models.module(lambda _, x: relax.op.argsort(x), (rows, "float32"))
    add = models.module(lambda _, x: x + x, ((4,), "float32"))
    return [
        ("network, 64 x 64", models.convnet(64, 32), (3, 64, 64), 30, True),
        ("network, 16 x 16", models.convnet(), (3, 16, 16), 2000, True),
        ("argsort, 64 x 1000", sort, rows, 50, True),
        ("one addition (the VM alone)", add, (4,), 100_000, False),
    ]


def wheel_environment():
    """Variables under which the runner finds the wheel's runtime and its contrib kernels."""
    folders = [Path(package.__file__).with_name("lib") for package in (tvm, tvm_ffi)]
    return {
        "LD_LIBRARY_PATH": os.pathsep.join(map(str, folders)),
        "LD_PRELOAD": str(folders[0] / "libtvm_runtime_extra.so"),
    }


def median_milliseconds(command, environment):
    process = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if process.returncode:
        sys.exit(process.stderr)
    return float(re.search(r"main: ([\d.]+) ms", process.stdout)[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    ours = built("host")
    environments = [{"LD_LIBRARY_PATH": str(ours.library_dir)}, wheel_environment()]
    missed = False
    print(f"{'model':<28} {'ours, ms':>10} {'wheel, ms':>10}  ratio (quartiles)")
    for name, module, shape, repeat, is_limited in cases():
        with tempfile.TemporaryDirectory() as folder:
            model, x = Path(folder, "model.so"), Path(folder, "x.npy")
            models.export_executable(models.compile_module(module, "host"), "host", model, "stock")
            np.save(x, np.random.default_rng(0).normal(size=shape).astype("float32"))
            runner = ours.program_dir / "tvm_runner"
            command = [runner, "run", model, "--input", x, "--repeat", str(repeat)]
            pairs = [[median_milliseconds(command, e) for e in environments] for _ in range(rounds)]
        low, ratio, high = statistics.quantiles(mine / theirs for mine, theirs in pairs)
        mine, theirs = np.median(pairs, axis=0)
        print(f"{name:<28} {mine:>10.4f} {theirs:>10.4f}  {ratio:.3f} ({low:.3f} to {high:.3f})")
        missed |= is_limited and ratio > LIMIT
    sys.exit(missed)


if __name__ == "__main__":
    main()
