from itertools import chain
from pathlib import Path

import numpy as np
import pytest

from orchestrator.system.progress import SILENT
from orchestrator.system.resources import RUNTIME_SRC_DIR
from tests.support import ggml
from tests.support.android import run_on
from tests.support.embedded import CMAKE, NINJA_BIN_DIR, run
from tests.support.generated import language_models
from tests.support.pinned import patched_sources


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """It needs what SmolLM2 needs, so both run on one build."""
    return language_models.write(tmp_path_factory.mktemp("tiny") / "chat.gguf", chat=True)


@pytest.fixture(scope="session")
def ids(tmp_path_factory):
    """Enough of them for the kernels that multiply matrices."""
    np.save(path := tmp_path_factory.mktemp("ids") / "ids.npy", np.arange(100, 111))
    return path


@pytest.fixture(scope="session")
def chat(abi, tmp_path_factory):
    """Runs cases of render_chat.cc. For each: whether it went well, and its two fields."""
    result, folder = ggml.cut_llama(abi), tmp_path_factory.mktemp("chat")
    ours = RUNTIME_SRC_DIR / "llama_cpp/chat"
    engine = patched_sources("llama-cpp", "llama-jinja") / "vendor/llama.cpp/common"
    main = Path(__file__).with_name("render_chat.cc")
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(chat CXX)
        set(CMAKE_CXX_STANDARD 20)
        add_executable(chat "{main}" "{ours}/engine.cc" "{ours}/prompt.cc")
        target_compile_options(chat PRIVATE -O0 -g0 -ffunction-sections)
        target_include_directories(chat PRIVATE "{ours}" "{engine}" "{result.root}/include/llama")
        target_link_libraries(chat "{result.library_dir}/libllama.so" -Wl,--gc-sections)
    """)
    toolchain = result.plan.toolchain
    toolchain.prepare(result.plan.options.jobs, SILENT)
    defines = [f"-D{name}={value}" for name, value in toolchain.cmake_defines().items()]
    defines.append(f"-DCMAKE_MAKE_PROGRAM={Path(NINJA_BIN_DIR, 'ninja')}")
    for words in (["-GNinja", *defines, "-S", folder, "-B"], ["--build"]):
        done = run(CMAKE, *words, folder / "build")
        assert done.returncode == 0, done.stdout + done.stderr

    def ask(mode, cases):
        fields = [f for subject, turns in cases for f in (subject, *chain(*turns), "")]
        (folder / "cases").write_bytes("".join(f"{field}\0" for field in fields).encode())
        program, libraries = folder / "build/chat", [result.library_dir]
        process = run_on(abi, program, mode, folder / "cases", library_dirs=libraries)
        assert process.returncode == 0, process.stderr[-2000:]
        said = process.stdout.split("\0")
        return [(said[i] == "ok", said[i + 1], said[i + 2]) for i in range(0, 3 * len(cases), 3)]

    return ask
