"""The real NDK that the tests may use."""

import os
from pathlib import Path

import pytest

NDK_VARIABLE = "ORCHESTRATE_TEST_NDK"


def real_ndk():
    if not (folder := os.environ.get(NDK_VARIABLE)):
        pytest.skip(f"{NDK_VARIABLE} names no real NDK")
    return Path(folder)
