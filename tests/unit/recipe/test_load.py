import pytest

from orchestrator.errors import RecipeError
from orchestrator.recipe.load import builtin_recipes
from orchestrator.runtimes.recipes import load_recipe

CLEAN = 'extends = "tvm-runtime"\nabis = ["arm64-v8a"]\napi = 26\n[flags]\nUSE_RANDOM = true\n'


def load(folder, text, name="orchestrate.toml"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_recipe(folder / name)


@pytest.mark.parametrize("name", builtin_recipes())
def test_builtin_recipes_load_under_their_own_name(name):
    assert load_recipe(name).name == name


def test_the_default_is_the_file_in_this_folder_else_the_runtime(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_recipe().name == "tvm-runtime"
    load(tmp_path, 'extends = "lapack"')
    assert load_recipe().name == "lapack"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("true", '"ON"'),
        CLEAN.replace("true", "1"),
        CLEAN.replace("USE_RANDOM", "use_random"),
        CLEAN.replace("arm64-v8a", "ARM64-V8A"),
        CLEAN.replace('["arm64-v8a"]', '"aarch64"'),
        CLEAN.replace("26", '"android-26"'),
    ],
)
def test_a_recipe_as_people_save_it_equals_the_clean_one(tmp_path, text):
    folder = tmp_path / "mes modèles"
    folder.mkdir()
    assert load(folder, text).spec == load(tmp_path, CLEAN).spec


def test_tables_merge_and_paths_stay_relative_to_their_own_file(tmp_path):
    (tmp_path / "base/kernels").mkdir(parents=True)
    load(tmp_path / "base", f'{CLEAN}[sources.mine]\npath = "kernels"', "base.toml")
    recipe = load(
        tmp_path,
        "extends = 'base\\base.toml'\nname = 'app'\n[features.USE_SORT]\ndefault = false\n",
    )
    assert (recipe.name, recipe.project, recipe.spec.api) == ("app", "tvm-runtime", 26)
    assert recipe.spec.sources["mine"].path == tmp_path / "base/kernels"
    assert recipe.flag_files == {"USE_RANDOM": tmp_path / "base/base.toml"}
    sort = recipe.spec.features["USE_SORT"]
    assert not sort.default and "tvm.contrib.sort.topk" in sort.provides.functions


def test_a_local_folder_replaces_a_pin(tmp_path):
    source = load(tmp_path, 'extends = "tvm-runtime"\nsources.tvm.path = "."').spec.sources["tvm"]
    assert (source.path, source.package, source.sha256) == (tmp_path, None, None)


@pytest.mark.parametrize(
    ("change", "versions"),
    [
        (f'file = "cmeel_openblas-9.tar.gz"\nsha256 = "{"1" * 64}"', [None, None]),
        ('path = "."', [None, None]),
        ('url = "https://mirror.invalid/a.tgz"\nsha256 = "SAME"', ["0.3.31", "3.12.0"]),
        ("patches = []", ["0.3.31", "3.12.0"]),
    ],
    ids=["another file", "a folder", "a mirror", "the same file"],
)
def test_versions_are_inherited_only_with_their_pin(tmp_path, change, versions):
    change = change.replace("SAME", load_recipe("lapack").spec.sources["openblas"].sha256)
    recipe = load(tmp_path, f'extends = "lapack"\n[sources.openblas]\n{change}')
    source = recipe.spec.sources["openblas"]
    assert [each.name for each in source.contains] == ["OpenBLAS", "LAPACK"]
    assert [each.version for each in source.contains] == versions
    assert versions[0] or (source.version, source.contains[0].revision) == (None, None)


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ('contains = [{name = "z", version = "1"}]', 'write contains_as_of = "abababab"'),
        ('contains = [{name = "z", version = "1"}]\ncontains_as_of = "cdcdcdcd"', "pin has moved"),
        ('contains = [{name = "z", purl = "pkg:github/a/z@1"}]', "with no @"),
        ('contains = [{name = "z", cpe = "cpe:2.3:a:a:z"}]', "only VENDOR:PRODUCT"),
        ('contains = [{name = "z", verison = "1"}]', "did you mean version?"),
    ],
)
def test_mistakes_in_what_a_source_contains(tmp_path, lines, said):
    start = 'name = "a"\ntargets = ["a"]\n[sources.a]\nurl = "file:///a.zip"\n'
    with pytest.raises(RecipeError) as raised:
        load(tmp_path, f'{start}sha256 = "{"ab" * 32}"\n{lines}')
    assert said in raised.value.detail


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("abi = []", "abi: unknown key; did you mean abis?"),
        ("flags.USE_SROT = true", "did you mean USE_SORT?"),
        ("flags = { USE_SORT = true, use_sort = false }", "sets USE_SORT twice"),
        ("USE_SORT = true", "goes under [flags]"),
        ("features.USE_SORT.provides.function = []", "did you mean functions?"),
        ('files = [{path = "a", too = "b"}]', "did you mean to?"),
        ('features.A.requires = ["USE_SOTR"]', "did you mean USE_SORT?"),
        ('flags.USE_SORT = "maybe"', "'maybe' is neither ON nor OFF"),
        ("flags.USE_SORT = ON", 'words need quotes in TOML: "ON"'),
        ("name = \u201capp\u201d", "curly quotes"),
        ('models = ["C:\\Users\\m.so"]', "single quotes"),
        ('models = "m.so"', "must be a list"),
        ('abis = ["arm64-v9a"]', "did you mean arm64-v8a?"),
        ("format = 2", "upgrade orchestrate"),
        ('name = "../x"', "name:"),
        ('files = [{path = "a", to = "../b"}]', "stays inside"),
        ('files = [{path = "a", to = "C:/b"}]', "stays inside"),
        ('defines.A = "${tmv}"', "did you mean tvm?"),
        ("defines.A = 1.5", "defines.A: must be"),
        ("defines.USE_SORT = false", "set it under [flags]"),
        ('sources.a.url = "file:///a.zip"', "sha256 is required"),
        ('sources.a.path = "nowhere"', "is not a folder"),
        ('sources.tvm.patches = ["no.patch"]', "is missing"),
        ('recipes = ["lapak"]', "did you mean lapack?"),
    ],
)
def test_mistakes_are_named(tmp_path, text, said):
    with pytest.raises(RecipeError) as raised:
        load(tmp_path, f'extends = "tvm-runtime"\n{text}\n')
    error = raised.value
    assert said in f"{error.message} {error.detail} {error.fix}"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ('extends = "orchestrate.toml"', "circle"),
        ("", "names no project"),
    ],
)
def test_files_that_are_no_recipe(tmp_path, text, said):
    with pytest.raises(RecipeError) as raised:
        load(tmp_path, text)
    assert said in f"{raised.value.message} {raised.value.detail}"
