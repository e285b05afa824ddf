"""Language models with random weights, and SmolLM2 as published, as GGUF files."""

import json

import gguf
import numpy as np

from tests.support import pretrained
from tests.support.generated.gguf_files import finish

Type = gguf.GGMLQuantizationType
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
WIDTH, HEADS, VOCABULARY = 256, 4, 264
CHAT_TEMPLATE = "{% for m in messages %}<|im_start|>{{ m.content }}{% endfor %}"

_ATTENTION = {f"attn_{name}.weight": (WIDTH, WIDTH) for name in ("q", "k", "v", "output")}
_FORWARD = {f"ffn_{name}.weight": (WIDTH, WIDTH) for name in ("gate", "up", "down")}
_NORMS = {"attn_norm.weight": (WIDTH,), "ffn_norm.weight": (WIDTH,)}
_HEAD_NORMS = {f"attn_{name}_norm.weight": (WIDTH // HEADS,) for name in "qk"}
_GPT2 = {"attn_qkv": 3 * WIDTH, "attn_output": WIDTH, "ffn_up": WIDTH, "ffn_down": WIDTH}
_LAYERS = {
    "llama": _ATTENTION | _FORWARD | _NORMS,
    "qwen3": _ATTENTION | _FORWARD | _NORMS | _HEAD_NORMS,
    # It runs llama's code, from another file.
    "mistral3": _ATTENTION | _FORWARD | _NORMS,
    "gpt2": {
        **_NORMS,
        **{f"{name}.weight": (rows, WIDTH) for name, rows in _GPT2.items()},
        **{f"{name}.bias": (rows,) for name, rows in _GPT2.items()},
        **{f"{name}_norm.bias": (WIDTH,) for name in ("attn", "ffn")},
    },
    # Recurrent, and built on a shared base class.
    "mamba": {
        "attn_norm.weight": (WIDTH,),
        "ssm_in.weight": (4 * WIDTH, WIDTH),
        "ssm_conv1d.weight": (2 * WIDTH, 4),
        "ssm_conv1d.bias": (2 * WIDTH,),
        "ssm_x.weight": (48, 2 * WIDTH),
        "ssm_dt.weight": (2 * WIDTH, 16),
        "ssm_dt.bias": (2 * WIDTH,),
        "ssm_a": (2 * WIDTH, 16),
        "ssm_d": (2 * WIDTH,),
        "ssm_out.weight": (WIDTH, 2 * WIDTH),
    },
}
_MORE = {"gpt2": {"position_embd.weight": (512, WIDTH), "output_norm.bias": (WIDTH,)}}
ARCHITECTURES = tuple(_LAYERS)


def byte_characters():
    """How GPT-2's vocabulary spells each byte."""
    plain = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in plain]
    return [chr(byte if byte in plain else 256 + others.index(byte)) for byte in range(256)]


def _add_vocabulary(writer, tokens, merges, special, end, pre):
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre)
    writer.add_token_list(tokens)
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(tokens.index("<|im_start|>"))
    writer.add_eos_token_id(tokens.index(end))
    writer.add_add_bos_token(False)


def _add(writer, name, values, kind):
    writer.add_tensor(name, gguf.quantize(values.astype(np.float32), kind), raw_dtype=kind)


def _random_blocks(random, shape, kind):
    """The gguf package quantises to few types, but any bytes that give small numbers will do."""
    block, size = gguf.GGML_QUANT_SIZES[kind]
    count, found = shape[0] * shape[1] // block, []
    with np.errstate(all="ignore"):
        while sum(map(len, found)) < count:
            blocks = random.integers(0, 256, (4096, size), np.uint8)
            largest = np.abs(gguf.dequantize(blocks, kind)).max(axis=1)
            found.append(blocks[(largest > 0.01) & (largest < 0.3)])
    return np.concatenate(found)[:count].reshape(shape[0], -1)


def write(path, architecture="llama", kinds=("Q8_0",), chat=False, **options):
    """Two layers, whose matrices take `kinds` in turn. Each token but the last eight is a byte."""
    random, writer = np.random.default_rng(0), gguf.GGUFWriter(path, architecture, **options)
    writer.add_context_length(512)
    writer.add_embedding_length(WIDTH)
    writer.add_block_count(2)
    writer.add_feed_forward_length(0 if architecture == "mamba" else WIDTH)
    writer.add_head_count(0 if architecture == "mamba" else HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_layer_norm_eps(1e-5)
    writer.add_ssm_conv_kernel(4)
    writer.add_ssm_inner_size(2 * WIDTH)
    writer.add_ssm_state_size(16)
    writer.add_ssm_time_step_rank(16)
    special = ["<|im_start|>", "<|im_end|>"]
    tokens = [*byte_characters(), *(f"a{letter}" for letter in "bcdefg"), *special]
    _add_vocabulary(writer, tokens, ["a b"], special, "<|im_end|>", "gpt-2")
    if chat:
        writer.add_chat_template(CHAT_TEMPLATE)

    shapes = {f"{name}.weight": (VOCABULARY, WIDTH) for name in ("token_embd", "output")}
    shapes |= {"output_norm.weight": (WIDTH,), **_MORE.get(architecture, {})}
    shapes |= {f"blk.{n}.{name}": s for n in (0, 1) for name, s in _LAYERS[architecture].items()}
    turn = 0
    for name, shape in shapes.items():
        values = random.normal(1 if name.endswith("norm.weight") else 0, 0.06, shape)
        if len(shape) == 1 or shape[1] % WIDTH or not name.startswith("blk."):
            _add(writer, name, -abs(values) if name.endswith("ssm_a") else values, Type.F32)
            continue
        kind, turn = Type[kinds[turn % len(kinds)]], turn + 1
        try:
            _add(writer, name, values, kind)
        except NotImplementedError:
            writer.add_tensor(name, _random_blocks(random, shape, kind), raw_dtype=kind)
    finish(writer)
    return path if path.exists() else min(path.parent.glob(f"{path.stem}-*"))


def smollm2(kind=Type.Q8_0):
    name = f"smollm2-{kind.name}.gguf"
    return pretrained.converted(name, __file__, lambda path: _convert(path, kind))


def _convert(path, matrix_kind):
    config, tokenizer, settings = (
        json.loads(pretrained.download(SMOLLM2, f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer, layers = gguf.GGUFWriter(path, "llama"), config["num_hidden_layers"]
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(layers)
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    numbers = tokenizer["model"]["vocab"]
    merges = [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(numbers, key=numbers.get)
    _add_vocabulary(writer, tokens, merges, special, settings["eos_token"], "smollm")
    writer.add_chat_template(settings["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, values in pretrained.weights(SMOLLM2).items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbours, where the original pairs a head's two halves.
            values = (
                values.reshape(-1, 2, half, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            )
        kind = matrix_kind if values.ndim == 2 else Type.F32
        _add(writer, names.get_name(name, [".weight"]), values, kind)
    finish(writer)
