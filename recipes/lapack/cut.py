"""cut.py BUILD_FOLDER NAME...: lists the routines to keep, with all that they call.

It reads the lists of files that CMake left in the folder: translated.txt and interface.txt.
"""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from selection import chosen, reachable, report
from source_edits import read

# Those that PyTorch calls.
_DEFAULTS = {
    "sdcz": "axpy copy geev gels gelsd gelss gelsy gemm geqrf gesdd gesv getrf getri getrs potrf"
    " potri potrs sytrf sytrs trsm",
    "sd": "dot gemv orgqr ormqr scal syev syevd",
    "cz": "dotc dotu heev heevd hetrf hetrs swap ungqr unmqr",
}
# OpenBLAS calls through macros, so the calls of its own LAPACK routines are listed here.
_OPENBLAS_CALLS = {
    "gesv": "getrf getrs",
    "getrf": "getf2 laswp trsm",
    "getrs": "laswp trsm trsv",
    "potrf": "potf2 trsm syrk",
    "lauum": "lauu2 trmm syrk",
    "trtri": "trti2 trmm trsm",
    "trti2": "trmv",
    "laed3": "laed4 lacpy laset copy gemm nrm2",
}
_IN_OUR_SOURCES = ("slamch", "dlamch")


def _files(listing: Path) -> dict[str, Path]:
    return {file.stem: file for file in map(Path, read(listing).split(";"))}


def _translated_calls(file: Path) -> list[str]:
    """f2c declares each routine that a file calls; comments name them in capitals."""
    body = read(file).split("/*  -- translated by f2c", 1)[-1]
    return re.findall(r"([a-z][a-z0-9_]*)_\(", body)


def _openblas_calls(routine: str) -> list[str]:
    precision, calls = routine[0], _OPENBLAS_CALLS.get(routine[1:], "")
    calls = calls.replace("syrk", "herk") if precision in "cz" else calls
    return [precision + name for name in calls.split()]


def main(build_folder: str, *extra: str) -> None:
    folder = Path(build_folder)
    translated = _files(folder / "translated.txt")
    known = [*translated, *_files(folder / "interface.txt"), *_IN_OUR_SOURCES]
    asked = [p + name for each, names in _DEFAULTS.items() for p in each for name in names.split()]
    asked += [name.removesuffix("_") for name in extra]

    def calls_of(routine: str) -> Iterable[str]:
        file = translated.get(routine)
        return _translated_calls(file) if file else _openblas_calls(routine)

    wanted = chosen("EXTRA_ROUTINES", asked, known, "Name only routines of BLAS or LAPACK.")
    report("routines", reachable(wanted, calls_of), folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
