"""Models that embed, and models whose positions end."""

import numpy as np
import pytest

from tests.support import ggml, llama_reference
from tests.support.android import run_on
from tests.support.generated import small_gguf
from tests.support.runtime import built, compile_c

POOLS = {"LAST": lambda rows: rows[-1], "MEAN": lambda rows: rows.mean(0), "CLS": lambda r: r[0]}


@pytest.mark.parametrize("pooling", POOLS)
def test_a_decoder_that_pools_gives_its_embedding(abi, pooling, tmp_path):
    """The prompt is longer than llama.cpp's batch, and the template is not for it."""
    model = small_gguf.write(tmp_path / "m.gguf", pooling=pooling, template="{{ unused() }}")
    text = "x" * 520 + "y" * 80
    said = ggml.run(model, abi, "--prompt", text, "--output", tmp_path / "y.npy")
    ids = [len(small_gguf.MARKERS) + byte for byte in text.encode()]
    expected = POOLS[pooling](llama_reference.states(model, ids))
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), expected, atol=0.05)
    assert "generation" not in said.stdout + said.stderr


def numbers(model, abi, count, tmp_path, **options):
    np.save(tmp_path / "ids.npy", np.arange(count))
    return ggml.run(model, abi, "--input", tmp_path / "ids.npy", "--tokens", 20, **options)


def test_rotated_positions_have_no_last_one(tmp_path):
    model = small_gguf.write(tmp_path / "m.gguf", positions=16)
    assert len(numbers(model, "host", 4, tmp_path).stdout.split()) == 20


@pytest.mark.full
def test_a_table_of_positions_ends_the_answer(abi, tmp_path):
    model = small_gguf.write(tmp_path / "m.gguf", "gpt2", positions=16)
    said = numbers(model, abi, 4, tmp_path)
    assert len(said.stdout.split()) == 13 and "the model's last position" in said.stderr
    assert len(numbers(model, abi, 16, tmp_path).stdout.split()) == 1
    said = numbers(model, abi, 17, tmp_path, exits=2)
    assert "the prompt has 17 tokens, and must have 1 to 16" in said.stderr


DECODES_PAST_THE_END = """
#include "llama.h"
int main(int count, char** words) {
  struct llama_model* model = llama_model_load_from_file(words[1], llama_model_default_params());
  struct llama_context* context = llama_init_from_model(model, llama_context_default_params());
  llama_token tokens[15] = {0};
  if (llama_decode(context, llama_batch_get_one(tokens, 15)) != 0) return 1;
  if (llama_decode(context, llama_batch_get_one(tokens, 2)) >= 0) return 2;
  return llama_decode(context, llama_batch_get_one(tokens, 1));
}
"""


@pytest.mark.full
def test_an_app_that_decodes_past_the_table_gets_an_error(abi, tmp_path):
    model = small_gguf.write(tmp_path / "m.gguf", "gpt2", positions=16)
    result = built(abi, "llama-cpp", **{**ggml.FOR_TINY, "ARCHITECTURES": "gpt2"})
    (source := tmp_path / "main.c").write_text(DECODES_PAST_THE_END)
    linked = [f"-I{result.root / 'include'}", f"-L{result.library_dir}", "-lllama"]
    program = compile_c(result, source, tmp_path / "main", *linked)
    process = run_on(abi, program, model, library_dirs=[result.library_dir])
    assert process.returncode == 0 and "the model has only 16 positions" in process.stderr
