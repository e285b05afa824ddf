"""What a caller can tell the audit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Supplier:
    """Something that `orchestrate build` makes, and what it provides."""

    recipe: str
    flag: str | None = None
    """None if the recipe provides it whatever its flags."""
    functions: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    vendor_libraries: tuple[str, ...] = ()
    caution: str | None = None


@dataclass(frozen=True)
class AuditOptions:
    min_sdk: int | None = None
    """Overrides the manifest's, as does `target_sdk`."""
    target_sdk: int | None = None
    abis: tuple[str, ...] = ()
    """Empty for all that the app has."""
    provided: tuple[str, ...] = ()
    """Names or glob patterns of libraries that come from elsewhere."""
    suppliers: Callable[[], Sequence[Supplier]] = tuple
    """Called only when a finding's fix may need it."""
