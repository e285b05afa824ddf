import shutil
from pathlib import Path

import pytest

from tests.support.shipping import ci_job, merge


@pytest.fixture(scope="session")
def sample():
    return Path(__file__).with_name("sample")


@pytest.fixture(scope="session")
def jobs(sample, tmp_path_factory):
    """The dist/ of two CI jobs, each with a checkout and a cache of its own."""
    return [
        ci_job(shutil.copytree(sample, tmp_path_factory.mktemp("job") / "checkout"), abi)
        for abi in ("arm64-v8a", "armeabi-v7a")
    ]


@pytest.fixture
def dist(jobs, tmp_path):
    return merge(jobs, tmp_path / "merged [dist]")
