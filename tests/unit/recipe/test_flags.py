import pytest

from orchestrator.errors import RecipeError, UsageError
from orchestrator.recipe.configuration import Configuration
from orchestrator.recipe.flags import explicit_flags, parse_definitions, resolve_flags
from orchestrator.recipe.load import load_recipe

RECIPE = """
name = "sample"
targets = ["sample"]
cmake.source = "main"
sources.main.path = "."
sources.extra.path = "."
defines.DIRS = ["one"]
[features]
BASE = { sources = ["extra"], defines.DIRS = ["two"], option = "WITH_BASE" }
TOP = { default = true, requires = ["BASE"] }
RIVAL = { excludes = ["TOP"] }
NEW = { default = true, min_api = 28 }
ARM = { default = true, abis = ["aarch64"] }
"""


@pytest.fixture
def configure(tmp_path):
    def configure(in_file="", abi="arm64-v8a", api=28, **overrides):
        (tmp_path / "base.toml").write_text(RECIPE)
        (tmp_path / "mine.toml").write_text(f'extends = "base.toml"\n{in_file}')
        recipe = load_recipe(tmp_path / "mine.toml")
        flags = resolve_flags(recipe.spec.features, explicit_flags(recipe, overrides), abi, api)
        return Configuration(recipe, abi, api, flags)

    return configure


def on(configuration):
    return {flag.name for flag in configuration.flags if flag.value}


def why(configuration, name):
    return next(flag.why for flag in configuration.flags if flag.name == name)


def test_a_flag_turns_on_what_it_requires(configure):
    assert on(configure()) == {"BASE", "TOP", "NEW", "ARM"}
    assert "required by TOP" in why(configure(), "BASE")


def test_the_command_line_beats_the_file_which_beats_the_default(configure):
    assert "NEW" not in on(configure("flags.NEW = false"))
    assert "NEW" in on(configure("flags.NEW = false", NEW="on"))


@pytest.mark.parametrize(
    ("arguments", "dropped", "reason"),
    [
        ({"BASE": "OFF"}, "TOP", "requires BASE"),
        ({"RIVAL": "ON"}, "TOP", "exclude each other"),
        ({"api": 24}, "NEW", "needs API level 28"),
        ({"abi": "x86"}, "ARM", "only for arm64-v8a"),
    ],
)
def test_a_default_gives_way_and_says_why(configure, arguments, dropped, reason):
    assert dropped not in on(configure(**arguments))
    assert reason in why(configure(**arguments), dropped)


@pytest.mark.parametrize("other", [{"BASE": False}, {"RIVAL": True}])
def test_a_conflict_names_both_flags_and_where_each_was_set(configure, other):
    with pytest.raises(RecipeError) as raised:
        configure("flags.TOP = true", **other)
    for part in ("TOP=ON (set in", "mine.toml", *other, "(set by -D)"):
        assert part in raised.value.message


def test_two_defaults_that_exclude_each_other_conflict(configure):
    with pytest.raises(RecipeError, match="exclude each other"):
        configure("features.RIVAL.default = true")


@pytest.mark.parametrize("arguments", [{"NEW": True, "api": 24}, {"ARM": True, "abi": "x86"}])
def test_an_explicit_flag_is_never_dropped(configure, arguments):
    with pytest.raises(RecipeError):
        configure(**arguments)


def test_sources_and_defines_follow_the_flags(configure):
    with_base, without = configure(), configure(TOP=False)
    assert (set(with_base.sources), set(without.sources)) == ({"main", "extra"}, {"main"})
    assert (with_base.cmake_variables["WITH_BASE"], with_base.defines["DIRS"]) == (
        True,
        ("one", "two"),
    )
    assert (without.cmake_variables["WITH_BASE"], without.defines["DIRS"]) == (False, ("one",))


def test_definitions_take_cmakes_spellings(configure):
    words = parse_definitions(["NEW=ON", "NEW:BOOL=off", "ARM=0", "TOP=False", "RIVAL=YES"])
    assert on(configure(**words)) == {"RIVAL"}
    assert "NEW" not in on(configure(**parse_definitions(["NEW=ON", "new=ON", "NEW=OFF"])))
    assert "RIVAL" in on(configure(rival="ON"))
    with pytest.raises(UsageError, match="has no value"):
        parse_definitions(["NEW"])
    with pytest.raises(UsageError) as raised:
        configure(rivel="ON")
    assert raised.value.fix == "did you mean RIVAL?"
