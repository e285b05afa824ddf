"""cut.py TREE BUILD_FOLDER TYPE...: cuts the build's copy of whisper.cpp."""

import sys
from pathlib import Path

from source_edits import edit, start_with
from tensor_types import FLAG, cut_types
from threads import limit_threads

_REFUSE_WEIGHTS = (
    "if (wctx.wtype != GGML_TYPE_COUNT && ggml_blck_size(wctx.wtype) == 0) {"
    r' WHISPER_LOG_ERROR("the weights have the type %s\\n", ggml_type_name(wctx.wtype));'
    " return false; }"
)
_REFUSE_BENCHMARK = f'return "this benchmark needs a build with {FLAG}=all";'


def main(tree: str, build_folder: str, *types: str) -> None:
    limit_threads(Path(tree, "ggml"))
    if cut_types(Path(tree, "ggml"), types, Path(build_folder)):
        source = Path(tree, "src/whisper.cpp")
        edit(
            FLAG, source, r"wctx\.wtype = ggml_ftype_to_ggml_type\(.*;", rf"\g<0> {_REFUSE_WEIGHTS}"
        )
        start_with(FLAG, source, "whisper_bench_ggml_mul_mat_str", _REFUSE_BENCHMARK)


if __name__ == "__main__":
    main(*sys.argv[1:])
