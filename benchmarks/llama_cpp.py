"""llama.cpp cut for SmolLM2-135M, beside upstream's own CMake build.

    python -m benchmarks.llama_cpp size            arm64-v8a: bytes, and CPU time to build
    python -m benchmarks.llama_cpp speed [PREFIX]  host: tokens a second

PREFIX is a conda environment with conda-forge's llama.cpp, to set beside them.
"""

import argparse
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.timing import ORCHESTRATE, measure
from orchestrator.formats.elf import Elf
from orchestrator.formats.strip import strip
from orchestrator.system.process import usable_cores
from tests.support import embedded, ggml
from tests.support.generated.language_models import smollm2
from tests.support.pinned import patched_sources

ARM64 = "arm64-v8a"
LIBRARY_ALONE = [f"-DLLAMA_BUILD_{part}=OFF" for part in ("COMMON", "APP")] + ["-DGGML_CCACHE=OFF"]
OTHER_LEVELS = r"ggml_add_cpu_backend_variant\(android_armv(8\.2_1|9).*"
PROMPT, GENERATED = 128, 64


def upstream() -> Path:
    """A copy of the pinned source, with only our three levels left in its list for Android."""
    source = patched_sources("llama-cpp") / "vendor/llama.cpp"
    copy = shutil.copytree(source, Path("upstream").absolute())
    levels = copy / "ggml/src/CMakeLists.txt"
    levels.write_text(re.sub(OTHER_LEVELS, "", levels.read_text()))
    return copy


def cpu_seconds(work: Callable[[], object]) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    work()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def size() -> None:
    source, toolchain = upstream(), embedded.prepared(ARM64, 24)
    levels = ["-DGGML_BACKEND_DL=ON", "-DGGML_CPU_ALL_VARIANTS=ON", *LIBRARY_ALONE]
    os.environ["CMAKE_BUILD_PARALLEL_LEVEL"] = str(usable_cores())
    plain = cpu_seconds(
        lambda: embedded.build_project(toolchain, ARM64, 24, source, "plain", *levels)
    )
    plain_bytes = sum(len(strip(Elf.open(file))) for file in Path("plain/bin").glob("*.so"))
    words = ["--abi", ARM64, "--toolchain", "embedded", "--fresh", "--model", str(smollm2())]
    ours = measure([*ORCHESTRATE, "build", *words]).cpu
    our_bytes = Path("dist/jniLibs", ARM64, "libllama.so").stat().st_size
    print(f"bytes {our_bytes:12,} against {plain_bytes:12,}   ratio {our_bytes / plain_bytes:.2f}")
    print(f"CPU s {ours:12.0f} against {plain:12.0f}   ratio {ours / plain:.2f}")


def plain_on_host() -> Path:
    """With its defaults: OpenMP, and code for this very CPU."""
    ninja = f"-DCMAKE_MAKE_PROGRAM={Path(embedded.NINJA_BIN_DIR, 'ninja')}"
    commands = (
        ["-S", upstream(), "-B", "plain", "-GNinja", ninja, *LIBRARY_ALONE],
        ["--build", "plain", "--target", "llama", "-j", str(usable_cores())],
    )
    for words in commands:
        subprocess.run([embedded.CMAKE, *words], check=True, capture_output=True)
    return Path("plain/bin").absolute()


def our_runner(library: Path, threads: int) -> list[float]:
    """The same program, on either library."""
    runner = ggml.cut_llama("host").program_dir / "llama_runner"
    words = ["--input", "ids.npy", "--tokens", GENERATED + 1, "--threads", threads, "--repeat", 3]
    command = [str(word) for word in (runner, "run", smollm2(), *words)]
    variables = os.environ | {"LD_LIBRARY_PATH": str(library)}
    said = subprocess.check_output(command, env=variables, text=True)
    return [float(rate) for rate in re.findall(r"([\d.]+) tokens/s", said)]


def llama_bench(prefix: Path, threads: int) -> list[float]:
    words = ["-m", smollm2(), "-p", PROMPT, "-n", GENERATED, "-t", threads, "-r", 3, "-o", "json"]
    command = [str(word) for word in (prefix / "bin/llama-bench", *words)]
    tests = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    return [statistics.median(test["samples_ts"]) for test in tests]


def speed(conda: Path | None, plain: Path | None = None) -> None:
    np.save("ids.npy", np.arange(1000, 1000 + PROMPT))
    plain = plain or plain_on_host()
    sides = {
        "ours": lambda threads: our_runner(ggml.cut_llama("host").library_dir, threads),
        "plain": lambda threads: our_runner(plain, threads),
    }
    if conda:
        sides["conda-forge"] = lambda threads: llama_bench(conda, threads)
    for threads in (1, 2):
        rounds = [[side(threads) for side in sides.values()] for _ in range(5)]
        for name, rates in zip(sides, medians := np.median(rounds, axis=0), strict=True):
            ours = medians[0] / rates
            print(
                f"{threads} threads, {name:12} prompt {rates[0]:7.1f} (ours is {ours[0]:.2f} of it)"
                f"   generation {rates[1]:6.1f} ({ours[1]:.2f})"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("part", choices=["size", "speed"])
    parser.add_argument("prefix", nargs="?", type=lambda text: Path(text).absolute())
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        size() if asked.part == "size" else speed(asked.prefix)
