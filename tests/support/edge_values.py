"""Seeded arrays of the values at which operators go wrong."""

import numpy as np

KINDS = ("plain", "tied", "lowest", "special", "extreme")
SPECIAL = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -1]
# Halves, and where exp, cosh and the whole types overflow.
EXTREME = [0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 0.3, 3, 1e-4, -1e-4, 1e-20, 11, 20, -20, 88, 89, -89]
EXTREME += [
    -104,
    127.5,
    256,
    -129,
    300,
    709,
    710,
    65504,
    2**24 + 2,
    2**31,
    -(2**31),
    1e19,
    3e38,
    -3e38,
]


def _pool(dtype, kind):
    if dtype.kind == "f":
        return np.array(SPECIAL + EXTREME * (kind == "extreme"))
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    numbers = [0, 1, 2] + [-1] * (low < 0)
    return np.array(
        numbers + [low, low + 1, high - 1, high, 7, 31, 32, 64] * (kind == "extreme"), dtype
    )


def values(random, shape, dtype, kind):
    """`special` and `extreme` are those of their lists, among plain ones."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(random.random(shape) < (0 if kind == "lowest" else 0.5))
    if kind == "lowest":
        return np.full(shape, -np.inf if dtype.kind == "f" else np.iinfo(dtype).min, dtype)
    if kind == "tied":
        return np.asarray(random.integers(0, 2, shape), dtype)
    if dtype.kind == "f":
        plain = random.normal(size=shape) * 2
    else:
        plain = random.integers(1, 9, shape) * random.choice(
            [1, 1 if dtype.kind == "u" else -1], shape
        )
    with np.errstate(all="ignore"):
        plain = np.asarray(plain).astype(dtype)
        if kind == "plain":
            return plain
        is_edge = random.random(shape) < (0.9 if kind == "extreme" else 0.15)
        return np.where(
            is_edge, np.asarray(random.choice(_pool(dtype, kind), shape)).astype(dtype), plain
        )
