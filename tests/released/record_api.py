"""The part of `orchestrator.api` that a release's manual shows, and so promises."""

import dataclasses
import inspect
import re

from orchestrator import api

_MADE_BY_USERS = re.compile(r"\w+Options|Invocation|ModelLinker")


class _Manual:
    def __init__(self, root):
        pages = [root / "README.md", *root.glob("docs/*.md"), *root.glob("examples/*/*")]
        texts = [page.read_text("utf-8") for page in pages if page.suffix in (".md", ".py")]
        self._text = "\n".join(texts)
        page = (root / "docs/python.md").read_text("utf-8")
        before, example, after = page.split("```")
        spans = re.findall(r"`([^`\n]+)`", before + after)
        self.names = {
            *re.findall(r"\bapi\.(\w+)", self._text),
            *re.findall(r"\w+", " ".join(spans)),
        }
        self.members = set(re.findall(r"(?<!api)\.(\w+)", example))
        # As in "it takes `api=21`", or "`device` says where".
        self._loose = {*re.findall(r"`(\w+)=\d+`", self._text), *filter(str.isidentifier, spans)}

    def keywords(self, name):
        calls = re.findall(rf"\b{name}\(([^()]*)", self._text)
        return {*re.findall(r"(\w+)=", " ".join(calls)), *self._loose}


def _call(function, keywords):
    """How it may be called. A class takes by position only what it requires."""
    parameters = inspect.signature(function).parameters.values()
    required = [p for p in parameters if p.default is p.empty]
    by_position = required if inspect.isclass(function) else parameters
    return {
        "required": len(required),
        "positional": sum(p.kind is p.POSITIONAL_OR_KEYWORD for p in by_position),
        "keywords": [p.name for p in parameters if p.name in keywords],
    }


def members_of(value):
    fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
    return {*dir(value), *(field.name for field in fields)}


def api_surface(root):
    """`root` is the checkout of the installed release."""
    manual, surface = _Manual(root), {}
    for name in sorted(manual.names.intersection(api.__all__)):
        value = getattr(api, name)
        if inspect.isclass(value) and not _MADE_BY_USERS.fullmatch(name):
            surface[name] = {"members": sorted(manual.members & members_of(value))}
        else:
            surface[name] = _call(value, manual.keywords(name))
    return surface
