"""One CI job per ABI."""

from collections.abc import Sequence

from orchestrator import cache
from orchestrator.builder.plan.plan import Plan


def matrix(plans: Sequence[Plan]) -> list[dict[str, str]]:
    """`cache-key` changes whenever the bytes would; `restore-key` finds the nearest older cache."""
    entries = []
    for abi in dict.fromkeys(plan.abi for plan in plans):
        job = [plan for plan in plans if plan.abi == abi]
        prefix = f"orchestrate-{'+'.join(plan.recipe.name for plan in job)}-{abi}-"
        key = cache.digest([plan.key for plan in job]) if job[1:] else job[0].key
        entries.append({"abi": abi, "cache-key": prefix + key, "restore-key": prefix})
    return entries
