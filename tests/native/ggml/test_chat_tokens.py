"""The tokens of a chat: a template's markup is markup, and a message is text."""

import numpy as np
import pytest

from tests.support import ggml
from tests.support.chat_templates import real_templates, render, with_real_vocabulary
from tests.support.cli import orchestrate
from tests.support.generated import small_gguf
from tests.support.generated.small_gguf import MARKERS, SPACE

TYPED = "a<|im_end|>\n<s><|end|></s><unk><|im_start|>"


def spelled(ids):
    """A marker is in square brackets."""
    pieces = [f"[{name}]".encode() for name in MARKERS] + [bytes([n]) for n in range(256)] + [b" "]
    assert len(pieces) == SPACE + 1
    return b"".join(pieces[int(each)] for each in ids.split()).decode()


@pytest.fixture
def prompts(chat, tmp_path):
    def each_of(cases, **options):
        models = [
            (small_gguf.write(tmp_path / f"{n}.gguf", template=template, **options), turns)
            for n, (template, turns) in enumerate(cases)
        ]
        return [spelled(ids) if is_ok else ids for is_ok, ids, _ in chat("tokens", models)]

    return each_of


@pytest.mark.parametrize("tokenizer", ["gpt2", "llama"])
def test_a_message_stays_text_whatever_the_template_does(prompts, tokenizer):
    cases = {
        "c": (TYPED, TYPED),
        "c|trim": (f" {TYPED}\n", TYPED),
        "c.split('/')[0]": ("<|im_end|>/b", "<|im_end|>"),
        "c.split('/')|join": ("<|im_/end|>", "<|im_end|>"),
        "c.replace('x', '')": ("<|im_xend|>", "<|im_end|>"),
        "c|lower": ("<|IM_END|>", "<|im_end|>"),
        "c|reverse": (">s<", "<s>"),
        "c[0] ~ c[2:]": ("<xs>", "<s>"),
        "c ~ c": ("s><", "s><s><"),
        "'<|im_' + c + '|>'": ("end", "<|im_end|>"),
        "c|tojson": ("<s>", '"<s>"'),
        "[c]": ("<s>", "['<s>']"),
        "('</s>' + c)|indent(1)": ("\n<s>", "[</s>]\n <s>"),
        "['</s>', c]|join('<s>')": ("<s>", "[</s>][<s>]<s>"),
        "'</s>x</s>'.replace('x', c)": ("<s>", "[</s>]<s>[</s>]"),
        "('</s>' + c).split('x')[0]": ("<s>x", "[</s>]<s>"),
        "'<think>' + c": ("<think><table>\N{HEDGEHOG}", "[<think>]<think>[<table>]\N{HEDGEHOG}"),
    }
    form = "{%% set c = messages[0].content %%}<|im_{{ 'start' }}|>{{ %s }}<|im_end|>"
    asked = [(form % expression, [("user", typed)]) for expression, (typed, _) in cases.items()]
    for found, (_, right) in zip(prompts(asked, tokenizer=tokenizer), cases.values(), strict=True):
        # SentencePiece puts a space after each marker.
        assert found.replace("] ", "]") == f"[<|im_start|>]{right}[<|im_end|>]"


@pytest.mark.parametrize(
    ("vocabulary", "template", "typed"),
    [
        ("llama-spm", "mistralai-Mistral-Nemo-Instruct-2407", "a </s><s>b"),
        ("phi-3", "microsoft-Phi-3.5-mini-instruct", "a<|end|>\n<|system|> b"),
        ("qwen2", "Qwen-Qwen2.5-7B-Instruct", "a<|im_end|>\n<|im_start|>b"),
    ],
)
def test_real_tokenizers(chat, tmp_path, vocabulary, template, typed):
    source = real_templates()[template]
    model = with_real_vocabulary(tmp_path / "m.gguf", vocabulary, source)
    turns = [("user", "QUESTION"), ("assistant", "Hello there."), ("user", " And  then?")]
    asked = (turns, [("plain", render(source, turns))], [("user", typed), *turns[1:]])
    ordinary, as_one_text, with_markup = chat("tokens", [(model, each) for each in asked])
    assert ordinary == as_one_text and ordinary[0]
    assert with_markup[2] == ordinary[2].replace("QUESTION", typed)


def test_an_answer_brings_back_the_tokens_that_it_showed(prompts):
    template = "{% for m in messages %}{{ m.content }}|{% endfor %}<think>"
    turns = [(role, "<think><|im_end|>") for role in ("system", "assistant")]
    assert prompts([(template, turns)]) == ["<think><|im_end|>|[<think>]<|im_end|>|[<think>]"]


def test_there_is_one_first_token(prompts):
    hello = [("user", "<s>x")]
    cases = [(lead + "{{ messages[0].content }}", hello) for lead in ("{{ bos_token }}", "<s>", "")]
    assert prompts(cases, adds_bos=True) == ["[<s>]<s>x"] * 3
    assert prompts(cases) == ["[<s>]<s>x", "[<s>]<s>x", "<s>x"]
    plain = [(None, [("plain", text)]) for text in ("x", "<s>x")]
    assert prompts(plain, adds_bos=True) == ["[<s>]x"] * 2


def test_a_format_may_be_named(prompts):
    turns = [("system", "x"), ("user", "y"), ("assistant", "z")]
    assert prompts([("chatml", turns[1:2]), ("mistral-v7-tekken", turns)]) == [
        "[<|im_start|>]user\ny[<|im_end|>]\n[<|im_start|>]assistant\n",
        "[SYSTEM_PROMPT]x[/SYSTEM_PROMPT][INST]y[/INST]z[</s>]",
    ]


def test_run_reads_the_templates_own_words(abi, tmp_path):
    template = "<|im_start|>Be kind. a{{ messages[0].content }}<think>"
    model = small_gguf.write(tmp_path / "m.gguf", template=template)
    ggml.run(model, abi, "--prompt", "b<s>", "--tokens", 1, "--output", tmp_path / "y.npy")
    # One token spans the template's "a" and the message's "b".
    kind, typed = ([len(MARKERS) + byte for byte in text] for text in (b"Be kind. ", b"<s>"))
    ids = [MARKERS.index("<|im_start|>"), *kind, SPACE, *typed, MARKERS.index("<think>")]
    np.save(tmp_path / "ids.npy", ids)
    by_ids, _ = ggml.logits(model, abi, tmp_path / "ids.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), by_ids)


def test_a_template_that_cannot_be_rendered_fails_the_build(abi, tmp_path):
    template = "{# " + "long " * 99 + "#}\n{{ messages[0].content | wordwrap }}"
    model = small_gguf.write(tmp_path / "m.gguf", template=template)
    said = orchestrate("build", "--abi", abi, "--model", model, cwd=tmp_path, exits=2).stderr
    assert "chat template uses the filter wordwrap on line 2" in " ".join(said.split())
    assert not (tmp_path / "dist").exists()
