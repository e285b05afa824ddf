"""Keeps ggml's threads to the cores that the calling thread may use."""

from pathlib import Path

from source_edits import guard

# A pool of the app's own has cores of its own.
_FEWER_THREADS = (
    "extern int threads_for_allowed_cores(int); if (!threadpool) n_threads ="
    " threads_for_allowed_cores(n_threads > 0 ? n_threads : GGML_DEFAULT_N_THREADS);"
)


def limit_threads(ggml: Path) -> None:
    harm = "it may start more threads than the app has cores"
    guard(ggml / "src/ggml-cpu/ggml-cpu.c", "ggml_graph_plan", "threadpool", _FEWER_THREADS, harm)
