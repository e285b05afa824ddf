"""The upstream sources of a built-in recipe, which pins them under its own name."""

from orchestrator.recipe.load import load_recipe
from orchestrator.sources.origin import Archive
from orchestrator.sources.pinned import unpack


def _pin(recipe, name=None):
    return load_recipe(recipe).spec.sources[name or recipe]


def pinned_archive(recipe):
    pin = _pin(recipe)
    return Archive(pin.sha256, pin.package, pin.file)


def patched_sources(recipe, name=None):
    """As a build sees them. Its own copy may be gone."""
    pin, archive = _pin(recipe, name), pinned_archive(recipe)
    return unpack(
        name or recipe, archive, include=pin.include, exclude=pin.exclude, patches=pin.patches
    )
