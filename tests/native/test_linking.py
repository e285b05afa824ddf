"""Each row of the manual's table of runtimes links, and runs. An example covers whisper.cpp."""

import pytest

from tests.native.ncnn import networks
from tests.support import ggml, models
from tests.support.android import run_on
from tests.support.projects import Project

pytestmark = [pytest.mark.full, pytest.mark.linux]


def linking(folder, abi, target, header, code, **options):
    """What a program returns, whose library runs `code`; and the libraries that ship."""
    project, recipe = Project(folder / "app", abi=abi), target.partition(":")[0]
    project.recipe.write_text(project.recipe.read_text().replace('["t"]', '["main"]'))
    project.toml(f'recipes = ["{recipe}"]')
    project.write("a.c", f"#include <{header}>\nint a(void) {{ {code} }}")
    project.write("main.c", "int a(void); int main(void) { return a(); }")
    project.cmake(f"find_package({recipe} REQUIRED CONFIG)\nadd_executable(main main.c)")
    project.cmake(f"target_link_libraries(t PRIVATE {target})\ntarget_link_libraries(main t)")
    result = project.build(**options)
    process = run_on(abi, result.program_dir / "main", library_dirs=[result.library_dir])
    return process.returncode, sorted(file.name for file in result.library_dir.iterdir())


def test_tvm_takes_its_flags_from_a_model_that_ships_with_it(abi, tmp_path):
    code = """
        TVMFFIByteArray names[] = {{"tvm.contrib.sort.sort", 21}, {"tvm.contrib.linalg.qr", 21}};
        TVMFFIObjectHandle found[2];
        for (int i = 0; i < 2; ++i) TVMFFIFunctionGetGlobal(names + i, found + i);
        return found[0] && !found[1] ? 7 : 1;
    """
    target, model = "tvm-runtime::tvm_runtime", models.export("argsort", abi)
    ran = linking(tmp_path, abi, target, "tvm/ffi/c_api.h", code, models=[model])
    assert ran == (7, ["libargsort.so", "libt.so", "libtvm_runtime.so"])


def test_llama_brings_its_java_api(abi, tmp_path):
    code = "return llama_model_default_params().vocab_only ? 1 : 7;"
    flags = {**ggml.FOR_TINY, "USE_JAVA": True}
    ran = linking(tmp_path, abi, "llama-cpp::llama", "llama.h", code, flags=flags)
    assert ran == (7, ["libllama.so", "libt.so"])
    assert (tmp_path / "app/dist/java/libs/llama.jar").is_file()


def test_ncnn_loads_the_model_that_it_was_cut_to(abi, tmp_path):
    model = networks.tiny_resnet(tmp_path).param
    code = f"""
        if (ncnn_net_load_param(ncnn_net_create(), "{model}") != 0) return 1;
        return ncnn_layer_create_by_type("LSTM") ? 2 : 7;
    """
    ran = linking(tmp_path, abi, "ncnn::ncnn", "ncnn/c_api.h", code, models=[model])
    assert ran == (7, ["libncnn.so", "libt.so"])
