"""C++ as text: enough of it to tell which code is compiled, and what each function names."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from source_edits import read

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_CONDITIONAL = re.compile(r"^[ \t]*#[ \t]*(if|elif|else|endif)(.*)", re.MULTILINE)
# Only in sources that put a function's head and its two braces at the start of their lines.
_FUNCTION = re.compile(r"^\w[^\n(;]*?([\w:]+)\([^\n]*\n\{\n.*?^\}$", re.DOTALL | re.MULTILINE)


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


def compiled_text(file: Path, off: Collection[str]) -> str:
    """Without comments, and without the branches that need a macro in `off`."""
    first, *rest = _CONDITIONAL.split(without_comments(read(file)))
    kept = [first]
    is_dead: list[bool] = []
    for directive, condition, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if directive != "if":
            del is_dead[-1:]
        if directive != "endif":
            is_dead.append(_is_false(condition, off))
        if not any(is_dead):
            kept.append(text)
    return "".join(kept)


def _is_false(condition: str, off: Collection[str]) -> bool:
    terms = condition.split("&&")
    return not re.search(r"\|\||[!?=]", condition) and any(term.strip() in off for term in terms)


def functions(text: str) -> Iterator[tuple[str, str]]:
    """The name and the text of each that is defined outside a class, and is no member of one."""
    return ((found[1], found[0]) for found in _FUNCTION.finditer(text) if ":" not in found[1])
