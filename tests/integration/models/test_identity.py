"""Two models never get one name, and one name is never two models."""

import shutil
import unicodedata

import onnx.parser
import pytest

from orchestrator import api
from orchestrator.errors import InputError
from orchestrator.formats.elf import Elf
from orchestrator.formats.strip import strip
from orchestrator.models.native import open_compiled, portable_name
from tests.released.model import dense
from tests.support import models
from tests.support.shipping import members, merge
from tests.support.stand_in_runtime import recipe_for

ARM64, X86 = ABIS = ("arm64-v8a", "x86")
NAMES = ["検出", "分類", "a b", "a_b", "a  b", "a(b", "a b ", ".a", "_a", "n" * 201, "n" * 202]


def test_names_stay_apart():
    names = list(map(portable_name, NAMES))
    assert len(set(names)) == len(NAMES)
    assert all(name.isascii() and len(name) <= 200 for name in names)
    # `build` names again what `compile` has named.
    assert list(map(portable_name, names)) == names
    assert portable_name("Net-v1.2_int8") == "Net-v1.2_int8"
    assert portable_name(unicodedata.normalize("NFD", "modèle")) == portable_name("modèle")


def test_a_library_finds_its_weights_and_keeps_its_name(tmp_path):
    onnx.save(dense(), file := tmp_path / "検出.onnx")
    options = api.CompileOptions(abis=[ARM64], compare=False, out=tmp_path)
    compiled = api.compile(file, options)
    name, model = portable_name("検出"), open_compiled(compiled.libraries[ARM64])
    assert model.path.name == model.library_name == f"lib{name}.so"
    assert model.weights == {f"{name}.weights": compiled.weights}


def test_names_that_differ_only_in_case(tmp_path):
    files = [
        shutil.copy(models.export(name, ARM64, "tar"), tmp_path / copy)
        for name, copy in (("argsort", "Net.tar"), ("topk", "net.tgz"))
    ]
    with pytest.raises(InputError, match=r"would both be libnet\.so .* on macOS and Windows"):
        api.plan(api.load_recipe("tvm-runtime"), api.BuildOptions(abis=[ARM64], models=files))


def build(recipe, abi, out, *files):
    api.build(api.plan(recipe, api.BuildOptions(abis=[abi], models=files, out=out)))
    return out


def compiled(folder, abi, addend, **options):
    """Models that differ in a kernel alone."""
    text = f"""<ir_version: 10, opset_import: ["" : 21]> g (float[n] x) => (float[n] y)
        <float c = {{{addend}}}> {{ y = Add(x, c) }}"""
    folder.mkdir()
    onnx.save(onnx.parser.parse_model(text), file := folder / "net.onnx")
    options = api.CompileOptions(abis=[abi], compare=False, out=folder, **options)
    return api.compile(file, options).libraries[abi]


@pytest.mark.parametrize("change", [{"addend": 2}, {"addend": 1, "shapes": {"x": [3]}}])
def test_a_model_that_changed_between_two_jobs(tmp_path, change):
    first = compiled(tmp_path / "first", ARM64, 1)
    same, other = compiled(tmp_path / "same", X86, 1), compiled(tmp_path / "other", X86, **change)
    recipe = recipe_for(tmp_path / "runtime", first, other)
    jobs = [build(recipe, ARM64, tmp_path / "1", first), build(recipe, X86, tmp_path / "2", other)]
    with pytest.raises(InputError) as caught:
        api.package(dist := merge(jobs, tmp_path / "dist"))
    assert caught.value.detail == "libnet.so is one model for arm64-v8a; another for x86"
    assert not (dist / "package").exists()
    with pytest.raises(InputError, match="compiled from different models"):
        build(recipe, X86, dist, first, other)
    (made,) = api.package(build(recipe, X86, dist, same))
    assert not [finding for finding in made.audit.findings if finding.library == "libnet.so"]


def test_the_debug_symbols_hold_each_model_that_has_any(tmp_path):
    library = compiled(tmp_path / "net", ARM64, 1)
    (bare := tmp_path / "libbare.so").write_bytes(strip(Elf.open(library)))
    recipe = recipe_for(tmp_path / "runtime", library)
    (made,) = api.package(build(recipe, ARM64, tmp_path / "dist", library, bare))
    symbols, shipped = members(made.symbols), members(made.aar)
    assert {f"jni/{name}" for name in symbols} == {
        name for name in shipped if name.startswith("jni/") and not name.endswith(bare.name)
    }
    model = Elf(symbols[f"{ARM64}/libnet.so"])
    assert ".symtab" in model.section_names
    assert model.build_id and model.build_id == Elf(shipped[f"jni/{ARM64}/libnet.so"]).build_id


def test_models_that_were_exported_by_hand(tmp_path):
    def exported(name, abi):
        (folder := tmp_path / name / abi).mkdir(parents=True)
        return shutil.copy(models.export(name, abi, "tar"), folder / "net.tar")

    def said():
        (made,) = api.package(tmp_path / "dist")
        return [finding.code for finding in made.audit.findings if finding.library == "libnet.so"]

    first, other = exported("plus_one", ARM64), exported("convnet", X86)
    recipe = recipe_for(tmp_path / "runtime", first, other)
    dist = build(recipe, ARM64, tmp_path / "dist", first)
    build(recipe, X86, dist, exported("plus_one", X86))
    assert said() == ["not-checked"]
    build(recipe, X86, dist, other)
    with pytest.raises(InputError, match=r"differ in the model libnet\.so"):
        said()
    for abi in ABIS:
        build(recipe, abi, dist, first, other)
    assert said() == ["different-models"]
