"""The Kotlin examples do what their READMEs say, with the real models, kotlinc and a JVM."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from PIL import Image

from tests.native.ncnn import oracle
from tests.native.ncnn.networks import Network
from tests.support import litert_networks, pretrained
from tests.support.cli import ROOT, orchestrate
from tests.support.generated import language_models, speech_models
from tests.support.jvm_tools import android_jar, kotlin_variables, kotlinc
from tests.support.manual import follow, shell

pytestmark = [pytest.mark.full, pytest.mark.linux]

COFFEE = litert_networks.ASTRONAUT._replace(members=("skimage/data/coffee.png",))
# The last step of each README builds for Android.
WITHOUT_AARS, AARS = slice(-1), slice(-1, None)


def copy_of(name, parent):
    return shutil.copytree(ROOT / "examples" / name, parent / name)


def follow_on_the_desktop(folder):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (kotlin_variables() | {"ANDROID_JAR": str(android_jar())}).items():
            patch.setenv(name, value)
        follow(folder / "README.md", folder, "host", WITHOUT_AARS)
    assert list(folder.glob("android-classes/com/example/*/*Activity.class"))
    return folder


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    folder = copy_of("voice_assistant", tmp_path_factory.mktemp("examples"))
    (folder / "ggml-tiny.bin").symlink_to(speech_models.whisper_tiny())
    (folder / "chat.gguf").symlink_to(language_models.smollm2())
    (folder / "speech.wav").symlink_to(speech_models.sample(speech_models.SPEECH))
    return follow_on_the_desktop(folder)


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    # So that a model that is not served is a skip, and no failure of the example.
    pretrained.download("timm/resnet18.a1_in1k", "model.safetensors")
    pretrained.download("microsoft/resnet-50", "config.json")
    copy_of("ncnn_resnet18", parent := tmp_path_factory.mktemp("examples"))
    folder = copy_of("image_classifier", parent)
    shutil.copy(COFFEE.path(), folder / "photo.png")
    return follow_on_the_desktop(folder)


def java(folder, *arguments):
    """What it prints. -Xcheck:jni would add to that."""
    options = ["-Xcheck:jni", "-Djava.library.path=dist/host/lib", "-cp", "*:dist/java/libs/*"]
    done = subprocess.run(["java", *options, *arguments], cwd=folder, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b""), done.stdout + done.stderr
    return done.stdout.decode()


def test_the_assistant_streams_an_answer_that_fits_its_schema(assistant):
    *said, rest = java(assistant, Path(__file__).with_name("Pieces.java")).split("\0")
    assert re.fullmatch("SH+P{10,}A", "".join(each[0] for each in said)) and rest == ""
    schema, heard, streamed, answer = (
        "".join(each[1:] for each in said if each[0] == kind) for kind in "SHPA"
    )
    assert speech_models.WORDS in speech_models.plain_words(heard)
    assert streamed == answer
    jsonschema.validate(json.loads(answer), json.loads(schema))


def test_the_classifier_gives_the_probabilities_of_ncnns_wheel(classifier):
    # At the model's height, so that no filter for resizing comes into it.
    picture = Image.open(COFFEE.path()).convert("RGB").resize((336, 224))
    picture.save(classifier / "small.png")
    mean, deviation = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
    middle = (np.asarray(picture)[:, 56:280] / 255 - mean) / deviation
    np.save(classifier / "x.npy", middle.transpose(2, 0, 1).astype("float32", "C"))
    (logits,) = oracle.expected(Network(classifier / "resnet18.param", [classifier / "x.npy"], 1))
    percents = 100 * np.exp(logits) / np.exp(logits).sum()
    labels = (classifier / "labels.txt").read_text().splitlines()
    guesses = ", ".join(f"{percents[n]:.0f}% {labels[n]}" for n in np.argsort(-percents)[:3])
    assert (
        java(classifier, "com.example.classifier.MainKt", "small.png") == f"small.png: {guesses}\n"
    )


def test_kotlinc_knows_what_may_be_null(assistant, classifier, tmp_path):
    refused = [
        "fun a() = orchestrate.llama.Message.user(null)",
        "fun b(answer: orchestrate.llama.Answer) = answer.stopWord.length",
        "fun c() = orchestrate.whisper.Whisper.loadAsset(null)",
        "fun d(heard: orchestrate.whisper.Transcript) = heard.language.length",
        "fun e() = orchestrate.ncnn.Pixels.fromArgb(null, 1, 1)",
    ]
    taken = ["fun f() { orchestrate.llama.Request().jsonSchema = null }"]
    (source := tmp_path / "Nulls.kt").write_text("\n".join(refused + taken))
    jars = [jar for app in (assistant, classifier) for jar in app.glob("dist/java/libs/*.jar")]
    said = kotlinc([source], [*jars, android_jar()], tmp_path / "classes").stderr
    lines = re.findall(r"Nulls\.kt:(\d+):\d+: error: .*null", said)
    assert lines == ["1", "2", "3", "4", "5"], said


@pytest.mark.parametrize("example", ["assistant", "classifier"])
def test_its_aars(example, android_abi, request):
    folder = request.getfixturevalue(example)
    shell(f"sed -i 's/abis = .*/abis = [\"{android_abi}\"]/' orchestrate.toml", folder)
    follow(folder / "README.md", folder, android_abi, AARS)
    models = [*folder.glob("*.gguf"), *folder.glob("ggml-*.bin"), *folder.glob("*.param")]
    orchestrate("audit", "--strict", folder / "dist/package", *models)
