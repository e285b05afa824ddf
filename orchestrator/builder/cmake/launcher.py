"""Stands between Ninja and ccache or sccache: launcher.py LAUNCHER COMPILER ARGUMENT...

Left alone, each may return an object that the compiler would not make: ccache misses a new header
earlier on the include path, and sccache misses moved lines and .incbin files. And sccache finds
nothing from another folder. This runs for every object, so it imports nothing of ours.
"""

import hashlib
import os
import re
import subprocess
import sys

_OUTPUT_OPTIONS = ("-o", "-MT", "-MF", "-MQ")
_MAP_OF_PARENT = "-ffile-prefix-map=../="
_UNLISTED_READ = re.compile(rb'\.incbin|\.include[ \t]*\\?"')


def _inputs(command: list[str]) -> tuple[list[str], bool]:
    """Empty if the compiler cannot tell. And whether the object will hold their checksums."""
    pairs = zip(["", *command], command, strict=False)
    words = [
        w
        for before, w in pairs
        if before not in _OUTPUT_OPTIONS and w not in (*_OUTPUT_OPTIONS, "-MD", "-MMD", "-c")
    ]
    listed = subprocess.run([*words, "-v", "-M", "-MT", "inputs"], capture_output=True, check=False)
    rule = os.fsdecode(listed.stdout).replace("\\\n", " ").replace("\\\r\n", " ")
    names = re.findall(r"(?:\\ |\S)+", rule)[1:] if listed.returncode == 0 else []
    has_checksums = b"-dwarf-version=5" in listed.stderr and b"-debug-info-kind" in listed.stderr
    return [re.sub(r"\\([ #])", r"\1", name) for name in names], has_checksums


def _digest(inputs: list[str], cache: str | None) -> str | None:
    """None if the compiler reads more than these.

    Generated files, such as a unity build's, include others by their full paths. Where `cache` is
    in those does not count; where a path reaches the code, the launcher sees it.
    """
    digest = hashlib.sha256()
    include = b'#include "' + os.fsencode(cache.replace(os.sep, "/")) if cache else None
    for name in inputs:
        with open(name, "rb") as stream:  # noqa: PTH123 (pathlib is slow to import)
            text = stream.read()
        if b".inc" in text and _UNLISTED_READ.search(text):
            return None
        portable = text.replace(include, b'#include "\0') if include else text
        digest.update(hashlib.sha256(portable).digest())
    return digest.hexdigest() if inputs else None


def _portable(word: str, cache: str) -> list[str]:
    """sccache hashes no option of the preprocessor's, so those that name the cache become such."""
    option, _, value = word.partition("=")
    if option == "-ffile-prefix-map":
        maps = (f"-f{kind}-prefix-map={value}" for kind in ("debug", "macro"))
        return [part for each in maps for part in ("-Xpreprocessor", each)]
    if option == "--sysroot" and value.startswith(cache):
        return [f"--sysroot={os.path.relpath(value)}"]
    return [word]


def _maps_for_generated(inputs: list[str], command: list[str]) -> list[str]:
    """ccache names files in the build folder by bare paths, which the build's own maps miss."""
    parents = (word.removeprefix(_MAP_OF_PARENT) for word in command if _MAP_OF_PARENT in word)
    if (parent := next(parents, None)) is None:
        return []
    folder = f"{parent}{os.path.basename(os.getcwd())}/"  # noqa: PTH109, PTH119
    tops = {os.path.relpath(name).partition(os.sep)[0] for name in inputs} - {os.pardir}
    return [
        f"-ffile-prefix-map={old}={folder}{old.removeprefix('./')}" for old in ("./", *sorted(tops))
    ]


def main(launcher: str, *words: str) -> int:
    command, environment = list(words), dict(os.environ)
    (inputs, has_checksums), cache = _inputs(command), environment["CCACHE_BASEDIR"]
    if digest := _digest(inputs, None if has_checksums else cache):
        identity = f"{environment['CCACHE_COMPILERCHECK']} {digest}"
        environment["CCACHE_COMPILERCHECK"] = identity
        environment["SCCACHE_C_CUSTOM_CACHE_BUSTER"] = identity
        if "sccache" in os.path.basename(launcher):  # noqa: PTH119
            command = [part for word in command for part in _portable(word, cache)]
        else:
            command += _maps_for_generated(inputs, command)
        command.insert(0, launcher)
    return subprocess.call(command, env=environment)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
