"""The same cut, through a real NDK."""

import pytest

from tests.native.ncnn import oracle
from tests.native.ncnn.running import each, run
from tests.support.ndk import real_ndk


@pytest.mark.full
def test_it_runs_on_threads(android_abi, tiny):
    expect = each("--expect", oracle.expected_files(tiny))
    with_ndk = ["--ndk", real_ndk(), "-DUSE_JAVA=ON"]
    assert "2 threads" in run(tiny, android_abi, *with_ndk, "--threads", 2, *expect)
