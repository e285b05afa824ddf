"""Code above the baseline. QEMU's Cortex-A53 says which instructions are."""

import random
import signal
import subprocess
from dataclasses import replace

import pytest

from tests.support.apps import audit_libraries, brief
from tests.support.libraries import Lib, link

ARCH = ".arch armv8.6-a+fp16\n.text\n"
ATOMIC = "ldaddal w1, w2, [sp]\n"
HELPER = "helper: adrp x16, .\nldrb w16, [x16]\ncbz w16, 1f\n" + ATOMIC + "ret\n1: ldaxr w0, [x1]\n"
AVX = "vaddps %ymm0, %ymm1, %ymm2\nvzeroupper\nret\n"
ASKING = {"imports": "getauxval", "needs": ("libc.so",)}
FLAGGED = ["warning cpu-baseline libk.so"]


def library(code, name="libk.so", defines="run", **more):
    return Lib(name, defines, assembly=ARCH + code, **more)


@pytest.mark.parametrize(
    "instruction",
    [
        *("ldaddal w1, w2, [sp]", "swp x1, x2, [sp]", "casal w1, w2, [sp]", "ldapr x1, [sp]"),
        *("sdot v0.4s, v1.16b, v2.16b", "udot v0.4s, v1.16b, v2.4b[1]"),
        *("smmla v0.4s, v1.16b, v2.16b", "bfmmla v0.4s, v1.8h, v2.8h"),
        *("fmla v0.8h, v1.8h, v2.8h", "fadd h0, h1, h2"),
        *(
            "ldaxr w1, [sp]",
            "ldar x1, [sp]",
            "ldr x1, [sp, xzr]",
            "fcvt s0, h1",
            "fcvtl v0.4s, v1.4h",
        ),
        *("fmla v0.4s, v1.4s, v2.4s", "mla v0.4s, v1.4s, v2.4s", "ins v0.h[1], w1"),
    ],
)
@pytest.mark.linux
def test_the_audit_objects_to_what_a_cortex_a53_refuses(tmp_path, instruction):
    code = f".globl _start\n_start: {instruction}\nmov x0, 0\nmov x8, 93\nsvc 0\n"
    program = tmp_path / "program"
    program.write_bytes(link(library(code, executable=True, flags="--no-dynamic-linker")))
    program.chmod(0o755)
    script = 'ulimit -c 0; exec qemu-aarch64 -cpu "$0" "$1"'
    old, new = (
        subprocess.run(["sh", "-c", script, cpu, program], capture_output=True, cwd=tmp_path)
        for cpu in ("cortex-a53", "max")
    )
    assert (new.returncode, old.returncode in (0, -signal.SIGILL)) == (0, True)
    findings = audit_libraries(tmp_path / "libs", library(code))
    assert brief(findings) == (FLAGGED if old.returncode else [])


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (HELPER + "bl helper\n" * 20, []),
        (HELPER + "bl helper\n" * 20 + ATOMIC * 20 + "sdot v0.4s, v1.16b, v2.16b\n", []),
        ("ldaxr w0, [x1]\n" * 20 + ATOMIC * 20, []),
        (HELPER + "bl helper\n" * 2 + ATOMIC * 20, FLAGGED),
    ],
)
def test_a_library_that_asks_is_trusted_unless_built_so_throughout(tmp_path, code, expected):
    assert brief(audit_libraries(tmp_path, library(code, **ASKING))) == expected


def test_its_user_may_ask_for_it(tmp_path):
    user = Lib("libuser.so", imports="getauxval run", needs=("libc.so", "libk.so"))
    assert audit_libraries(tmp_path, library("sdot v0.4s, v1.16b, v2.16b\n"), user) == []


def test_only_a_plainer_build_of_the_same_code_is_a_fall_back(tmp_path):
    fast = library(ATOMIC)
    assert brief(audit_libraries(tmp_path, fast, Lib("libother.so", "other"))) == FLAGGED
    assert len(audit_libraries(tmp_path, replace(fast, name="libfaster.so"))) == 2
    assert audit_libraries(tmp_path, Lib("libplain.so", "run")) == []


def test_a_table_among_the_code_is_not_code(tmp_path):
    rng = random.Random(0)
    words = "".join(f".long {rng.getrandbits(32)}\n" for _ in range(20_000))
    assert audit_libraries(tmp_path, library(words)) == []


@pytest.mark.parametrize(("check", "expected"), [("", FLAGGED), ("xgetbv\n", [])])
def test_avx(tmp_path, check, expected):
    lib = Lib("libk.so", assembly=f".text\n{check}{AVX}")
    assert brief(audit_libraries(tmp_path, lib, abi="x86_64")) == expected


def test_a_compiled_model_asks_through_its_runtime(tmp_path):
    runtime = Lib("libruntime.so", "orchestrate_call_level")
    asking = {"imports": "orchestrate_call_level", "needs": ("libruntime.so",)}
    model = Lib("libk.so", assembly=f".text\n{AVX}", **asking)
    assert audit_libraries(tmp_path, model, runtime, abi="x86_64") == []
