"""Small models with each of llama.cpp's ways to remember a conversation."""

import gguf
import numpy as np

from tests.support.generated.gguf_files import finish
from tests.support.generated.small_gguf import SPACE, add_vocabulary

WIDTH, WINDOW = 32, 24
_ATTENTION = {f"attn_{name}.weight": (WIDTH, WIDTH) for name in ("q", "k", "v", "output")}
_FORWARD = {f"ffn_{name}.weight": (WIDTH, WIDTH) for name in ("gate", "up", "down")}
_CONVOLUTION = {
    "shortconv.conv.weight": (WIDTH, 3),
    "shortconv.in_proj.weight": (3 * WIDTH, WIDTH),
    "shortconv.out_proj.weight": (WIDTH, WIDTH),
}
_STATE_SPACE = {
    "ssm_in.weight": (4 * WIDTH, WIDTH),
    "ssm_conv1d.weight": (2 * WIDTH, 4),
    "ssm_conv1d.bias": (2 * WIDTH,),
    "ssm_x.weight": (48, 2 * WIDTH),
    "ssm_dt.weight": (2 * WIDTH, 16),
    "ssm_dt.bias": (2 * WIDTH,),
    "ssm_a": (2 * WIDTH, 16),
    "ssm_d": (2 * WIDTH,),
    "ssm_out.weight": (WIDTH, 2 * WIDTH),
}


def _norms(names):
    return {f"{name}_norm.weight": (WIDTH,) for name in names.split()}


_PLAIN = _ATTENTION | _FORWARD | _norms("attn ffn")
_NORMED = _PLAIN | _norms("attn_q attn_k")
_HYBRID = [_CONVOLUTION | _FORWARD | _norms("attn ffn"), _NORMED]
# The architecture, whether it has a window, and its two layers.
KINDS = {
    "attention": ("llama", False, [_PLAIN] * 2),
    # Not Gemma: its GELU is a table of half floats, whose steps would hide small errors.
    "sliding window": ("cohere2", True, [_ATTENTION | _FORWARD | _norms("attn")] * 2),
    "recurrent": ("mamba", False, [_STATE_SPACE | _norms("attn")] * 2),
    "hybrid": ("lfm2", False, _HYBRID),
    "hybrid with a window": ("lfm2", True, _HYBRID),
}


def write(path, kind):
    architecture, has_window, layers = KINDS[kind]
    random, writer = np.random.default_rng(0), gguf.GGUFWriter(path, architecture)
    writer.add_context_length(2048)
    writer.add_embedding_length(WIDTH)
    writer.add_block_count(len(layers))
    writer.add_feed_forward_length(0 if kind == "recurrent" else WIDTH)
    writer.add_head_count(0 if kind == "recurrent" else 1)
    writer.add_head_count_kv([int("attn_k.weight" in layer) for layer in layers])
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_layer_norm_eps(1e-5)
    writer.add_logit_scale(1.0)
    writer.add_shortconv_l_cache(3)
    writer.add_ssm_conv_kernel(4)
    writer.add_ssm_inner_size(2 * WIDTH)
    writer.add_ssm_state_size(16)
    writer.add_ssm_time_step_rank(16)
    if has_window:
        writer.add_sliding_window(WINDOW)
    add_vocabulary(writer, "gpt2", adds_bos=False)

    shapes = {"token_embd.weight": (SPACE + 1, WIDTH)}
    shapes |= _norms("token_embd" if architecture == "lfm2" else "output")
    shapes |= {f"blk.{n}.{name}": s for n, layer in enumerate(layers) for name, s in layer.items()}
    for name, shape in shapes.items():
        values = random.normal(name.endswith("norm.weight"), 0.2, shape).astype(np.float32)
        writer.add_tensor(name, -abs(values) if name.endswith("ssm_a") else values)
    finish(writer)
    return path
