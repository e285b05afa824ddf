"""Stands between Ninja and the linker: unstripped_link.py COMPILER ARGUMENT...

It drops the options that strip, and keeps a copy of the output, which a later step may strip.
It runs as a script, so it imports nothing of ours.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

COPY_SUFFIX = ".unstripped"
_STRIPS = re.compile(r"-s|-S|--?strip-all|--?strip-debug")


def _without_stripping(words: list[str]) -> list[str]:
    kept: list[str] = []
    for word in words:
        if word.startswith("-Wl,"):
            options = [option for option in word.split(",")[1:] if not _STRIPS.fullmatch(option)]
            kept += [",".join(["-Wl", *options])] if options else []
        elif not _STRIPS.fullmatch(word):
            kept.append(word)
        elif kept[-1:] == ["-Xlinker"]:
            kept.pop()
    return kept


def main(*words: str) -> int:
    # Ninja writes a long command's objects and libraries to a file, and options may be among them.
    for file in (Path(word[1:]) for word in words if re.fullmatch(r"@CMakeFiles.*\.rsp", word)):
        listed = re.findall(r'(?:"[^"]*"|\\.|\S)+', os.fsdecode(file.read_bytes()))
        file.write_bytes(os.fsencode("\n".join(_without_stripping(listed))))
    if failure := subprocess.call(_without_stripping(list(words))):
        return failure
    if "-o" in words:
        output = words[words.index("-o") + 1]
        shutil.copy(output, output + COPY_SUFFIX)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
