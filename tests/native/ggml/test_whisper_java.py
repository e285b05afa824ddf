"""orchestrate.whisper in a real JVM, beside whisper.cpp's C API."""

import re
import struct
import wave
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from scipy import signal

from tests.support.android import run_on
from tests.support.generated import whisper_files
from tests.support.generated.speech_models import (
    SPEECH,
    VOICE_DETECTOR,
    WORDS,
    plain_words,
    sample,
    whisper_tiny,
)
from tests.support.jvm import Scenarios, needs_jdk
from tests.support.runtime import built, compile_c

pytestmark = needs_jdk
HERE = Path(__file__).parent
RATES = [8000, 11025, 16000, 22050, 24000, 32000, 44100, 48000, 96000, 44101]


@pytest.fixture(scope="module")
def runtime():
    return built("host", "whisper-cpp", TENSOR_TYPES="q8_0", USE_JAVA=True)


@pytest.fixture(scope="module")
def java(runtime, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whisper")
    return Scenarios(HERE / "WhisperScenarios.java", [runtime.root], folder)


@pytest.fixture(scope="module")
def c_api(runtime, tmp_path_factory):
    linked = [f"-I{runtime.root / 'include'}", f"-L{runtime.library_dir}", "-lwhisper"]
    program = tmp_path_factory.mktemp("judge") / "transcribe"
    compile_c(runtime, HERE / "transcribe.c", program, *linked)
    folders = [runtime.library_dir]
    return lambda *words: run_on("host", program, *words, library_dirs=folders).stdout.splitlines()


@pytest.fixture(scope="module")
def jfk():
    with wave.open(str(sample(SPEECH))) as recording:
        return np.frombuffer(recording.readframes(-1), "<i2") / 32768


def saved(path, samples):
    is_short = path.suffix == ".s16"
    (np.round(samples * 32768).astype("<i2") if is_short else samples.astype("<f4")).tofile(path)
    return path


def twice(speech, pause):
    return np.concatenate([speech, np.zeros(pause * 16000), speech])


def words(lines):
    return plain_words(" ".join(s.partition(":")[2] for s in lines))


def times(text):
    return np.array(re.findall(r"(\d+)-(\d+) ms", text), int).reshape(-1, 2)


def tones(rate, frequencies):
    seconds = np.arange(rate // 2) / rate
    return sum(np.sin(2 * np.pi * f * seconds + f) for f in frequencies) / len(frequencies)


def test_resampling_keeps_what_fits_and_drops_the_rest(java, tmp_path):
    """Tones have an exact answer, so the error includes any delay, ripple, image or alias."""
    expected = {}
    for rate in RATES:
        band = min(rate, 16000) / 2
        for tone in np.array([0.01, 0.37, 0.9]) * band:
            file = saved(tmp_path / f"{rate}-1-{tone}", tones(rate, [tone]))
            expected[file] = tones(16000, [tone])
        for tone in [f for f in (8001, 8100, 10000, 0.49 * rate) if 8000 < f < rate / 2]:
            expected[saved(tmp_path / f"{rate}-1-{tone}", tones(rate, [tone]))] = np.zeros(8000)
    java("resample", tmp_path)
    for file, wanted in expected.items():
        found = np.fromfile(f"{file}.out", "<f4")
        assert len(found) == 8000
        # The tones start and stop at once, which no filter follows.
        assert abs(found - wanted)[300:-300].max() < 10 ** (-80 / 20), file.name


def test_channels_are_averaged_and_16_khz_is_untouched(java, jfk, tmp_path):
    mono = saved(tmp_path / "16000-1-.s16", jfk)
    stereo = saved(tmp_path / "16000-2-.f32", np.stack([jfk, jfk[::-1]], 1))
    java("resample", tmp_path)
    np.testing.assert_array_equal(np.fromfile(f"{mono}.out", "<f4"), jfk)
    np.testing.assert_array_equal(np.fromfile(f"{stereo}.out", "<f4"), (jfk + jfk[::-1]) / 2)


def test_segments_are_those_of_the_c_api(java, c_api, jfk, tmp_path):
    arguments = (whisper_tiny(), saved(tmp_path / "long.f32", twice(jfk, 20)), "auto", "false")
    lines = java("transcribe", *arguments)
    assert lines == c_api(*arguments)
    assert lines[0] == "en" and words(lines).count(WORDS) == 2


def test_language_and_translation(java, c_api, jfk, tmp_path):
    """Told that English is German, the model writes German unless it is to translate."""
    said = {}
    for translate in ("false", "true"):
        arguments = (whisper_tiny(), saved(tmp_path / "jfk.f32", jfk), "de", translate)
        said[translate] = java("transcribe", *arguments)
        assert said[translate] == c_api(*arguments) and said[translate][0] == "de"
    assert "your country" in words(said["true"]) and said["true"] != said["false"]


def test_assets_stereo_at_44_khz_and_times_around_silence(java, jfk, tmp_path):
    sound = signal.resample_poly(np.concatenate([np.zeros(80000), twice(jfk, 20)]), 441, 160)
    stereo = saved(tmp_path / "stereo.s16", np.stack([sound, sound / 2], 1))
    with ZipFile(apk := tmp_path / "app.apk", "w") as archive:
        archive.write(sample(VOICE_DETECTOR), "assets/silero.bin", ZIP_DEFLATED)
        archive.write(whisper_tiny(), "assets/models/speech.bin")
    lines = java("fromAssets", stereo, apk=apk)
    assert words(lines).count("what your country can do for you") == 2
    # There is speech from 5.3 to 15.6 s, and from 36.3 to 46.6 s.
    found = times("\n".join(lines))
    assert 5000 < found[0, 0] < 5600 and 46000 < found[-1, 1] <= 47000
    assert not ((found > 16000) & (found < 36000)).any() and (np.diff(found.ravel()) >= 0).all()


def test_the_detector_and_its_options_from_a_descriptor(java, runtime, jfk, tmp_path):
    model = sample(VOICE_DETECTOR)
    (inside := tmp_path / "inside").write_bytes(b"odd" + model.read_bytes() + bytes(99))
    lines = java("detect", inside, 3, model.stat().st_size, saved(tmp_path / "jfk.s16", jfk))
    usual, joined, long, padded, strict = map(times, lines)
    command = [runtime.root / "host/bin/whisper_runner", "run", model, "--input", sample(SPEECH)]
    said = run_on("host", *command, "--threads", "1", library_dirs=[runtime.library_dir]).stdout
    expected = np.array(re.findall(r"from (\S+) s to (\S+) s", unquote(said)), float) * 1000
    assert len(usual) >= 3 and usual.tolist() == expected.round().tolist()
    assert len(joined) == 1 and len(long) == 0 and padded[0, 0] == usual[0, 0] - 100
    assert 0 < np.diff(strict).sum() < np.diff(usual).sum()


def changed(data, at, number):
    return data[:at] + struct.pack("<i", number) + data[at + 4 :]


def test_files_that_cannot_be_loaded(java, tmp_path):
    """By itself whisper.cpp takes some of these, and aborts on others."""
    speech, silero = whisper_tiny().read_bytes(), sample(VOICE_DETECTOR).read_bytes()
    first_tensor = sample("models/for-tests-ggml-tiny.bin").stat().st_size
    cases = {
        "empty": (b"", "is not a model for whisper.cpp"),
        "gguf": (b"GGUF" + bytes(99), "is not a model for whisper.cpp"),
        "header": (speech[:30], "is cut short"),
        "no-tensors": (speech[:first_tensor], "is cut short"),
        "last-byte": (speech[:-1], "is cut short"),
        "type": (changed(speech[:999], 44, 2005), "is damaged"),
        "heads": (changed(speech[:999], 16, 5), "is damaged"),
        "frames": (changed(speech, 8, 2**30), "is damaged"),
        "rank": (changed(speech[: first_tensor + 99], first_tensor, 99), "is damaged"),
        "other-type": (whisper_files.model("Q5_1"), "has weights of the type q5_1, left out"),
        "silero": (silero, "detects voices, so load it with VoiceDetector"),
        "vad-speech": (speech[:999], "is not a model that detects voices"),
        "vad-short": (silero[:-1], "is cut short"),
        "vad-window": (changed(silero, 30, 0), "is damaged"),
        "vad-whole": (silero, "loads"),
    }
    for name, (data, _) in cases.items():
        (tmp_path / name).write_bytes(data)
    for name, line in zip(sorted(cases), java("refusals", tmp_path), strict=True):
        assert line.startswith(f"{name} {cases[name][1]}")
        (tmp_path / name).unlink()


def test_misuse_is_an_exception(java):
    assert java("misuse", whisper_tiny(), sample(VOICE_DETECTOR)) == []


def test_a_model_that_knows_only_english(java, tmp_path):
    """What makes it so is a vocabulary with one token less."""
    data, name = whisper_tiny().read_bytes(), b"decoder.token_embedding.weight"
    at, row = data.index(name), 384 // 32 * 34
    data = changed(changed(data, 4, 51864), at - 4, 51864)
    (model := tmp_path / "en.bin").write_bytes(
        data[: at + len(name)] + data[at + len(name) + row :]
    )
    assert java("onlyEnglish", model) == []


def test_a_listener_may_cancel_close_or_throw(java, jfk, tmp_path):
    assert java("listeners", whisper_tiny(), saved(tmp_path / "long.f32", twice(jfk, 20))) == []


def test_another_thread_stops_the_encoder_and_the_detector(java, jfk, tmp_path):
    sound = saved(tmp_path / "jfk.f32", jfk)
    assert java("cancelling", whisper_tiny(), sample(VOICE_DETECTOR), sound) == []


@pytest.mark.full
def test_the_native_methods_on_android(android_abi, jfk, tmp_path):
    result = built(android_abi, "whisper-cpp", TENSOR_TYPES="q8_0", USE_JAVA=True)
    linked = [f"-L{result.library_dir}", "-lwhisper"]
    program = compile_c(result, HERE / "whisper_natives.c", tmp_path / "natives", *linked)
    # Under qemu, the usual 30 seconds take minutes.
    files = [whisper_tiny(frames=384), sample(VOICE_DETECTOR)]
    files.append(saved(tmp_path / "part.f32", jfk[3 * 16000 : 8 * 16000]))
    process = run_on(android_abi, program, *files, library_dirs=[result.library_dir])
    assert process.returncode == 0, process.stderr
    wrong_model, wrong_language, spans, cancelled, *segments, language = process.stdout.splitlines()
    assert wrong_model.startswith("java/io/IOException: the model detects voices")
    assert wrong_language.startswith('java/lang/IllegalArgumentException: "xx"')
    assert (spans, cancelled, language) == ("2 spans", "cancelled", "en")
    assert words(segments).count("what your country can do for you") == 1
