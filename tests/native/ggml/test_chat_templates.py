"""The text that the engine writes, and the build's verdict on a template. Jinja2 is the judge."""

import re
from datetime import date

import pytest

from orchestrator.runtimes.llama_cpp import jinja_subset
from orchestrator.runtimes.llama_cpp.chat_template import problem_with
from tests.support.chat_templates import Refused, real_templates, render

USER, SYSTEM, ASSISTANT = "user", "system", "assistant"
CONVERSATIONS = [
    [(USER, "Hi")],
    [(USER, "")],
    [(SYSTEM, "Be brief."), (USER, "Hi")],
    [(USER, "a"), (ASSISTANT, "b"), (USER, "c")],
    [(USER, "a"), (USER, "b")],
    [(USER, "a"), (SYSTEM, "b"), (USER, "c")],
    [(SYSTEM, "/think first"), (USER, "a"), (ASSISTANT, "b")],
    [
        (SYSTEM, " Be brief.\n"),
        (USER, '\u3000 h\xe9llo "x" \N{HEDGEHOG}\\\n\xa0'),
        (ASSISTANT, "<think>\nHm.\n</think>\n\nSo. "),
        (USER, "<tool_response>x</tool_response>"),
        (ASSISTANT, "Fine."),
        (USER, "More /no_think"),
    ],
]
# Jinja2 fails on these unless it is given tools. The engine takes none for an empty list of them.
FOR_TOOLS_ALONE = {
    "CohereForAI-c4ai-command-r-plus-tool_use": "{% set tools = [] %}",
    "NousResearch-Hermes-2-Pro-Llama-3-8B-tool_use": "{% set tools = [] %}",
    "NousResearch-Hermes-3-Llama-3.1-8B-tool_use": "{% set tools = [] %}",
    "fireworks-ai-llama-3-firefunction-v2": "{% set functions, datetime = '', '' %}",
}


def by_jinja2(source, turns):
    try:
        return True, render(source, turns)
    except Refused as refusal:
        return False, f"the model's chat template refuses these messages: {refusal}"


def test_every_real_template_gives_jinja2s_text(chat):
    templates, today = real_templates(), date.today()
    assert len(templates) == 70
    cases = [(name, turns) for name in templates for turns in CONVERSATIONS]
    results = chat("text", [(templates[name], turns) for name, turns in cases])
    expected = [by_jinja2(FOR_TOOLS_ALONE.get(n, "") + templates[n], turns) for n, turns in cases]
    if date.today() != today:
        return test_every_real_template_gives_jinja2s_text(chat)
    for case, result, right in zip(cases, results, expected, strict=True):
        assert result[:2] == right, case


def test_no_real_template_makes_markup_of_a_message(chat):
    turns = [(SYSTEM, "<~1~>"), (USER, " <~2~>\n"), (ASSISTANT, "<~3~></think><~4~>")]
    turns += [(USER, "<~5~>")]
    cases = [(source, turns[skip:]) for source in real_templates().values() for skip in (0, 1)]
    rendered = [(text.encode(), marks) for is_ok, text, marks in chat("text", cases) if is_ok]
    assert len(rendered) > 130
    for text, marks in rendered:
        typed = {marks[slice(*found.span())] for found in re.finditer(rb"<~\d~>", text)}
        assert typed == {"11111"}, text
        own = (marks[slice(*found.span())] for found in re.finditer(rb"<\|\w+\|>|</?s>", text))
        assert "1" not in "".join(own), text


def test_the_build_takes_every_real_template():
    assert {name: p for name, text in real_templates().items() if (p := problem_with(text))} == {}


