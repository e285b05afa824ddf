"""ncnn's pinned sources, as published, and the scripts that read them."""

from orchestrator.sources.pinned import unpack
from orchestrator.system.resources import RUNTIME_SRC_DIR
from tests.support.pinned import pinned_archive

SCRIPTS = RUNTIME_SRC_DIR / "ncnn/scripts"


def pinned_sources():
    return unpack("ncnn", pinned_archive("ncnn"))
