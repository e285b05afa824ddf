"""The table of which layer creates which, from the pinned sources and from changed ones."""

import shutil

import pytest

from tests.native.ncnn.sources import pinned_sources, run_cut_script

OFF = ["NCNN_BENCHMARK", "NCNN_INT8", "NCNN_VULKAN"]


def cut(source, folder, *layers, off=OFF):
    return run_cut_script(source, folder, off, layers)


def kept(source, folder, *layers, off=OFF):
    process = cut(source, folder, *layers, off=off)
    assert process.returncode == 0, process.stderr
    return set((folder / "LAYERS.kept").read_text().split())


@pytest.fixture
def newer(tmp_path):
    """A release with one more layer, whose code the test gives."""
    source = shutil.copytree(pinned_sources() / "src", tmp_path / "src")
    with (source / "CMakeLists.txt").open("a") as listing:
        listing.write("ncnn_add_layer(Novel)\n")

    def write(code, file="layer/novel.cpp"):
        (source / file).write_text(code)
        return source

    return write


def test_a_layer_brings_those_that_it_creates(tmp_path):
    source = pinned_sources() / "src"
    assert {"Gemm", "Softmax"} < kept(source, tmp_path, "multiheadattention")
    assert "Gemm" not in kept(source, tmp_path, "Softmax")


def test_code_that_is_switched_off_brings_nothing(tmp_path):
    source = pinned_sources() / "src"
    assert "Quantize" not in kept(source, tmp_path, "Convolution")
    assert "Quantize" in kept(source, tmp_path, "Convolution", off=["NCNN_VULKAN"])


@pytest.mark.parametrize(
    ("code", "file", "created"),
    [
        ("create_layer_cpu(LayerType::Erf);", "layer/novel.cpp", "Erf"),
        ('create_layer(\n"Erf");', "layer/arm/novel_arm_asimdhp.cpp", "Erf"),
        ("resize_bilinear(a, b, 2, 2);", "layer/x86/novel_x86.cpp", "Interp"),
    ],
)
def test_a_newer_release(newer, tmp_path, code, file, created):
    source = newer(code, file)
    assert kept(source, tmp_path, "Novel") - kept(source, tmp_path, "Input") >= {"Novel", created}


def test_a_release_that_cannot_be_read_is_built_whole_or_not_at_all(newer, tmp_path):
    source = newer("create_layer(chosen_type);")
    process = cut(source, tmp_path, "Novel")
    assert process.returncode == 1
    assert "create_layer(chosen_type) in src/layer/novel.cpp" in process.stderr
    assert "-D LAYERS=all" in process.stderr
    assert {"Novel", "Softmax"} < kept(source, tmp_path, "all")


def test_a_misspelt_layer(tmp_path):
    process = cut(pinned_sources() / "src", tmp_path, "Sofmax")
    assert process.returncode == 1 and "Did you mean Softmax?" in process.stderr
