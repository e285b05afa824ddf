"""Cuts architectures from llama.cpp: their names, their classes and the files that hold them."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from cxx_text import without_comments
from selection import chosen, keeps_all, reachable, report
from source_edits import LEFT_OUT, edit, give_up, read, write

FLAG = "ARCHITECTURES"
_NAME = re.compile(r'(\{ *(LLM_ARCH_\w+), *")([^"(]+)"')
_NAME_MAP = r"(static const std::map<(.*)> LLM_ARCH_NAMES) = (\{[\s\S]*?\n\});"
_ARRAY_THEN_MAP = (
    r"static const std::pair<\2> NAMES[] = \3; \1(std::begin(NAMES), std::end(NAMES));"
)
_MAKER = re.compile(r"((?:case LLM_ARCH_\w+:\s*)+)return new \w+\(params\);")
_CLASS = re.compile(r"^(?:struct|class) (\w+)[^;{]*\{[\s\S]*?^\};", re.MULTILINE)
_DEFINITION = re.compile(r"^\w[^\n(]*", re.MULTILINE)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _needed_files(source: Path) -> set[Path]:
    """The files of models/ that the rest reaches. Many architectures use another's code."""
    header = without_comments(read(source / "models/models.h"))
    classes = {found[1]: _words(found[0]) for found in _CLASS.finditer(header)}
    texts = {path: without_comments(read(path)) for path in source.glob("models/*.cpp")}
    owners = {
        path: classes.keys() & re.findall(r"(\w+)(?:<\w+>)?::", " ".join(_DEFINITION.findall(text)))
        for path, text in texts.items()
    }
    callers = [without_comments(read(path)) for path in source.glob("*.cpp")]
    callers += [texts[path] for path, own in owners.items() if not own]

    def named_by(name: str) -> set[str]:
        members = " ".join(texts[path] for path, own in owners.items() if name in own)
        return classes.keys() & (classes[name] | _words(members))

    reached = reachable(classes.keys() & _words(" ".join(callers)), named_by)
    return {path for path, own in owners.items() if not own or own & reached}


def _without_makers(text: str, cut: Collection[str]) -> str:
    def maker(found: re.Match[str]) -> str:
        is_cut = all(label in cut for label in re.findall(r"LLM_ARCH_\w+", found[1]))
        return "\n" * found[0].count("\n") if is_cut else found[0]

    return _MAKER.sub(maker, text)


def cut_architectures(source: Path, asked: Sequence[str], build_folder: Path) -> None:
    if keeps_all(asked):
        return
    table, model = source / "llama-arch.cpp", source / "llama-model.cpp"
    if not all(path.is_file() for path in (table, model, source / "models/models.h")):
        give_up(FLAG, "a class for each architecture")
    names = {label: name for _, label, name in _NAME.findall(read(table))}
    if not names or not _MAKER.search(read(model)):
        give_up(FLAG, "the list of architectures")
    kept = chosen(FLAG, asked, names.values())
    cut = {label for label, name in names.items() if name not in kept}
    report(FLAG, kept, build_folder)

    # Under another name, no file's architecture matches it.
    renamed = _NAME.sub(lambda n: f'{n[1]}{n[3]}{LEFT_OUT}"' if n[2] in cut else n[0], read(table))
    write(table, renamed)
    # GCC would fill the map from code, where the check after the build cannot read it.
    edit(FLAG, table, _NAME_MAP, _ARRAY_THEN_MAP)
    write(model, _without_makers(read(model), cut))
    said = f" (this build keeps only: {' '.join(sorted(kept))})"
    edit(FLAG, model, r"""("unknown model architecture: '" \+ .* \+ "')\"""", rf'\1{said}"')
    for path in set(source.glob("models/*.cpp")) - _needed_files(source):
        path.unlink()
