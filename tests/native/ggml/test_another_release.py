"""The manual's recipe for a checkout of llama.cpp."""

import re
import shutil

import pytest

from tests.support.cli import ROOT, orchestrate
from tests.support.pinned import patched_sources

RECIPE = re.search(r"```toml\n(.*?)```", (ROOT / "docs/llama-whisper.md").read_text(), re.S)[1]


@pytest.fixture
def app(tmp_path):
    pinned = patched_sources("llama-cpp") / "vendor/llama.cpp"
    checkout = shutil.copytree(pinned, tmp_path / "llama.cpp")
    # Compiled in one group, these would clash.
    for name in ("llama-io.cpp", "llama-impl.cpp"):
        (file := checkout / "src" / name).chmod(0o644)
        file.write_bytes(file.read_bytes() + b"\nstatic int newer() { return 1; }\n")
    (tmp_path / "app").mkdir()
    return tmp_path / "app"


@pytest.mark.full
def test_it_is_cut(app, tiny):
    (app / "orchestrate.toml").write_text(RECIPE)
    said = orchestrate("build", "--abi", "host", "--model", tiny, cwd=app).stdout
    assert "ARCHITECTURES kept 1: llama\n" in said


def test_an_inherited_include_that_selects_nothing_is_named(app):
    (app / "orchestrate.toml").write_text(re.sub("include = .*", "", RECIPE))
    said = orchestrate("build", "--abi", "host", cwd=app, exits=3).stderr
    assert "`include`, which a recipe inherits" in " ".join(said.split())
