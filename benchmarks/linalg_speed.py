"""svd and solve at n = 512 on our host runtime, as a ratio to single-threaded NumPy.

    python -m benchmarks.linalg_speed

Both sides start from row-major arrays, and take turns. Exits with 1 if a ratio is above 1.5.
"""

import argparse
import os
import statistics
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

# NumPy reads it when it loads.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from tvm import relax

from benchmarks.model_speed import median_milliseconds
from tests.support import models
from tests.support.runtime import built

LIMIT = 1.5
N = 512
# Kernel, its inputs' shapes, and runs in a round.
CASES = [("svd", [(N, N)], 3), ("solve", [(N, N), (N, 1)], 15), ("solve", [(N, N), (N, N)], 9)]


def export(kernel, inputs, outputs, path):
    types = [relax.TensorType(array.shape, array.dtype.name) for array in outputs]
    module = models.module(
        lambda _, *x: relax.call_dps_packed(f"tvm.contrib.linalg.{kernel}", x, types),
        *((array.shape, array.dtype.name) for array in inputs),
    )
    return models.export_executable(models.compile_module(module, "host"), "host", path)


def measure(ours, kernel, inputs, repeat, rounds, folder):
    """Pairs of our time and NumPy's, in milliseconds."""
    reference = partial(getattr(np.linalg, kernel), *inputs)
    result = reference()
    outputs = result if isinstance(result, tuple) else [result]
    model = export(kernel, inputs, outputs, folder / "model.so")
    command = [ours.program_dir / "tvm_runner", "run", model, "--repeat", str(repeat)]
    for index, array in enumerate(inputs):
        np.save(file := folder / f"x{index}.npy", array)
        command += ["--input", file]
    for _ in range(rounds):
        mine = median_milliseconds(command, {"LD_LIBRARY_PATH": str(ours.library_dir)})
        yield mine, 1000 * statistics.median(timeit.repeat(reference, number=1, repeat=repeat))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    ours, random = built("host"), np.random.default_rng(0)
    missed = False
    print(f"{'kernel':<36} {'ours, ms':>9} {'NumPy, ms':>9}  ratio (quartiles)")
    for kernel, shapes, repeat in CASES:
        for dtype in ("float64", "float32"):
            inputs = [random.normal(size=shape).astype(dtype) for shape in shapes]
            with tempfile.TemporaryDirectory() as folder:
                pairs = list(measure(ours, kernel, inputs, repeat, rounds, Path(folder)))
            low, ratio, high = statistics.quantiles(mine / theirs for mine, theirs in pairs)
            mine, theirs = np.median(pairs, axis=0)
            name = f"{kernel}, {dtype}" + (f", b is {shapes[1]}" if shapes[1:] else "")
            print(f"{name:<36} {mine:>9.2f} {theirs:>9.2f}  {ratio:.2f} ({low:.2f} to {high:.2f})")
            missed |= ratio > LIMIT
    sys.exit(missed)


if __name__ == "__main__":
    main()
