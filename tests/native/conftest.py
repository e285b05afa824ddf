"""Tests that need a runtime built. `--abi` chooses what they run for; by default, host."""

import pytest

from orchestrator.android.abi import HOST, parse_abis


def pytest_generate_tests(metafunc):
    abis = parse_abis(metafunc.config.getoption("--abi") or [HOST])
    if "abi" in metafunc.fixturenames:
        metafunc.parametrize("abi", abis, scope="session")
    if "android_abi" in metafunc.fixturenames:
        android = [abi for abi in abis if abi != HOST]
        reason = pytest.mark.skip(reason="--abi names no Android ABI")
        values = android or [pytest.param(None, marks=reason)]
        metafunc.parametrize("android_abi", values, scope="session")
