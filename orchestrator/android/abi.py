"""The four Android ABIs, and `host`."""

from collections.abc import Iterable
from dataclasses import dataclass

from orchestrator.errors import UsageError, nearest

LOWEST_API = 21
DEFAULT_API = 24
HIGHEST_API = 37
HOST = "host"


@dataclass(frozen=True)
class Abi:
    name: str
    bits: int
    elf_machine: int
    clang_triple: str
    """Followed by an API level, this is clang's --target."""
    sysroot_triple: str
    """The folder under an NDK's sysroot/usr/lib."""
    qemu: str


ABIS = {
    abi.name: abi
    for abi in (
        Abi("arm64-v8a", 64, 183, "aarch64-linux-android", "aarch64-linux-android", "qemu-aarch64"),
        Abi("armeabi-v7a", 32, 40, "armv7a-linux-androideabi", "arm-linux-androideabi", "qemu-arm"),
        Abi("x86", 32, 3, "i686-linux-android", "i686-linux-android", "qemu-i386"),
        Abi("x86_64", 64, 62, "x86_64-linux-android", "x86_64-linux-android", "qemu-x86_64"),
    )
}

_ALIASES = {
    **dict.fromkeys(("aarch64", "arm64", "arm64_v8a"), "arm64-v8a"),
    **dict.fromkeys(("arm", "armv7", "armv7a", "armv7-a", "armeabi_v7a"), "armeabi-v7a"),
    **dict.fromkeys(("i386", "i686"), "x86"),
    **dict.fromkeys(("amd64", "x64", "x86-64"), "x86_64"),
}


def parse_abis(values: Iterable[str]) -> tuple[str, ...]:
    """Canonical names, in order and once each, for ABIs as people type them."""
    names: list[str] = []
    for word in (word for value in values for word in value.replace(",", " ").split()):
        name = _ALIASES.get(word.lower(), word.lower())
        if name == "all":
            names.extend(ABIS)
        elif name in ABIS or name == HOST:
            names.append(name)
        else:
            raise UsageError(f"unknown ABI {word!r}", fix=nearest(word, [*ABIS, "all", HOST]))
    return tuple(dict.fromkeys(names))


def abi_of_machine(elf_machine: int) -> Abi | None:
    return next((abi for abi in ABIS.values() if abi.elf_machine == elf_machine), None)
