"""The real NDK that the tests may use."""

import os
import sys
from pathlib import Path

import pytest

from orchestrator import api
from orchestrator.toolchain.ndk import read_ndk

NDK_VARIABLE = "ORCHESTRATE_TEST_NDK"


def real_ndk():
    if not (folder := os.environ.get(NDK_VARIABLE)):
        pytest.skip(f"{NDK_VARIABLE} names no real NDK")
    return Path(folder)


def ndk_that_builds(recipe):
    lowest = api.load_recipe(recipe).spec.toolchain.min_ndk
    if read_ndk(real_ndk(), NDK_VARIABLE, sys.platform).numbers[0] < lowest:
        pytest.skip(f"{NDK_VARIABLE} names an NDK before r{lowest}")
    return real_ndk()
