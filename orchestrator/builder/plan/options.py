"""What a caller can tell `plan` and `build`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.system.process import usable_cores


@dataclass(frozen=True, kw_only=True)
class BuildOptions:
    """Whatever is left out comes from the recipe."""

    abis: Sequence[str] = ()
    api: int | None = None
    flags: Mapping[str, bool | int | str | tuple[str, ...]] = field(default_factory=dict)
    """A name may start with an ABI, as in arm64-v8a:USE_I8MM."""
    models: Sequence[Path] = ()
    toolchain: str | None = None
    """auto, ndk or embedded."""
    ndk: Path | None = None
    launcher: str | None = None
    """A program to run each compilation through, such as ccache."""
    out: Path = Path("dist")
    jobs: int = field(default_factory=usable_cores)
    fresh: bool = False
    """Compile everything again, whatever the cache holds."""
    keep_going: bool = False
    """Go on after an error, and list every file that fails."""
    verbose: bool = False
    """Give `Progress.command` each compiler's command, not only its output."""
