"""Cuts the build's copy of llama.cpp."""

import argparse
from pathlib import Path

from architectures import cut_architectures
from source_edits import guard, start_with
from tensor_types import FLAG, cut_types
from threads import limit_threads

_REFUSE_CACHE_TYPES = (
    "for (ggml_type type : {params.type_k, params.type_v}) if (ggml_blck_size(type) == 0) {"
    ' LLAMA_LOG_ERROR("the cache cannot have the type %s\\\\n", ggml_type_name(type));'
    " return nullptr; }"
)
_REFUSE_QUANTISING = f'LLAMA_LOG_ERROR("quantising needs a build with {FLAG}=all\\\\n"); return 1;'
_REFUSE_POSITIONS = (
    "if (model.pos_embd) for (uint32_t i = 0; i < ubatch.n_tokens; ++i)"
    " if (ubatch.pos[i] >= model.pos_embd->ne[1]) {"
    ' LLAMA_LOG_ERROR("the model has only %d positions\\\\n", int(model.pos_embd->ne[1]));'
    " ret = GGML_STATUS_FAILED; return nullptr; }"
)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("tree", type=Path)
    parser.add_argument("build_folder", type=Path)
    parser.add_argument("--architectures", nargs="*")
    parser.add_argument("--types", nargs="*")
    asked = parser.parse_args()
    source = asked.tree / "src"
    limit_threads(asked.tree / "ggml")
    harm = "GPT-2 and its like may abort past their last position"
    guard(source / "llama-context.cpp", "process_ubatch", "ret", _REFUSE_POSITIONS, harm)
    cut_architectures(source, asked.architectures, asked.build_folder)
    if cut_types(asked.tree / "ggml", asked.types, asked.build_folder):
        # The two ways in which an app, and not a file, names a type.
        start_with(FLAG, source / "llama-context.cpp", "llama_init_from_model", _REFUSE_CACHE_TYPES)
        start_with(FLAG, source / "llama-quant.cpp", "llama_model_quantize", _REFUSE_QUANTISING)


if __name__ == "__main__":
    main()
