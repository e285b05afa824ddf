"""The Java API of llama.cpp in a real JVM, on the host build."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import ggml
from tests.support.generated import language_models, small_gguf

pytestmark = pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    result, classes = ggml.cut_llama("host", USE_JAVA=True), tmp_path_factory.mktemp("classes")
    jar, source = (
        result.root / "java/libs/llama.jar",
        Path(__file__).with_name("LlamaScenarios.java"),
    )
    subprocess.run(["javac", "--release", "8", "-cp", jar, "-d", classes, source], check=True)
    command = ["java", "-Xcheck:jni", f"-Djava.library.path={result.library_dir}"]
    command += ["-cp", f"{jar}{os.pathsep}{classes}", "LlamaScenarios"]
    return lambda *words: subprocess.check_output([*command, *words], text=True).splitlines()


def test_an_answer_streams_in_whole_characters(java):
    answer, hedgehogs = java("chat", language_models.smollm2())
    assert answer == "FINISHED [The,  capital,  of,  France,  is,  Paris]"
    assert hedgehogs == str([ord("\N{HEDGEHOG}")])


def test_each_ending(java, tiny):
    assert java("endings", tiny) == [
        *("false", "TOKEN_LIMIT", "CONTEXT_FULL", "CANCELLED", "TOKEN_LIMIT"),
        "java.lang.IllegalArgumentException: the prompt has 1900 tokens, and must have 1 to 256",
    ]


def test_a_seed_repeats_its_text(java, tiny):
    assert java("seeds", tiny) == ["true false"]


def test_a_listener_may_close(java, tiny):
    closed = "java.lang.IllegalStateException: the model is closed"
    assert java("closeInListener", tiny) == ["CANCELLED", closed]


def test_another_thread_may_close_while_the_prompt_is_read(java):
    assert java("closeWhileReading", language_models.smollm2()) == ["CANCELLED"]


def test_another_model_is_an_exception(java, tmp_path):
    said = java("seeds", language_models.write(tmp_path / "mod\xe8le.gguf", "gpt2"))
    assert said[0] == "java.io.IOException: cannot load the model"
    assert "'gpt2' (this build keeps only: llama)" in said[1]


def test_a_chat_needs_a_template(java, tmp_path):
    (said,) = java("chat", language_models.write(tmp_path / "plain.gguf"))
    assert said.endswith("the model has no chat template")


def test_a_chat_goes_through_the_models_template_and_keeps_text_as_text(java, tmp_path):
    template = (
        "{% for m in messages %}<|im_start|>{{ m.role }}: {{ m.content | trim }}{% endfor %}"
        "{{ raise_exception('The last turn is the user.') if messages[-1].role != 'user' }}<think>"
    )
    assert java("markup", small_gguf.write(tmp_path / "m.gguf", template=template)) == [
        "as written by hand: true",
        "as a user typed it: false",
        "java.lang.IllegalArgumentException: "
        "the model's chat template refuses these messages: The last turn is the user.",
    ]


def test_an_embedding_model_gives_no_text(java, tmp_path):
    model = small_gguf.write(tmp_path / "m.gguf", pooling="LAST", template="{{ messages }}")
    for scenario in ("chat", "seeds"):
        assert java(scenario, model)[0].endswith("the model gives embeddings, not text")


def test_characters_are_whole_wherever_tokens_end(java, tiny):
    assert java("pieces", tiny) == ["0 wrong of 32768", "[65533, 97, 65533, 98]"]
