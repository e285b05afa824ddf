"""Most runs have no NDK, so this looks for the parts of C++20's library that r23 lacks."""

import re

from orchestrator.system.resources import RUNTIME_SRC_DIR

LACKING = re.compile(r"std::(ranges|views|bit_cast|format|jthread|numbers|source_location)\b")


def test_our_cxx_needs_no_newer_library():
    files = [*RUNTIME_SRC_DIR.rglob("*.cc"), *RUNTIME_SRC_DIR.rglob("*.h")]
    found = [(file.name, name) for file in files for name in LACKING.findall(file.read_text())]
    assert files and found == []
