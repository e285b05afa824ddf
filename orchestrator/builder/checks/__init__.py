"""Judging a build: its result if it passed, its output if it failed."""
