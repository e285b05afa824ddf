"""llama.cpp and whisper.cpp, with their Java APIs, through a real NDK."""

import pytest

from tests.support import ggml
from tests.support.generated.speech_models import SPEECH, WORDS, plain_words, sample, whisper_tiny
from tests.support.ndk import real_ndk

pytestmark = pytest.mark.full


@pytest.fixture
def with_ndk():
    return ["--ndk", real_ndk(), "-DUSE_JAVA=ON"]


def test_each_cpu_takes_its_own_kernels_and_is_right(android_abi, with_ndk, tiny, ids):
    ggml.assert_right_on_each_cpu(tiny, android_abi, ids, *with_ndk)


def test_it_transcribes(android_abi, with_ndk):
    process = ggml.run(whisper_tiny(), android_abi, "--input", sample(SPEECH), *with_ndk)
    assert WORDS in plain_words(process.stdout)
