"""ggml's threads spin, so there are never more of them than the app has cores."""

import os
from pathlib import Path

import pytest

from tests.support import ggml
from tests.support.android import run_on
from tests.support.generated.speech_models import VOICE_DETECTOR, sample
from tests.support.runtime import built, compile_c


def threads_started(result, library, model, tmp_path):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    words = [f"-D{library.upper()}", f"-I{result.root / 'include'}", f"-L{result.library_dir}"]
    source = Path(__file__).with_name("count_threads.c")
    program = compile_c(result, source, tmp_path / "count", *words, f"-l{library}", "-ldl")
    process = run_on(result.plan.abi, program, model, library_dirs=[result.library_dir])
    assert process.returncode == 0, process.stderr
    return process.stdout.split()


def test_llama_follows_the_allowed_cores(abi, tiny, tmp_path):
    assert threads_started(ggml.cut_llama(abi), "llama", tiny, tmp_path) == ["1", "0", "1"]


def test_whisper_follows_the_allowed_cores(tmp_path):
    result = built("host", "whisper-cpp", TENSOR_TYPES="q8_0")
    assert threads_started(result, "whisper", sample(VOICE_DETECTOR), tmp_path) == ["1", "0", "1"]
