"""whisper.cpp, cut to its model, and in one app with llama.cpp."""

import re
import wave

import numpy as np
import pytest

from orchestrator import api
from orchestrator.formats.elf import Elf
from tests.support import ggml, shipping
from tests.support.android import run_on
from tests.support.cli import ROOT, orchestrate
from tests.support.generated import whisper_files
from tests.support.generated.speech_models import (
    SPEECH,
    VOICE_DETECTOR,
    WORDS,
    plain_words,
    sample,
    whisper_tiny,
)
from tests.support.runtime import built, compile_c

CUT = {"TENSOR_TYPES": "q8_0"}
ON_THE_CUT = ["--recipe", "whisper-cpp", *ggml.defines(CUT)]


def test_it_transcribes():
    process = ggml.run(whisper_tiny(), "host", "--input", sample(SPEECH))
    assert WORDS in plain_words(process.stdout)
    assert re.search(r"11\.0 s of sound: [\d.]+ ms", process.stderr)


@pytest.mark.full
def test_it_transcribes_on_android(android_abi):
    process = ggml.run(whisper_tiny(), android_abi, "--input", sample(SPEECH))
    assert WORDS in plain_words(process.stdout)


def speech_in(sound, abi="host", *arguments):
    said = ggml.run(sample(VOICE_DETECTOR), abi, "--input", sound, *ON_THE_CUT, *arguments)
    spans = re.findall(r"speech from (\S+) s to (\S+) s", said.stdout)
    return np.array(spans, float), said.stderr


def test_stereo_at_another_rate_is_the_same_speech(tmp_path):
    with wave.open(str(sample(SPEECH))) as mono, wave.open(str(tmp_path / "x.wav"), "w") as stereo:
        stereo.setparams((2, 2, 48000, 0, "NONE", ""))
        stereo.writeframes(np.frombuffer(mono.readframes(-1), "<i2").repeat(6).tobytes())
    expected, _ = speech_in(sample(SPEECH))
    assert len(expected) >= 3 and expected[0, 0] < 0.5 and expected[-1, 1] > 10
    np.testing.assert_allclose(speech_in(tmp_path / "x.wav")[0], expected, atol=0.1)


@pytest.mark.full
def test_each_cpu_takes_its_own_kernels(android_abi):
    expected, _ = speech_in(sample(SPEECH))
    for cpu, kernels in ggml.each_cpu(android_abi):
        found, said = speech_in(sample(SPEECH), android_abi, *cpu)
        assert f"kernels: {kernels}" in said
        np.testing.assert_allclose(found, expected, atol=0.1)


def test_a_file_that_is_no_sound(tmp_path):
    (notes := tmp_path / "notes.wav").write_text("not a sound")
    said = ggml.run(sample(VOICE_DETECTOR), "host", "--input", notes, *ON_THE_CUT, exits=2).stderr
    assert "notes.wav holds no sound" in said


def test_another_type_is_refused(tmp_path):
    (model := tmp_path / "ggml-other.bin").write_bytes(whisper_files.model("Q5_1"))
    said = ggml.run(model, "host", "--input", sample(SPEECH), *ON_THE_CUT, exits=3).stderr
    assert "the weights have the type q5_1, left out of this build" in said
    assert "add q5_1 to TENSOR_TYPES" in said


def test_it_exports_the_public_api_alone():
    result = built("host", "whisper-cpp", **CUT)
    header = re.sub(r"//.*|typedef .*", "", (result.root / "include/whisper/whisper.h").read_text())
    exports = Elf.open(result.library_dir / "libwhisper.so").exports
    own = {name for name in exports if not re.fullmatch("ggml_(time_.*|backend_load_all)", name)}
    assert own == set(re.findall(r"\b(whisper_\w+)\s*\(", header))


def check_both_in_one_program(abi, tiny, tmp_path):
    speech = tmp_path / "ggml-speech.bin"
    speech.write_bytes(whisper_files.model("Q8_0"))
    orchestrate("build", "--abi", abi, "--model", tiny, "--model", speech, cwd=tmp_path)
    folder = tmp_path / ("dist/host/lib" if abi == "host" else f"dist/jniLibs/{abi}")
    assert sorted(file.name for file in folder.iterdir()) == ["libllama.so", "libwhisper.so"]
    sources = sorted((ROOT / "tests/native/ggml").glob("both_*.c"))
    linked = [f"-I{tmp_path / 'dist/include'}", f"-L{folder}", "-lllama", "-lwhisper"]
    program = compile_c(ggml.cut_llama(abi), sources[0], tmp_path / "both", sources[1], *linked)
    process = run_on(abi, program, tiny, sample(VOICE_DETECTOR), library_dirs=[folder])
    assert process.stdout == "whisper ran\nllama ran\nwhisper ran\n", process.stderr
    return speech


def test_both_in_one_program(tiny, tmp_path):
    check_both_in_one_program("host", tiny, tmp_path)


@pytest.mark.full
def test_both_aars_in_one_app(android_abi, tiny, tmp_path):
    speech = check_both_in_one_program(android_abi, tiny, tmp_path)
    orchestrate("package", cwd=tmp_path)
    aars = sorted(tmp_path.glob("dist/package/*.aar"))
    for name, aar in zip(("llama", "whisper"), aars, strict=True):
        assert f"prefab/modules/{name}/include/{name}/ggml.h" in shipping.members(aar)
    assert api.audit([*aars, tiny, speech]).findings == ()
    speech.write_bytes(whisper_files.model("Q5_1"))
    (finding,) = api.audit([*aars, speech]).findings
    assert "q5_1, which libwhisper.so lacks" in finding.message and "--model" in finding.fix
