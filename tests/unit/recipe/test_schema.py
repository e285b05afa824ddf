import json
import tomllib

import jsonschema
import pytest

from orchestrator.recipe.load import builtin_recipes
from tests.support.cli import ROOT
from tools import recipe_reference

SCHEMA = json.loads((ROOT / "recipes/recipe.schema.json").read_text())


@pytest.mark.parametrize(("path", "text"), recipe_reference.generated().items(), ids=["json", "md"])
def test_generated_files_follow_the_model(path, text):
    assert path.read_text() == text, "run `python tools/recipe_reference.py`"


@pytest.mark.parametrize(
    "path", [*builtin_recipes().values(), *ROOT.glob("examples/*/orchestrate.toml")], ids=str
)
def test_an_editor_accepts_our_recipes(path):
    jsonschema.validate(tomllib.loads(path.read_text()), SCHEMA)


def test_an_editor_flags_an_unknown_key():
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"features": {"USE_X": {"defualt": True}}}, SCHEMA)
