"""The models that a build is given: their recipes, their flags, and the files that ship."""
