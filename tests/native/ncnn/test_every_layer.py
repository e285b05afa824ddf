"""Each layer gives the same results in a runtime that is cut to it as in the whole one."""

import re
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from orchestrator import api
from orchestrator.builder.pipeline import build_in_cache
from orchestrator.formats.elf import Elf
from orchestrator.runtimes.ncnn.library import NcnnBuild
from tests.native.ncnn import networks, oracle
from tests.native.ncnn.running import ARM64_CPUS, FP32, results_of
from tests.native.ncnn.sources import pinned_sources, run_cut_script
from tests.support.runtime import built

pytestmark = pytest.mark.full

NOT_IN_THE_WHEEL = ("ArgMax", "SPP")


def is_quantized(step):
    return "q" in step.weights or "b" in step.weights or step.layer == "SDPA 18=2"


@cache
def named_in_the_sources():
    """By a search that owes nothing to the script under test."""
    files = (
        file for file in (pinned_sources() / "src").rglob("*") if file.suffix in (".h", ".cpp")
    )
    texts = (file.read_text("utf-8", "replace") for file in files)
    return {name for text in texts for name in re.findall(r"LayerType::(\w+)", text)}


@cache
def inner_layers(kind, quantized):
    off = ["NCNN_BENCHMARK", "NCNN_VULKAN"]
    off += [] if quantized else ["NCNN_BF16", "NCNN_INT8", "NCNN_WEIGHT_QUANT"]
    with tempfile.TemporaryDirectory() as folder:
        run_cut_script(pinned_sources() / "src", folder, off, [kind]).check_returncode()
        return frozenset(Path(folder, "LAYERS.kept").read_text().split()) & named_in_the_sources()


def group_of(step):
    """Steps share a build only if none brings a layer that another could secretly create."""
    return is_quantized(step), inner_layers(step.kind, is_quantized(step))


@cache
def cut_for(abi, group):
    with tempfile.TemporaryDirectory() as folder:
        steps = [step for step in networks.STEPS if group_of(step) == group]
        made = [networks.of_one_layer(Path(folder), s, f"m{n}") for n, s in enumerate(steps)]
        # With these, the slowest files to compile are those of the whole runtime.
        flags = {"USE_BF16": True, "USE_WEIGHT_QUANT": True} if is_quantized(steps[0]) else {}
        options = api.BuildOptions(abis=[abi], flags=flags, models=[each.param for each in made])
        return build_in_cache(api.plan(api.load_recipe("ncnn"), options)[0]).root


def test_there_is_a_network_for_every_layer(abi):
    library = Elf.open(built(abi, "ncnn").library_dir / "libncnn.so")
    layers = NcnnBuild("ncnn", {"ncnn": library}).layers
    assert all(layers.values())
    assert {"Input", *(step.kind for step in networks.STEPS)} == set(layers)


# Sorted so that the options, which recompile everything, change only once.
@pytest.mark.parametrize(
    "step",
    sorted(networks.STEPS, key=is_quantized, reverse=True),
    ids=lambda step: step.layer.replace(" ", ","),
)
def test_cut_as_whole(abi, step, tmp_path):
    network = networks.of_one_layer(tmp_path, step)
    whole, cut = built(abi, "ncnn").root, cut_for(abi, group_of(step))
    exact = results_of(cut, abi, network)
    settings = [FP32]
    # ncnn would round an input of integers to fp16, as if it held floats.
    if step.kind not in ("Dequantize", "Requantize"):
        settings += [{"QEMU_CPU": cpu} for cpu in ARM64_CPUS] if abi == "arm64-v8a" else [{}]
    for env in settings:
        results = (results_of(root, abi, network, env=env) for root in (cut, whole))
        for ours, wanted in zip(*results, strict=True):
            assert ours.size and np.isfinite(ours).all(), env
            np.testing.assert_array_equal(ours, wanted, str(env))
    if step.kind not in NOT_IN_THE_WHEEL:
        for ours, wanted in zip(exact, oracle.expected(network), strict=True):
            # A number that is rounded to int8 may fall on either side.
            tolerance = (2e-2 if is_quantized(step) else 1e-4) * abs(wanted).max()
            np.testing.assert_allclose(ours, wanted, atol=tolerance)
