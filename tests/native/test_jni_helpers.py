"""The rules for text and errors that every Java API shares, in a real JVM."""

import shutil
import subprocess
from pathlib import Path

import pytest

from orchestrator.system.resources import RUNTIME_SRC_DIR

PROGRAMS = Path(__file__).with_name("java")


@pytest.mark.linux
@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_each_error_becomes_its_exception_and_keeps_its_text(tmp_path):
    headers = Path(shutil.which("javac")).resolve().parents[1] / "include"
    folders = [f"-I{f}" for f in (headers, headers / "linux", RUNTIME_SRC_DIR / "common/jni")]
    command = ["c++", "-std=c++20", "-shared", "-fPIC", *folders, PROGRAMS / "helpers.cc"]
    subprocess.run([*command, "-o", library := tmp_path / "libhelpers.so"], check=True)
    command = ["java", "-Xcheck:jni", PROGRAMS / "Helpers.java", library]
    text = "mod\xe8le \N{HEDGEHOG}"
    assert subprocess.check_output(command, encoding="utf-8").splitlines() == [
        text,
        f"java.io.IOException: {text}",
        "java.io.IOException: a file's byte: \N{REPLACEMENT CHARACTER}",
        f"java.lang.IllegalArgumentException: {text}",
        "java.lang.OutOfMemoryError: native code ran out of memory",
        "java.io.IOException: native code threw an exception of an unknown type",
        "java.lang.NoClassDefFoundError: Absent",
    ]
