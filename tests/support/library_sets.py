"""Generated sets of libraries, and what a real Android loader makes of them.

`python -m tests.support.library_sets` records the loader's verdicts anew.
"""

import hashlib
import json
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from tests.support.android import run_on
from tests.support.libraries import Lib, link, system, write_libraries

SEEDS = range(220)
RECORD = Path(__file__).with_name("android9_verdicts.json")
LOADS = "loads"

_ABIS = ("x86_64", "arm64-v8a", "x86", "armeabi-v7a")
_SYMBOLS = ("alpha", "beta", "gamma", "delta")
_SYSTEM = (
    system("libc.so", "malloc@@LIBC"),
    system("libc.so", "strtod_l@@LIBC_O"),
    system("libc.so", "getrandom@@LIBC_P"),
    system("libm.so", "cos@@LIBC"),
    system("libm.so", "cos"),
    system("liblog.so", "__android_log_write"),
)
_SYSTEM_FAULTS = (
    system("libc.so", "reallocarray@@LIBC_Q"),
    system("libc.so", "malloc@@LIBC_N"),
    system("libc.so", "cos"),
    system("libdl.so", "malloc"),
    system("liblog.so", "cos"),
    system("libm.so", "malloc"),
    system("libamidi.so", "AMidiDevice_release@@LIBAMIDI"),
    system("libcutils.so", "property_get"),
)
_THREAD_LOCAL = "__thread int counter; int next(void) { return counter++; }"


def abi_of(seed):
    return _ABIS[seed % len(_ABIS)]


def generate(seed):
    """Libraries linked against one version of each other, and shipped with another."""
    rng = random.Random(seed)

    def chance(probability):
        return rng.random() < probability

    def pick(options):
        return options[int(rng.random() * len(options))]

    def exports():
        styles = pick(
            (("{0}",), ("{0}",), ("{0}@@V1", "{0}"), ("{0}@@V2", "{0}@V1 {0}@@V2", "{0}@V1"))
        )
        return " ".join(pick(styles).format(name) for name in _SYMBOLS if chance(0.4))

    def names(lib):
        return sorted({symbol.partition("@")[0] for symbol in lib.defines.split()})

    planned = [Lib(f"lib{number}.so", exports()) for number in range(pick((2, 2, 3, 3, 4, 5)))]
    shipped = []
    for position, lib in enumerate(planned):
        # Mostly a tree, and now and then a cycle.
        needs = [
            o for i, o in enumerate(planned) if o != lib and chance(0.55 if i > position else 0.1)
        ]
        imports = {name for other in needs for name in names(other) if chance(0.5)}
        if chance(0.35):
            imports.update(names(pick(planned))[:1])
        if chance(0.4):
            needs.append(pick(_SYSTEM_FAULTS if chance(0.15) else _SYSTEM))
            imports.update(names(needs[-1]))
        defines = exports() if chance(0.2) else lib.defines
        imports -= {*names(Lib("", defines))}
        weak = {name for name in sorted(imports) if chance(0.15)} | (
            {"absent"} if chance(0.2) else set()
        )
        options = {
            "-zglobal": 0.25,
            "--pack-dyn-relocs=android": 0.25,
            "--hash-style=gnu": 0.3,
            "-Bsymbolic": 0.1,
        }
        lib = Lib(
            lib.name,
            defines,
            imports=" ".join(sorted(imports - weak)),
            weak=" ".join(sorted(weak)),
            needs=tuple(other if "@" in other.defines else other.name for other in needs),
            soname=pick((None, "libother.so")) if chance(0.1) else "",
            flags=" ".join(flag for flag, probability in options.items() if chance(probability)),
            assembly=".globl unused\n" if chance(0.2) else "",
        )
        if chance(0.05):
            lib = replace(lib, defines=f"{defines} Java_Example_run")
        if chance(0.015):
            lib = replace(lib, c_source=_THREAD_LOCAL, c_flags="-fno-emulated-tls")
        if chance(0.015):
            lib = replace(lib, assembly=".text\nhere: .dc.a here\n", flags="-znotext")
        # The app has no reason to open a renamed file early, as it has a global one.
        if position and "-zglobal" not in lib.flags and chance(0.04):
            lib = replace(lib, name=f"librenamed{position}.so", soname=lib.name)
        if not position or not chance(0.04):
            shipped.append(lib)
    return shipped


def fingerprint(libs):
    """Ties a recorded verdict to the set that it is about."""
    return hashlib.sha256(repr(libs).encode()).hexdigest()[:8]


def write_sets(top):
    def write(seed):
        return write_libraries(top / str(seed), *generate(seed), abi=abi_of(seed))

    with ThreadPoolExecutor() as pool:
        return list(pool.map(write, SEEDS))


def ask_loader(top, seeds=SEEDS):
    """What dlopen says of each library: alone, and if that fails, after the global libraries."""
    verdicts = {str(seed): {"set": fingerprint(generate(seed))} for seed in seeds}

    def ask(abi, trials):
        arguments = [word for seed, *names in trials for word in (top / seed, *names, "--")]
        done = run_on(abi, _driver(top, abi), *arguments)
        assert done.returncode == 0, done.stderr
        for (seed, *_, name), line in zip(trials, done.stdout.splitlines(), strict=True):
            answer = line.replace(f"{top}/{seed}/", "").removeprefix("dlopen failed: ")
            verdicts[seed].setdefault(name, []).append(answer.removesuffix("...").replace('"', ""))

    for abi in _ABIS:
        sets = {str(seed): generate(seed) for seed in seeds if abi_of(seed) == abi}
        trials = [(seed, lib.name) for seed, libs in sets.items() for lib in libs]
        ask(abi, trials)
        # Twice, since one global library may need another to be there.
        first = {s: [lib.name for lib in sets[s] if "-zglobal" in lib.flags] * 2 for s in sets}
        ask(abi, [(s, *first[s], n) for s, n in trials if first[s] and verdicts[s][n] != [LOADS]])
    return verdicts


def _driver(top, abi):
    source = Path(__file__).with_name("dlopen_driver.c").read_text()
    # As app_process does; Android 9 lets an app reach these through other system libraries.
    needs = ("libc.so", "libdl.so", "libm.so", "liblog.so")
    lib = Lib(
        "driver", c_source=source, c_flags="-O1", needs=needs, executable=True, flags="-zundefs"
    )
    path = top / f"driver-{abi}"
    path.write_bytes(link(lib, abi))
    path.chmod(0o755)
    return path


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_sets(Path(scratch))
        rows = (f'"{seed}": {json.dumps(row)}' for seed, row in ask_loader(Path(scratch)).items())
        RECORD.write_text("{\n" + ",\n".join(rows) + "\n}\n")
