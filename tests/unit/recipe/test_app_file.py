import pytest

from orchestrator import api
from orchestrator.errors import RecipeError
from orchestrator.recipe.flags import explicit_flags


@pytest.fixture
def load(tmp_path):
    def write_and_load(text):
        (file := tmp_path / "orchestrate.toml").write_text(text)
        return api.load_recipe_or_app(file)

    return write_and_load


def test_the_apps_settings_beat_each_recipes(load, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/orchestrate.toml").write_text("""
        extends = "tvm-runtime"
        abis = ["x86"]
        api = 21
        flags = { USE_RPC = true, USE_RANDOM = true }
    """)
    app = load("""
        app = { abis = ["x86_64", "arm64-v8a"], api = 28 }
        toolchain.kind = "embedded"
        build.own = { flags.use_rpc = "off", per_abi.x86_64.flags.USE_OPENCL = true }
    """)
    own, other = app.recipe_for("tvm-runtime"), app.recipe_for("ncnn")
    assert app.recipes == (own,)
    for spec in (own.spec, other.spec):
        assert (set(spec.abis), spec.api) == ({"x86_64", "arm64-v8a"}, 28)
        assert spec.toolchain.kind == "embedded"
    flags = explicit_flags(own, {}, "x86_64")
    assert {n: f.value for n, f in flags.items()} == {
        "USE_RPC": False,
        "USE_RANDOM": True,
        "USE_OPENCL": True,
    }
    assert flags["USE_RPC"].why == f"set in {app.path}"


def test_what_the_app_leaves_out_is_the_recipes(load, tmp_path):
    (tmp_path / "own.toml").write_text('extends = "ncnn"\nabis = "x86"\napi = 26\nmodels = ["a"]')
    (own,) = load('[app]\n[build."own.toml"]').recipes
    assert (own.spec.abis, own.spec.api, own.maven) == (("x86",), 26, None)
    assert own.spec.models == (tmp_path / "a",)


@pytest.mark.linux
def test_a_model_that_is_a_link_keeps_its_name(load, tmp_path):
    (tmp_path / "net.onnx").symlink_to("blobs/0123abcd")
    app = load('app.models = ["net.onnx"]\nbuild.tvm-runtime.models = ["net.onnx"]')
    assert app.spec.app.models == app.recipes[0].spec.models == (tmp_path / "net.onnx",)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[app]", "names nothing to build"),
        ('models = ["a.gguf"]', "put `models` under an [app] table"),
        ('abis = ["x86"]\n[app]', "abis: unknown key; it goes under [app]"),
        ('extends = "ncnn"\n[app]', "extends: unknown key; beside [app], a file has only"),
        ("[build.ncnn]", "it goes with an [app] table"),
        ("app.minSdk = 24", "did you mean api?"),
        ("app.modles = []", "did you mean models?"),
        ("app.flags.USE_JAVA = true", "goes under [build.RECIPE.flags]"),
        ("[app]\n[build.ncnn]\nUSE_INT8 = true", "goes under [build.RECIPE.flags]"),
        ("[app]\n[build.ncnn]\nflag = {}", "did you mean flags?"),
        ("[app]\n[build.llama]", "did you mean llama-cpp?"),
        ("[app]\n[build.own.toml]", 'a name with a dot needs quotes: [build."own.toml"]'),
        ("[app]\n[build.ncnn.flags]\nUSE_INT = true", "did you mean USE_INT8?"),
        ('[app]\n[build."."]', "describes an app, and a single recipe is needed"),
        ('[app]\n[build.ncnn]\n[build."own.toml"]', "both named ncnn"),
        ('app.group = "com.example"', "give both group and version"),
        ('app = { group = "a", version = 1.10 }', "write it in quotes"),
        ('app = { group = "a/../b", version = "1" }', "app.group: write letters"),
        ('app = { group = "a", version = "../1" }', "app.version: write letters"),
        ("format = 2\n[app]", "upgrade orchestrate"),
    ],
)
def test_a_slip_is_explained(load, tmp_path, text, said):
    (tmp_path / "own.toml").write_text('extends = "ncnn"')
    with pytest.raises(RecipeError) as caught:
        load(text)
    assert said in f"{caught.value.message} {caught.value.detail} {caught.value.fix}"
