import shutil
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption(
        "--abi", action="append", help="the ABIs that tests/native builds for; default: host"
    )


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ORCHESTRATE_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def greeter(tmp_path):
    """A copy of a small C project with a recipe, for the test to change."""
    return Path(shutil.copytree(Path(__file__).parent / "packages/greeter", tmp_path / "greeter"))
