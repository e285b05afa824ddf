"""Sets of API levels. What the loader does is not monotonic, so a threshold would not do."""

from orchestrator.android.abi import LOWEST_API

NEWEST_API = 37
"""The last level that the tables know. Later devices are taken to behave as it does."""

Levels = frozenset[int]


def since(first: int) -> Levels:
    return frozenset(range(max(first, LOWEST_API), NEWEST_API + 1))


ALL_LEVELS = since(LOWEST_API)


def below(level: int) -> Levels:
    return ALL_LEVELS - since(level)


def floor_above(failing: Levels) -> int | None:
    """The lowest minSdk that leaves out every failing level, if there is one."""
    return None if NEWEST_API in failing else max(failing) + 1


def spell(levels: Levels) -> str:
    first, last = min(levels), max(levels)
    if last == NEWEST_API:
        return f"API {first} and up"
    return f"API {first}" if first == last else f"API {first} to {last}"
