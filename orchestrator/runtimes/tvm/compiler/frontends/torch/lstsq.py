"""The shapes of torch.linalg.lstsq's results, without which PyTorch cannot trace it."""

from functools import cache
from typing import Any


@cache
def allow_lstsq_export() -> None:
    """Call it before `torch.export.export` on a module that uses `torch.linalg.lstsq`.

    Only the `solution` of its results can be compiled.
    """
    import torch

    def shapes(a: Any, b: Any, rcond: Any = None, *, driver: Any = None) -> tuple[Any, ...]:
        is_vector = b.ndim < a.ndim
        batch = torch.broadcast_shapes(a.shape[:-2], b.shape[: a.ndim - 2])
        solution = a.new_empty(*batch, a.shape[-1], *(() if is_vector else b.shape[-1:]))
        rank = a.new_empty(a.shape[:-2], dtype=torch.int64)
        return solution, a.new_empty(0), rank, a.new_empty(0)

    torch.library.register_fake("aten::linalg_lstsq", shapes, allow_override=True)
