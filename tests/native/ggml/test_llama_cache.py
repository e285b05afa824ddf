"""A kept conversation gives the logits of a fresh one, however the model remembers."""

import numpy as np
import pytest

from tests.support import ggml, llama_reference
from tests.support.generated import memory_models

TOLERANCE = 1e-4
KINDS = [
    pytest.param(kind, marks=() if kind == "attention" else pytest.mark.full)
    for kind in memory_models.KINDS
]


class Conversation:
    """Writes a script for converse.cc, and knows all that each of its steps is to have read."""

    def __init__(self):
        self.lines, self.wholes, self.tokens = [], [], []
        self._random = np.random.default_rng(0)

    def words(self, count):
        return self._random.integers(20, 250, count).tolist()

    def ask(self, tokens, cancel_at=0):
        self.tokens = []
        self._step("prompt", tokens, cancel_at)
        return len(self.lines) - 1

    def answer(self, count, cancel_at=0):
        for token in self.words(count):
            self._step("append", [token], cancel_at)

    def _step(self, verb, tokens, cancel_at):
        self.tokens = self.tokens + tokens
        self.lines.append(" ".join(map(str, (verb, cancel_at, *tokens))))
        self.wholes.append(None if cancel_at else self.tokens)


def follow(programs, model, lines, **options):
    script, output = model.with_name("script"), model.with_name("logits")
    script.write_text("\n".join(lines))
    said = programs("converse", "cache", model, script, output, **options)
    kept, is_done = np.array(said.split(), int).reshape(-1, 2).T
    return kept, is_done, np.fromfile(output, np.float32).reshape(is_done.sum(), -1)


def kept_and_fresh(programs, model, talk, **options):
    kept, is_done, logits = follow(programs, model, talk.lines, **options)
    assert is_done.tolist() == [whole is not None for whole in talk.wholes]
    wholes = [" ".join(map(str, whole)) for whole in talk.wholes if whole]
    afresh = [line for whole in wholes for line in ("clear", f"prompt 0 {whole}")]
    return kept, logits, follow(programs, model, afresh, **options)[2]


@pytest.fixture
def check(programs, abi, kind, tmp_path):
    """Returns how many tokens each step kept."""
    model = memory_models.write(tmp_path / "m.gguf", kind)
    build = ggml.cut_llama(abi) if kind == "attention" else ggml.llama_of_each_memory(abi)

    def run(talk):
        kept, logits, fresh = kept_and_fresh(programs, model, talk, build=build)
        np.testing.assert_allclose(logits, fresh, atol=TOLERANCE, rtol=0, equal_nan=False)
        return kept

    run.follow = lambda lines: follow(programs, model, lines, build=build)[2]
    return run


@pytest.mark.parametrize("kind", KINDS)
def test_these_models_would_show_a_stale_token(check):
    lines = [f"prompt 0 {first} 30 31 32 33 34 35 36" for first in (40, 41)]
    one, other = check.follow([lines[0], "clear", lines[1]])
    assert abs(one - other).max() > 100 * TOLERANCE


@pytest.mark.parametrize("kind", KINDS)
def test_only_what_changed_is_read(check, kind):
    talk = Conversation()
    talk.ask(talk.words(100))
    talk.answer(5)
    history = talk.tokens
    second = talk.ask(question := history + talk.words(40))
    talk.answer(5)
    repeated = talk.ask(question)
    talk.answer(5)
    edited = talk.ask(question := history + talk.words(30))
    talk.answer(5)
    # As a template does that takes <think> out of earlier turns.
    rewritten = talk.ask(question[:-3] + talk.words(30))
    early = talk.ask(history[:10] + talk.words(1) + history[11:])
    shorter = talk.ask(history[:5])
    kept = check(talk)[[second, repeated, edited, rewritten, early, shorter]].tolist()
    # A recurrent state goes back to where it was 16 tokens before a prompt's end.
    is_recurrent = kind.startswith(("recurrent", "hybrid"))
    assert kept == ([105, 129, 84, 119, 0, 0] if is_recurrent else [105, 144, 105, 132, 10, 4])


@pytest.mark.parametrize("kind", KINDS)
def test_a_cancellation_at_any_operator_leaves_no_trace(check):
    talk = Conversation()
    talk.ask(talk.words(150), cancel_at=9)
    talk.ask(history := talk.words(40))
    resumed = []
    for operator in range(1, 28, 2):
        talk.answer(1, cancel_at=operator)
        resumed.append(talk.ask(history + talk.words(2)))
        talk.ask(question := history + talk.words(9), cancel_at=operator)
        resumed.append(talk.ask(question))
        talk.ask(history)
    assert check(talk)[resumed].min() >= 24


@pytest.mark.parametrize("kind", KINDS)
def test_random_edits_of_a_conversation_that_fills_the_context(abi, check):
    talk, random = Conversation(), np.random.default_rng(1)
    talk.ask(talk.words(400))
    for _ in range(30 if abi == "host" else 4):
        start = talk.tokens[: len(talk.tokens) - random.choice([0, 0, 1, 20, 60])]
        question = (start + talk.words(random.integers(1, 90)))[:510]
        if random.random() < 0.3:
            talk.ask(question, cancel_at=random.integers(1, 25))
        talk.ask(question)
        talk.answer(2)
    check(talk)


def test_numpy_agrees_after_a_cancelled_and_an_edited_turn(programs, tmp_path):
    model = memory_models.write(tmp_path / "m.gguf", "attention")
    talk = Conversation()
    talk.ask(history := talk.words(90))
    talk.answer(2)
    talk.ask(history + talk.words(9), cancel_at=30)
    talk.ask(history[:70] + talk.words(15))
    kept, _, logits = follow(programs, model, talk.lines)
    assert kept[-1] == 70
    np.testing.assert_allclose(logits[-1], llama_reference.logits(model, talk.tokens), atol=1e-3)
