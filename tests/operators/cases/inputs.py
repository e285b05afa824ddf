"""Shapes, types and constants that the cases share."""

import numpy as np

from tests.operators.case import FINITE, MODERATE, Given

ROWS, CUBE, IMAGE = "A, B", "A, B, C", "A, 4, B, C"
IMAGES = {"sizes": (2, 13, 10), "kinds": MODERATE}
# For where ONNX Runtime finds a NaN in some places of a row and not in others.
NUMBERS = (*FINITE, "lowest")
FLOATS = ("float32", "float16", "float64")


def noise(*shape):
    return (np.random.default_rng(sum(shape)).normal(size=shape) / 2).tolist()


def f32(*numbers):
    return np.array(numbers, "float32")


def positive(shape):
    return Given(shape, None, 0.5, 2)


def indices(shape, size):
    return Given(shape, "int64", f"-{size}", size)
