"""Whether a build will render a chat template. It runs no native code, so a cross build knows too.

The template must keep to what the engine has, and Jinja2 must get through some conversations.
"""

import itertools
import json
import re
import time
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

from orchestrator.runtimes.llama_cpp.jinja_subset import gaps_in_syntax, gaps_in_tree

# runtime_src/llama_cpp/chat/prompt.cc has a template for each.
_NAMED_FORMATS = ("chatml", "mistral-v7-tekken")
_QUESTION = "What is the capital of France?"
_ONE_QUESTION = (("user", _QUESTION),)
_LONGER = (
    (("system", "Be brief."), *_ONE_QUESTION),
    (("user", "Hello"), ("assistant", "<think>\nA greeting.\n</think>\n\nHello."), *_ONE_QUESTION),
)
_MOST_STEPS = 100_000
# transformers' mark for training, which writes only what is inside it.
_GENERATION = re.compile(r"(\{%-?\s*)(end)?generation(\s*-?%\})")


class _Refusal(Exception):
    """The template called raise_exception."""


class _Undefined(jinja2.ChainableUndefined):
    """The engine takes it for an empty string."""

    def __add__(self, other: Any) -> Any:
        return other if isinstance(other, str) else self._fail_with_undefined_error()

    __radd__ = __add__


def _refuse(message: str) -> None:
    raise _Refusal(message)


class _Sandbox(SandboxedEnvironment):
    """A template is a stranger's code, so its work is bounded too."""

    intercepted_binops = frozenset({"*", "%"})

    def __init__(self) -> None:
        super().__init__(
            trim_blocks=True,
            lstrip_blocks=True,
            extensions=["jinja2.ext.loopcontrols"],
            undefined=_Undefined,
            optimized=False,
        )
        self._steps = 0
        self.filters["tojson"] = lambda value, *_, **__: json.dumps(value, default=str)
        self.globals.update(raise_exception=_refuse, strftime_now=time.strftime)

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise SecurityError(f"it takes over {_MOST_STEPS:,} steps")

    def items_of(self, items: Any) -> list[Any]:
        """The engine takes None for an empty list."""
        self._spend(1 + len(listed := list(items or ())))
        return listed

    def call(self, context: Context, function: Any, /, *arguments: Any, **named: Any) -> Any:
        self._spend(1)
        return super().call(context, function, *arguments, **named)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        kinds = {type(left), type(right)}
        if kinds & {list, tuple} or (operator == "%" and str in kinds):
            raise TypeError(f"the engine has no {operator} for a {type(left).__name__}")
        if kinds == {str, int}:
            self._spend(max(0, left * len(right) if isinstance(left, int) else len(left) * right))
        return super().call_binop(context, operator, left, right)


def problem_with(source: str) -> str | None:
    """A phrase that completes "its chat template ...", or None if chat will work."""
    if source in _NAMED_FORMATS:
        return None
    source = _GENERATION.sub(lambda m: f"{m[1]}{'endif' if m[2] else 'if true'}{m[3]}", source)
    sandbox = _Sandbox()
    try:
        tree = sandbox.parse(source)
        for line, what in itertools.chain(gaps_in_syntax(sandbox.lex(source)), gaps_in_tree(tree)):
            return f"uses {what} on line {line}, which llama.cpp's Jinja engine lacks"
        return _problem_in_use(sandbox, tree)
    except jinja2.TemplateSyntaxError as error:
        return f"is not valid Jinja, on line {error.lineno}: {error.message}"
    except _Refusal as refusal:
        return f"refuses a user's message: {refusal}"
    except Exception as error:  # A template can raise whatever Python does.
        return f"fails: {error}"


def _problem_in_use(sandbox: _Sandbox, tree: nodes.Template) -> str | None:
    for loop in list(tree.find_all(nodes.For)):
        loop.iter = nodes.Call(nodes.EnvironmentAttribute("items_of"), [loop.iter], [], None, None)
    # Those in code for tools may be unknown to Jinja2 too.
    for name in {each.name for each in tree.find_all(nodes.Filter)} - sandbox.filters.keys():
        sandbox.filters[name] = lambda *_, name=name, **__: _refuse(f"there is no filter {name}")
    template = sandbox.from_string(tree.set_environment(sandbox))  # type: ignore[arg-type]
    for turns in (_ONE_QUESTION, *_LONGER):
        try:
            text = template.render(
                messages=[{"role": role, "content": content} for role, content in turns],
                add_generation_prompt=True,
                tools=None,
                documents=None,
                **{f"{name}_token": f"<{name}>" for name in ("bos", "eos", "pad", "sep")},
            )
        except _Refusal:
            # A model may take no system message, or only one turn.
            if turns is _ONE_QUESTION:
                raise
            continue
        if turns is _ONE_QUESTION and "france" not in text.lower():
            return "leaves out the user's message"
    return None
