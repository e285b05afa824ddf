"""The examples for llama.cpp and whisper.cpp do what their READMEs say."""

import shutil
import wave
from zipfile import ZipFile

import pytest

from orchestrator import api
from tests.support.android import run_on
from tests.support.cli import ROOT, orchestrate
from tests.support.generated import language_models, speech_models, whisper_files
from tests.support.manual import follow


def follow_example(name, abi, tmp_path, files):
    folder = shutil.copytree(ROOT / "examples" / name, tmp_path / name)
    for place, file in files.items():
        (folder / place).symlink_to(file)
    follow(folder / "README.md", folder, abi)


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_llama_chat(android_abi, tmp_path):
    follow_example("llama_chat", android_abi, tmp_path, {"chat.gguf": language_models.smollm2()})


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_whisper_speech(tmp_path):
    files = {"ggml-tiny.bin": speech_models.whisper_tiny()}
    files["speech.wav"] = speech_models.sample(speech_models.SPEECH)
    follow_example("whisper_speech", "host", tmp_path, files)


@pytest.mark.full
def test_whisper_speech_on_android(android_abi, tmp_path):
    folder = shutil.copytree(ROOT / "examples/whisper_speech", tmp_path / "example")
    # Under qemu, the usual 30 seconds take minutes.
    model, sound = speech_models.whisper_tiny(frames=384), tmp_path / "speech.raw"
    with wave.open(str(speech_models.sample(speech_models.SPEECH))) as recording:
        recording.setpos(3 * recording.getframerate())
        sound.write_bytes(recording.readframes(5 * recording.getframerate()))
    orchestrate("build", "--abi", android_abi, "--model", model, cwd=folder)
    (made,) = api.package(folder / "dist")
    assert made.audit.findings == () and api.audit([made.aar, model]).findings == ()
    (other := tmp_path / "ggml-other.bin").write_bytes(whisper_files.model("Q5_1"))
    assert "q5_1, which libwhisper.so lacks" in api.audit([made.aar, other]).findings[0].message
    assert "pkg:github/ggml-org/whisper.cpp@" in made.sbom.read_text()
    with ZipFile(made.aar) as aar, ZipFile(made.symbols) as symbols:
        assert b"MIT License" in aar.read("META-INF/licenses/whisper-cpp/LICENSE")
        assert symbols.namelist() == [f"{android_abi}/lib{n}.so" for n in ("speech", "whisper")]
        aar.extractall(app := tmp_path / "app")
    program, libraries = folder / f"dist/bin/{android_abi}/transcribe", app / "jni" / android_abi
    process = run_on(android_abi, program, model, sound, library_dirs=[libraries])
    assert "what your country can do for you" in process.stdout.lower(), process.stderr
