"""Driving CMake and Ninja, and gathering what they made."""
