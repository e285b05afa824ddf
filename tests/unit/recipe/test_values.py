"""Flags that take a choice, a number or a list, and settings for one ABI."""

import pytest

from orchestrator import api
from orchestrator.builder.cmake.commands import init_cache
from orchestrator.errors import UsageError

RECIPE = """
name = "sample"
targets = ["sample"]
sources.main.path = "."
toolchain.kind = "embedded"
[features]
KERNEL = { choices = ["naive", "Tiled"], default = "naive" }
THREADS = { type = "number", min = 0, max = 8, default = 4, option = "MAX_THREADS" }
LAYERS = { type = "list", choices = ["relu", "pool"] }
WORDS = { type = "list" }
FAST = {}
I8MM = { abis = ["arm64-v8a"] }
ON_TOP = { requires = ["I8MM"] }
"""


@pytest.fixture
def plans(tmp_path):
    def plans(text="", *definitions, abis=(), base=""):
        (tmp_path / "base.toml").write_text(f"{base}\n{RECIPE}")
        (tmp_path / "mine.toml").write_text(f'extends = "base.toml"\n{text}')
        options = api.BuildOptions(abis=abis, flags=api.parse_definitions(definitions))
        return api.plan(api.load_recipe(tmp_path / "mine.toml"), options)

    return plans


def values(plans, name):
    return [plan.configuration.cmake_variables.get(name) for plan in plans]


@pytest.mark.parametrize(
    ("in_file", "typed", "name", "cached"),
    [
        ('KERNEL = "tiled"', "kernel=TILED", "KERNEL", "Tiled"),
        ("THREADS = 0", "THREADS:STRING= 0", "MAX_THREADS", "0"),
        ('THREADS = "1"', "THREADS=1", "MAX_THREADS", "1"),
        ('LAYERS = ["pool", "RELU"]', "LAYERS=pool, relu", "LAYERS", "pool;relu"),
        ('LAYERS = "pool"', "LAYERS=pool;", "LAYERS", "pool"),
        ("LAYERS = []", "LAYERS=", "LAYERS", ""),
        ('WORDS = ["${a}"]', "WORDS=${a}", "WORDS", "${a}"),
    ],
)
def test_a_value_reaches_cmake(plans, in_file, typed, name, cached):
    for (plan,) in (plans(f"flags.{in_file}"), plans("", typed)):
        assert f"set({name} [=[{cached}]=] CACHE STRING" in init_cache(plan)


@pytest.mark.parametrize(
    ("text", "definitions", "said"),
    [
        ("", ["KERNEL=ON"], "'ON' is not one of naive, Tiled"),
        ("", ["THREADS=9"], "not a whole number from 0 up to 8"),
        ("", ["THREADS=1.5"], "not a whole number"),
        ("", ["LAYERS=relu,conv"], "'conv' is not one of relu, pool"),
        ("", ["GGML_NATIVE=OFF"], "add [features.GGML_NATIVE] to your recipe"),
        ("", ["mips:FAST=ON"], "unknown ABI"),
        ("flags.THREADS = true", [], "flags.THREADS: True is not a whole number"),
        ("flags.THREADS = 1.5", [], "flags.THREADS: '1.5' is not a whole number"),
        ("flags.THREADS = {}", [], "flags.THREADS: must be"),
        ('per_abi.x86.flags.KERNEL = "fast"', [], "per_abi.x86.flags.KERNEL: 'fast' is not one of"),
        ("per_abi.x86.flags.FSAT = true", [], "did you mean FAST?"),
        ("per_abi.x68.flags.FAST = true", [], "did you mean x86?"),
        ("per_abi.x86.flag.FAST = true", [], "did you mean flags?"),
        ("per_abi.x86.defines.FAST = true", [], "set it under [flags]"),
        ('features.KERNEL.default = "x"', [], "features.KERNEL.default: 'x' is not one of"),
        ('features.NEW.type = "number"', [], "default: required"),
        ("features.NEW.max = 3", [], "a switch takes no max"),
        ('features.KERNEL.targets = ["a"]', [], "a choice takes no targets"),
        ('features.FAST.requires = ["KERNEL"]', [], "only a switch can be required"),
        ('sources.main = { git = "a", commit = "v1" }', [], "not a whole commit id"),
        ('sources.main.git = "a"', [], "git and commit go together"),
    ],
)
def test_a_mistake_is_named_with_the_legal_values(plans, text, definitions, said):
    with pytest.raises(UsageError) as raised:
        plans(text, *definitions)
    assert said in f"{raised.value.message} {raised.value.detail} {raised.value.fix}"


def test_one_abi_beats_all_within_a_file_but_not_across_files(plans):
    both = ["arm64-v8a", "x86"]
    own = "[per_abi.aarch64]\nflags.threads = 2\ndefines.MODE = 'arm'"
    mine = plans(f"flags.THREADS = 1\ndefines.MODE = 'all'\n{own}", abis=both)
    assert (values(mine, "MAX_THREADS"), values(mine, "MODE")) == ([2, 1], ["arm", "all"])
    base = "per_abi.x86 = { flags.THREADS = 2, defines.MODE = 'x86' }"
    mine = plans("flags.THREADS = 1\ndefines.MODE = 'all'", abis=both, base=base)
    assert (values(mine, "MAX_THREADS"), values(mine, "MODE")) == ([1, 1], ["all", "all"])
    mine = plans(own, "x86:THREADS=5", "THREADS=3", abis=both)
    assert values(mine, "MAX_THREADS") == [3, 5]


@pytest.mark.parametrize("flag", ["I8MM", "ON_TOP"])
def test_a_flag_for_several_abis_is_left_to_those_that_it_suits(plans, flag):
    assert values(plans("", f"{flag}=ON", abis=["arm64-v8a", "x86"]), flag) == [True, False]
    (job,) = plans(f'abis = "all"\nflags.{flag} = true', abis=["x86"])
    assert [f.why for f in job.dropped_flags] == ["it builds only for arm64-v8a"]
    with pytest.raises(UsageError, match="builds only for arm64-v8a"):
        plans("", f"{flag}=ON", abis=["x86"])
