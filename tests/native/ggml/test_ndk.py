"""llama.cpp and whisper.cpp, with their Java APIs, through a real NDK."""

import re

import numpy as np
import pytest

from tests.support import ggml, llama_reference
from tests.support.generated.speech_models import SPEECH, WORDS, sample, whisper_tiny
from tests.support.ndk import real_ndk

pytestmark = pytest.mark.full


@pytest.fixture
def with_ndk():
    return ["--ndk", real_ndk(), "-DUSE_JAVA=ON"]


def test_each_cpu_takes_its_own_kernels_and_is_right(android_abi, with_ndk, tiny, ids):
    reference = llama_reference.logits(tiny, np.load(ids))
    for cpu, kernels in ggml.each_cpu(android_abi):
        result, said = ggml.logits(tiny, android_abi, ids, *cpu, *with_ndk)
        assert f"kernels: {kernels}" in said
        assert llama_reference.error(result, reference) < 0.03


def test_it_transcribes(android_abi, with_ndk):
    process = ggml.run(whisper_tiny(), android_abi, "--input", sample(SPEECH), *with_ndk)
    assert WORDS in " ".join(re.findall("[a-z]+", process.stdout.lower()))
