"""A model's results against those that were expected. NumPy is slow to import, so it comes late."""

from pathlib import Path

from orchestrator.formats.npy import read_array


def compare(result: Path, expected: Path, rtol: float, atol: float) -> tuple[bool, str]:
    """Whether they agree, and a sentence that says how closely. Whole numbers must be equal."""
    import numpy as np

    got, wanted = read_array(result), read_array(expected)
    if got.shape != wanted.shape:
        return False, f"its shape is {got.shape}, and that of {expected} is {wanted.shape}"
    if got.dtype.kind == "f":
        close = np.isclose(got.astype(float), wanted.astype(float), rtol, atol, equal_nan=True)
    else:
        close = np.asarray(got == wanted)
    with np.errstate(invalid="ignore"):
        gaps = np.abs(got.astype(float) - wanted.astype(float))
    if close.all():
        return True, f"it matches {expected}, within {gaps[np.isfinite(gaps)].max(initial=0):.2g}"
    worst = tuple(map(int, np.unravel_index(np.where(close, -1, gaps).argmax(), got.shape)))
    return False, (
        f"{(~close).sum():,} of {close.size:,} elements differ from {expected}; "
        f"at {worst} it has {got[worst]!s}, not {wanted[worst]!s}"
    )
