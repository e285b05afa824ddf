"""Paths and environment variables in command lines, CMake code and scripts."""

import re

_ROOT = r"(?:/|[A-Za-z]:[/\\])"
_NAME = r"[^\s\"'\\,;:<>()$|&]"
_PATH = rf"/{_NAME}+|[A-Za-z]:(?:[/\\]{_NAME}+)+"
_BARE_PATH = re.compile(rf"(?:^|[\s=,:@<(;]|-[ILF]|-include)({_PATH})")
_QUOTED_PATH = re.compile(rf"[\"'](?:[\w-]+=)?({_ROOT}[^\"'\n]*?)\\*(?=[\"'])")
_SEARCHED = re.compile(r"\s(?:-I|-L|-isystem|-iquote|-idirafter) ?(?:\"([^\"]+)\"|(\S+))")
_PREFIX_MAP = re.compile(r'"-f\w+-prefix-map=[^"]*"|-f\w+-prefix-map=(?:"[^"]*"|\S)*')
_LIBRARY = re.compile(r"\s-l([\w.+-]+)")
_OPTION_VALUE = re.compile(r"(?:[=@]|-include |-imacros )([\w.][^\s\"'=,]*)")
_IN_CMAKE = re.compile(r"\bENV(?:\{((?:\w|\$\{\w+\})+)\}| +([A-Z]\w*)\b)")
_PACKAGE = re.compile(r"^\s*find_(?:package|dependency)\s*\(\s*(\w+)", re.I | re.M)
_IN_SCRIPT = re.compile(
    r"(?:environ(?:\.get)?|getenv|\$?ENV|\.env)\s*[\[({]\s*[\"']?(\w+)"
    r"|\$\{?([A-Za-z_]\w*)|%([A-Za-z_]\w*)%|\bprintenv +(\w+)|process\.env\.(\w+)"
)
# The shell sets these itself.
_SHELLS_OWN = {"PWD", "OLDPWD", "SHLVL", "RANDOM", "_"}


def paths_in(text: str) -> set[str]:
    """Whatever may be an absolute path."""
    if "/" not in text and "\\" not in text:
        return set()
    text = _PREFIX_MAP.sub("", text)
    return {*_BARE_PATH.findall(text), *_QUOTED_PATH.findall(text)}


def paths_in_word(word: str) -> set[str]:
    """One argument, which may be a path with spaces in it."""
    return paths_in(word) | ({word} if re.match(_ROOT, word) and "\n" not in word else set())


def linked_libraries(command: str) -> set[str]:
    """The paths that its -l options may lead to through its -L options."""
    names = [f"lib{name}{end}" for name in _LIBRARY.findall(command) for end in (".a", ".so")]
    return {f"{folder}/{name}" for folder in searched_folders(command) for name in names}


def searched_folders(command: str) -> set[str]:
    return {quoted or bare for quoted, bare in _SEARCHED.findall(command)}


def option_values(command: str) -> set[str]:
    """Whatever may be a relative path that an option names."""
    return set(_OPTION_VALUE.findall(_PREFIX_MAP.sub("", command)))


def variables_in_cmake(code: str) -> set[str]:
    """A part of a name that is itself a variable becomes `*`."""
    names = (braced or bare for braced, bare in _IN_CMAKE.findall(code))
    packages = (n for name in _PACKAGE.findall(code) for n in (name, name.upper()))
    hints = {f"{package}_{end}" for package in packages for end in ("ROOT", "DIR")}
    return hints | {re.sub(r"(\$\{\w+\})+", "*", name) for name in names}


def variables_in_script(text: str) -> set[str]:
    return {"".join(groups) for groups in _IN_SCRIPT.findall(text)} - _SHELLS_OWN
