"""openai/whisper-tiny as a whisper.cpp file, and the samples in whisper.cpp's own sources."""

import re
import struct

import gguf
import numpy as np

from orchestrator.sources.pinned import unpack
from tests.support import pretrained
from tests.support.generated.whisper_files import FTYPES
from tests.support.pinned import pinned_archive

SPEECH = "samples/jfk.wav"
VOICE_DETECTOR = "models/for-tests-silero-v6.2.0-ggml.bin"
WORDS = "ask not what your country can do for you ask what you can do for your country"
# It has whisper-tiny's sizes, filters and vocabulary, and no tensors.
_HEADER = "models/for-tests-ggml-tiny.bin"
_FRAMES_AT, _FTYPE_AT = 8, 44
_POSITIONS = "model.encoder.embed_positions.weight"
_NAMES = {
    r"^model\.": "",
    "layers": "blocks",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
}


def sample(name):
    files = [f"whisper.cpp/{each}" for each in (SPEECH, VOICE_DETECTOR, _HEADER)]
    folder = unpack("whisper-samples", pinned_archive("whisper-cpp"), include=files)
    return folder / "whisper.cpp" / name


def _tensor(name, values, kind):
    for old, new in _NAMES.items():
        name = re.sub(old, new, name)
    if "conv" in name:
        values, kind = (values[:, None], "F32") if name.endswith("bias") else (values, "F16")
    elif values.ndim == 1 or "positional" in name:
        kind = "F32"
    number = gguf.GGMLQuantizationType[kind]
    sizes = (values.ndim, len(name), number, *reversed(values.shape))
    data = gguf.quantize(values.astype(np.float32), number).tobytes()
    return struct.pack(f"<{len(sizes)}i", *sizes) + name.encode() + data


def whisper_tiny(kind="Q8_0", frames=1500):
    """It hears 50 frames a second, and works through all of them whatever the sound."""

    def convert(path):
        header = bytearray(sample(_HEADER).read_bytes())
        struct.pack_into("<i", header, _FTYPE_AT, 2000 + FTYPES[kind])
        struct.pack_into("<i", header, _FRAMES_AT, frames)
        weights = dict(pretrained.weights("openai/whisper-tiny"))
        weights[_POSITIONS] = weights[_POSITIONS][:frames]
        path.write_bytes(header + b"".join(_tensor(*pair, kind) for pair in weights.items()))

    return pretrained.converted(f"ggml-tiny-{kind.lower()}-{frames}.bin", __file__, convert)


def plain_words(text):
    """Without case and punctuation, as WORDS is."""
    return " ".join(re.findall("[a-z]+", text.lower()))