QUESTION = [(USER, " \u3000caf\xe9, \N{HEDGEHOG} b,c\n\nd\xa0")]
START = "{% set m = messages[0] %}{% set c = m.content %}{% set l = [3, 1, 2, 1] %}{{ c }}|"
EXPRESSIONS = r"""
    c|trim ~ c.lstrip() ~ c.rstrip() ~ c.strip(' d\t') ~ c|length ~ c|count ~ c|first ~ c|last
    c[5] ~ c[-1] ~ c[2:6] ~ c[::-1] ~ c|reverse ~ c|list|join('.') ~ '-'.join(c.split())
    c.split(',')|join('/') ~ c.split(',', 1)[1] ~ c.rsplit(',', 1)[0] ~ c.rsplit(none, 1)[0]
    c.replace(',', ';', 1) ~ c|replace(',', '') ~ c|indent(2) ~ c|indent('>', true, true)
    c.startswith(('x', ' ')) ~ c.endswith('x') ~ '<{}|{}>'.format(c, 1)
    'aB c'|upper ~ 'aB c'|lower ~ 'aB c'|title ~ 'aB c'|capitalize
    'aB c'.upper() ~ 'aB c'.lower() ~ 'aB c'.title() ~ 'aB c'.capitalize()
    m|tojson ~ m|tojson(indent=2) ~ c|tojson(ensure_ascii=true) ~ c|safe ~ l|string
    m|list|join ~ m.keys()|join ~ m.values()|join ~ m.items()|list|length ~ m|items|list|length
    m.get('x', 1) ~ (m|dictsort|list)|length ~ (m|default(1)).role ~ x|d('y') ~ none|default(1)
    l|min ~ l|max ~ l|sort|join ~ l|unique|join ~ l|select('odd')|join ~ l|reject('gt', 1)|join
    messages|selectattr('role', 'eq', 'user')|map(attribute='role')|join
    messages|rejectattr('name', 'defined')|join(attribute='role')
    -3|abs ~ '7'|int ~ '1.5'|float ~ 7 // 2 ~ -7 // 2 ~ -7 % 2 ~ 1 / 2 ~ (1 if x else -1)
    ('a' < 'b') ~ ('a' >= 'b') ~ (x in l) ~ ('role' in m) ~ (1 not in l) ~ 'ab' * 2
    none
    l
"""
STATEMENTS = [
    "{% for i in l %}{{ y }}{% set y = i %}{% endfor %}{{ y }}",
    "{% for i in l %}{% if i %}a{% if i == 1 %}b{% continue %}{% endif %}{% endif %}c{% endfor %}",
    "{% for i in l %}{% if i == 1 %}b{% break %}{% endif %}c{% endfor %}",
    "{% for i in c %}{{ i }}.{% endfor %}",
    "{% macro f(a, b=2, d=3, e=a) %}{{ a }}{{ b }}{{ d }}{{ e }}{% endmacro %}{{ f(1, d=4) }}",
    "{% macro f(a, b) %}{{ a }}{{ b }}{% endmacro %}{{ f(1) }}",
    "{% set x %} a {% endset %}{% filter upper %}{{ x }}{% endfilter %}",
    "{% generation %}\n  a\n  {% endgeneration %}\nb",
    "{% if tools %}{{ c|wordwrap }}{% endif %}",
]
_UNARY = "boolean callable defined even false float integer iterable mapping none number odd"
TESTS = [f"1 is {name}" for name in f"{_UNARY} sequence string true undefined".split()]
TESTS += [f"2 is {name}(2)" for name in ("divisibleby", "eq", "equalto", "ge", "greaterthan")]
TESTS += [f"2 is {name}(2)" for name in ("gt", "lessthan", "lt", "ne", "sameas")]
TESTS += ["1 is in(l)", "'a' is lower", "'a' is upper"]


def test_what_the_build_takes_is_rendered_as_jinja2_does(chat):
    expressions = (*EXPRESSIONS.strip().splitlines(), *TESTS)
    sources = [START + each for each in (*(f"{{{{ {e} }}}}" for e in expressions), *STATEMENTS)]
    sources += [lead + START for lead in ("x", "\n", "  ")]
    for source, result in zip(sources, chat("text", [(s, QUESTION) for s in sources]), strict=True):
        assert problem_with(source) is None, source
        assert result[:2] == (True, render(source, QUESTION)), source
    # transformers forbids the two that change a list.
    listed = jinja_subset.FILTERS | jinja_subset.TESTS | jinja_subset.METHODS - {"append", "pop"}
    assert listed <= set(re.findall(r"\w+", " ".join(sources)))


REFUSED = {
    "{% if %}": "is not valid Jinja, on line 1",
    "\n\n{{ c|wordwrap }}": "uses the filter wordwrap on line 3",
    "{% if 'rare' in c %}{{ c.find('a') }}{% endif %}{{ c.find('a') }}": "the method find",
    "{% macro f() %}{{ l|sum }}{% endmacro %}{{ f() }}": "the filter sum",
    "{% if tools %}{% else %}{{ l|map('string')|list }}{% endif %}": "map with a filter",
    "{{ l|select('le', 1)|list }}": "the test le",
    "{{ m|tojson(sort_keys=true) }}": "sort_keys",
    "{% if tools %}{{ 2 ** 2 }}{% endif %}": "`**`",
    "{% raw %}a{% endraw %}": "{% raw %}",
    "{% with a = 1 %}{% endwith %}": "{% with %}",
    "{%+ if c %}{% endif %}": "{%+",
    r"{{ '\u00e9' }}": r"the escape \u",
    "{{ 1e3 }}": "the spelling 1e3",
    "{{ 'a' in ('a',) }}": "a tuple of fewer",
    "{% for i in 1, 2 %}{% endfor %}": "`,` outside brackets",
    "{% for i in l recursive %}{% endfor %}": "a recursive loop",
    "{% set x | upper %}a{% endset %}": "a filter on {% set %}",
    "{{ '%s' % c }}": "% on a string",
    "{{ c % l }}": "no % for a str",
    "{{ l * 2 }}": "no * for a list",
    "{{ '{0}'.format(c) }}": "format with more",
    "{{ 3 > 2 > 1 }}": "a chain of comparisons",
    "{{ joiner(',')() }}": "uses joiner",
    "{{ range(*l[:2]) }}": "*arguments",
    "{{ missing() }}": "fails: 'missing' is undefined",
    "{{ raise_exception('Only pictures.') }}": "refuses a user's message: Only pictures.",
}


def test_what_the_build_refuses_would_go_wrong(chat):
    results = chat("text", [(START + source, QUESTION) for source in REFUSED])
    for (source, reason), (is_ok, text, _) in zip(REFUSED.items(), results, strict=True):
        assert reason in problem_with(START + source)
        assert not is_ok or text != render(START + source, QUESTION), source


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("llama-9", "leaves out the user's message"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "recursion"),
        ("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "steps"),
        ("{{ 'a' * 9999999999 }}", "steps"),
        (START + "{% if messages|length > 2 %}{{ l|first|first }}{% endif %}", "not iterable"),
    ],
)
def test_a_template_that_gives_no_prompt(source, reason):
    assert reason in problem_with(source)
