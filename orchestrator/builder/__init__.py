"""From a plan to dist/: compile or reuse, check, then stage."""
