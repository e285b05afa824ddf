"""Cache keys: digests of the pins and of those files of ours that shape an entry."""

import hashlib
from functools import cache
from pathlib import Path

from orchestrator.android.platform import TABLES_DIR
from orchestrator.cache import digest
from orchestrator.resources import TOOLCHAINS_DIR

_CODE_DIR = Path(__file__).parent


def _contents(folder: Path, *patterns: str) -> dict[str, str]:
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for pattern in patterns
        for path in folder.glob(pattern)
    }


@cache
def runtime_key() -> str:
    """Only what the C++ runtime is built from, because it is slow to build."""
    headers = ("include/*.h", "include/bits/**/*.h", "include/sys/*.h", "include/android/api-*.h")
    data = _contents(TOOLCHAINS_DIR, "pins.toml", "patches/*.patch", "runtime/[!.]*", *headers)
    data.pop("include/jni.h", None)
    return digest(data, _contents(_CODE_DIR, "compiler.py", "runtime.py", "target.py"))


@cache
def ndk_key() -> str:
    return digest(
        runtime_key(),
        _contents(TOOLCHAINS_DIR, "*.txt", "cmake/*.cmake", "include/**/*.h", "startup/*.c"),
        _contents(_CODE_DIR, "ndk.py", "stubs.py"),
        _contents(TABLES_DIR, "libraries.tsv", "symbols.tsv", "versioned-since.tsv"),
    )
