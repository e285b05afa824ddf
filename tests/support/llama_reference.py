"""The llama architecture in NumPy, as a judge of logits."""

import gguf
import numpy as np


def _softmax(x):
    exponentials = np.exp(x - x.max(-1, keepdims=True))
    return exponentials / exponentials.sum(-1, keepdims=True)


def to_8_bits(x):
    """As llama.cpp rounds what it multiplies by Q8_0 weights."""
    kind = gguf.GGMLQuantizationType.Q8_0
    return gguf.dequantize(gguf.quantize(x, kind), kind)


def logits(path, tokens, rounded=np.asarray):
    """For the token after these."""
    tensors = {tensor.name: tensor for tensor in gguf.GGUFReader(path).tensors}
    output = tensors.get("output.weight", tensors["token_embd.weight"])
    last = rounded(states(path, tokens, rounded)[-1])
    return (last @ gguf.dequantize(output.data, output.tensor_type).T).astype(np.float32)


def states(path, tokens, rounded=np.asarray):
    """One row for each token, before pooling or the output's weights."""
    reader = gguf.GGUFReader(path)
    weights = {t.name.removesuffix(".weight"): t for t in reader.tensors}

    def setting(name, default=None):
        field = reader.get_field(f"llama.{name}")
        return field.contents() if field else default

    def weight(name):
        return gguf.dequantize(weights[name].data, weights[name].tensor_type)

    def times(x, name):
        return rounded(x) @ weight(name).T

    def norm(x, name):
        epsilon = setting("attention.layer_norm_rms_epsilon")
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon) * weight(name)

    heads, count = setting("attention.head_count"), len(tokens)
    size = setting("embedding_length") // heads
    speeds = setting("rope.freq_base", 1e4) ** (-np.arange(0, size, 2) / size)
    turns = np.exp(1j * np.outer(np.arange(count), speeds)).astype(np.complex64)

    def split(x, name):
        each = times(x, name).reshape(count, -1, size).swapaxes(0, 1)
        return np.ascontiguousarray(each.repeat(heads // len(each), 0), np.float32)

    x = weight("token_embd")[tokens]
    for block in (f"blk.{number}." for number in range(setting("block_count"))):
        q, k, v = (split(norm(x, block + "attn_norm"), block + f"attn_{n}") for n in "qkv")
        q, k = ((each.view(np.complex64) * turns).view(np.float32) for each in (q, k))
        scores = q @ k.swapaxes(1, 2) / size**0.5 + np.triu(np.full((count, count), -np.inf), 1)
        mixed = (_softmax(scores) @ v).swapaxes(0, 1).reshape(count, -1)
        x = x + times(mixed, block + "attn_output")
        gate, up = (times(norm(x, block + "ffn_norm"), block + n) for n in ("ffn_gate", "ffn_up"))
        x = x + times(gate / (1 + np.exp(-gate)) * up, block + "ffn_down")
    return norm(x, "output_norm").astype(np.float32)


def error(result, reference):
    """As a share of the logits' spread. Rounding activations to 8 bits causes it."""
    return np.sqrt(np.mean((result - reference) ** 2)) / reference.std()
