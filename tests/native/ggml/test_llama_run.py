"""`orchestrate run` on GGUF models, judged by NumPy."""

import re

import numpy as np
import pytest

from tests.support import ggml, llama_reference
from tests.support.generated import language_models
from tests.support.llama_reference import error

# <|im_start|>user\nWhat is the capital of France?<|im_end|>\n<|im_start|>assistant\n
QUESTION = [1, 4093, 198, 1780, 314, 260, 3575, 282, 4649, 47, 2, 198, 1, 520, 9531, 198]


def test_each_cpu_takes_its_own_kernels_and_is_right(abi, tiny, ids):
    ggml.assert_right_on_each_cpu(tiny, abi, ids)


def test_threads_change_nothing(abi, tiny, ids):
    one, _ = ggml.logits(tiny, abi, ids)
    three, _ = ggml.logits(tiny, abi, ids, "--threads", 3)
    np.testing.assert_array_equal(one, three)


def test_expect(tiny, ids, tmp_path):
    np.save(expected := tmp_path / "y.npy", llama_reference.logits(tiny, np.load(ids)))
    words = ["--input", ids, "--expect", expected]
    ggml.run(tiny, "host", *words, "--atol", 0.1)
    assert "result 1" in ggml.run(tiny, "host", *words, "--atol", 1e-5, exits=1).stderr


def test_a_split_model(tiny, ids, tmp_path):
    first = language_models.write(tmp_path / "my model.gguf", split_max_tensors=8)
    np.testing.assert_array_equal(*(ggml.logits(each, "host", ids)[0] for each in (first, tiny)))
    max(tmp_path.glob("*.gguf")).unlink()
    said = ggml.run(first, "host", "--prompt", "a", exits=2).stderr
    assert "my model-00003-of-00003.gguf, which is not beside it" in said


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([1, 264]), "holds the id 264, and the model has 264 tokens"),
        (np.array([-1], "int32"), "holds the id -1,"),
        (np.array([2**32 + 1]), "holds the id 4294967297,"),
        (np.ones(3, "float32"), "must hold one row of token ids"),
        (np.ones((2, 3), "int32"), "must hold one row of token ids"),
        (np.ones(0, "int32"), "the prompt has 0 tokens"),
    ],
)
def test_wrong_ids(tiny, tmp_path, array, message):
    np.save(tmp_path / "x.npy", array)
    assert message in ggml.run(tiny, "host", "--input", tmp_path / "x.npy", exits=2).stderr


def test_smollm2_answers():
    words = ["--prompt", "What is the capital of France?", "--tokens", 7, "--threads", 1]
    process = ggml.run(language_models.smollm2(), "host", *words)
    assert process.stdout == "The capital of France is Paris.\n"
    # Its template adds a system message of 21 tokens.
    assert re.search(r"prompt: 37 tokens, [\d.]+ tokens/s\n.*generation: ", process.stderr)


def error_from_rounding(model, reference):
    """NumPy's typical error if it rounds as llama.cpp does.

    Thirty blocks magnify each tie, so one draw may be three times another.
    """
    random = np.random.default_rng(0)

    def rounded(x):
        return llama_reference.to_8_bits(x * random.normal(1, 1e-4, x.shape))

    return error(
        np.stack([llama_reference.logits(model, QUESTION, rounded) for _ in range(8)]), reference
    )


@pytest.mark.full
@pytest.mark.parametrize("kind", ["F32", "Q8_0"])
def test_smollm2s_logits(abi, kind, tmp_path):
    model = language_models.smollm2(language_models.Type[kind])
    np.save(ids := tmp_path / "ids.npy", QUESTION)
    reference = llama_reference.logits(model, QUESTION)
    # With float weights, only attention's fp16 rounds.
    limit = 0.01 if kind == "F32" else 2 * error_from_rounding(model, reference)
    one_word_off = llama_reference.logits(model, [*QUESTION[:4], 436, *QUESTION[5:]])
    assert error(one_word_off, reference) > 2 * limit
    for cpu, kernels in ggml.each_cpu(abi):
        result, said = ggml.logits(model, abi, ids, *cpu)
        print(abi, cpu, error(result, reference), limit, abs(result - reference).max())
        assert f"kernels: {kernels}" in said
        assert error(result, reference) < limit and result.argmax() == reference.argmax()
