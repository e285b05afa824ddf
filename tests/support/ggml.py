"""Building and running llama.cpp and whisper.cpp in a test."""

import numpy as np

from tests.support import llama_reference
from tests.support.cli import orchestrate
from tests.support.models import target_arguments
from tests.support.runtime import built

# For each ABI, CPUs that qemu imitates and the kernels that each must take.
KERNELS = {
    "arm64-v8a": {"cortex-a53": "baseline", "cortex-a76": "dotprod", "max": "i8mm"},
    "x86_64": {"Nehalem": "baseline", "IvyBridge": "baseline", "Haswell": "avx2"},
    "armeabi-v7a": {"max": "baseline"},  # The Android system's own loader needs ARMv8.
    "x86": {"max": "baseline"},
}
FOR_TINY = {"ARCHITECTURES": "llama", "TENSOR_TYPES": "f32,q8_0"}


def cut_llama(abi, **flags):
    return built(abi, "llama-cpp", **FOR_TINY, **flags)


def llama_of_each_memory(abi):
    """With Java, and an encoder too, so that one more build serves all such tests."""
    kept = {**FOR_TINY, "ARCHITECTURES": "bert,cohere2,lfm2,llama,mamba"}
    return built(abi, "llama-cpp", **kept, USE_JAVA=abi == "host")


def defines(flags):
    return [f"-D{name}={value}" for name, value in flags.items()]


def each_cpu(abi):
    """The arguments that choose it, and its kernels. The host's are not known."""
    return [(["--cpu", cpu], name) for cpu, name in KERNELS.get(abi, {}).items()] or [([], "")]


def run(model, abi, *arguments, **options):
    return orchestrate("run", model, *target_arguments(abi), *arguments, **options)


def logits(model, abi, ids, *arguments):
    """And what was printed. One thread adds in one order."""
    output = ids.with_name("logits.npy")
    words = ["--input", ids, "--output", output, "--tokens", 2, "--threads", 1, *arguments]
    process = run(model, abi, *words)
    return np.load(output), process.stdout + process.stderr


def assert_right_on_each_cpu(model, abi, ids, *arguments):
    reference = llama_reference.logits(model, np.load(ids))
    for cpu, kernels in each_cpu(abi):
        result, said = logits(model, abi, ids, *cpu, *arguments)
        assert f"kernels: {kernels}" in said
        assert llama_reference.error(result, reference) < 0.03
