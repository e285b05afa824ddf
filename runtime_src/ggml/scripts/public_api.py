"""public_api.py OUTPUT HEADER_OR_NAME...: writes a version script that exports only these."""

import re
import sys
from pathlib import Path

from cxx_text import without_comments
from source_edits import read, write


def functions_of(header: Path) -> list[str]:
    """By their prefix, since some lack the macro that marks them public."""
    prefix = header.stem.partition("-")[0]
    names = re.findall(rf"\b({prefix}_\w+)\s*\((?!\s*\*)", without_comments(read(header)))
    return names or sys.exit(f"{header.name} declares no function.")


def main(output: str, *words: str) -> None:
    lists = (functions_of(Path(word)) if word.endswith(".h") else [word] for word in words)
    names = "".join(f"    {name};\n" for name in sorted({n for each in lists for n in each}))
    write(Path(output), f"{{\n  global:\n{names}  local: *;\n}};\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
