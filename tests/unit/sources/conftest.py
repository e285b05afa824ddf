import os

import pytest

from orchestrator.sources import debian, transfer
from tests.support.indexes import publish
from tests.support.servers import file_server


@pytest.fixture
def index(monkeypatch, tmp_path, empty_cache):
    """The only index that these tests can reach."""
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(debian, "APT_FOLDER", tmp_path / "apt")
    monkeypatch.delenv("ORCHESTRATE_DEBIAN_MIRROR", raising=False)
    with file_server() as server:
        server.waits = []
        monkeypatch.setattr(transfer, "sleep", server.waits.append)
        monkeypatch.setenv("ORCHESTRATE_DEBIAN_SNAPSHOTS", f"{server.url}/snapshots")
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"mine={publish(server)}")
        yield server


@pytest.fixture
def unconfigured_pip(monkeypatch):
    """Starting pip to learn that it has no settings would take most of a test's time."""
    monkeypatch.setattr("orchestrator.sources.index._pip_settings", dict)
