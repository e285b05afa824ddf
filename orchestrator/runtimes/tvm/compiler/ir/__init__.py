"""The graph that front ends build and passes change, and the loops that it becomes."""
