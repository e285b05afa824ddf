"""Recipes: their schema, loading, and flag resolution."""
