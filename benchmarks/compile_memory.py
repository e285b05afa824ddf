"""The peak memory of `orchestrate compile`, as a multiple of the model's weights.

    python -m benchmarks.compile_memory [--layers 16]

Each layer is a matrix of 64 MiB. Exits with 1 if the multiple is above 3.
"""

import argparse
import multiprocessing
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import ORCHESTRATE, measure
from tests.support import graphs

LIMIT, WIDTH = 3, 4096


def write(path, layers):
    steps = " ".join(f"y{n} = MatMul(x{n}, w{n}) x{n + 1} = Tanh(y{n})" for n in range(layers))
    matrix = graphs.normal(WIDTH, WIDTH) / WIDTH**0.5
    weights = {f"w{n}": matrix * (1 + n / 100) for n in range(layers)}
    graphs.write(path, f"(float[N, {WIDTH}] x0) => (x{layers}) {{ {steps} }}", **weights)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--layers", type=int, default=16)
    layers, multiples = parser.parse_args().layers, []
    with tempfile.TemporaryDirectory() as folder:
        # In another process, since a child's peak starts from its parent's.
        model = Path(folder, "wide.onnx")
        writer = multiprocessing.Process(target=write, args=(model, layers))
        writer.start()
        writer.join()
        megabytes = model.stat().st_size / 1e6
        for option in ("--compare", "--no-compare"):
            command = [*ORCHESTRATE, "compile", model, "--abi", "host", "--out", folder, option]
            cost = measure(["env", f"ORCHESTRATE_CACHE_DIR={folder}/cache", *map(str, command)])
            multiples.append(cost.megabytes / megabytes)
            peak = f"{cost.megabytes:.0f} MB for {megabytes:.0f} MB"
            print(f"{option:<14}{peak}: {multiples[-1]:.2f} times, in {cost.cpu:.0f} CPU seconds")
    sys.exit(max(multiples) > LIMIT)


if __name__ == "__main__":
    main()
