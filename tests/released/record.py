"""Record what the installed release prints and stores. It uses only the commands and the API."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import ninja
import onnx

from orchestrator import api
from tests.released.model import dense
from tests.released.record_api import api_surface

CHECKOUT = Path(api.__file__).parents[1]
PROJECT = Path(__file__).with_name("project")
# In order, since the later ones read what the earlier ones write.
CALLS = {
    "plan": "plan --json",
    "plan-builtin": "plan tvm-runtime --abi arm64-v8a -D USE_OPENCL=ON --json",
    "matrix": "matrix",
    "build": "build --json",
    "audit": "audit dist --min-sdk 21 --format json",
    "audit-sarif": "audit dist --min-sdk 21 --format sarif",
    "audit-baseline": "audit dist --min-sdk 21 --write-baseline baseline.json --format json",
    "package": "package --json",
    "cache-info": "cache info --json",
    "recipes": "recipes --json",
}
INSPECT = "inspect compiled/arm64-v8a/libdense.so --json"


def output(call, folder, **variables):
    command = [sys.executable, "-m", "orchestrator", *call.split()]
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True)
    assert done.stdout, done.stderr
    return {"exit": done.returncode, "json": json.loads(done.stdout)}


def compile_model(folder, abis="all"):
    """Into `folder`/compiled. Code for `host` would suit only this computer's processor."""
    onnx.save(dense(), folder / "dense.onnx")
    return output(f"compile dense.onnx --abi {abis} --json", folder)


def outputs(folder, **variables):
    """Each call's exit code and JSON, in a copy of the project."""
    shutil.copytree(PROJECT, folder, dirs_exist_ok=True)
    return {name: output(call, folder, **variables) for name, call in CALLS.items()}


def _as_ndk(folder):
    """One folder, for both ABIs, whose toolchain file leads to the embedded one for each."""
    options = api.BuildOptions(toolchain="embedded")
    lines = []
    for plan in api.plan(api.load_recipe(PROJECT), options):
        plan.toolchain.prepare(options.jobs, api.Progress())
        file = plan.toolchain.root / "build/cmake/android.toolchain.cmake"
        lines.append(f'if(ANDROID_ABI STREQUAL "{plan.abi}")\ninclude("{file}")\nendif()\n')
    lines.append("list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ANDROID_ABI)\n")
    (folder / "build/cmake").mkdir(parents=True)
    (folder / "build/cmake/android.toolchain.cmake").write_text("".join(lines))
    (folder / "toolchains").symlink_to(plan.toolchain.root / "toolchains")
    (folder / "source.properties").write_text("Pkg.Revision = 27.0.0\n")
    return folder


def record(target):
    with tempfile.TemporaryDirectory() as scratch:
        folder, ndk = Path(scratch, "project"), _as_ndk(Path(scratch, "ndk"))
        documents = {f"output/{n}": d for n, d in outputs(folder, ANDROID_NDK_HOME=ndk).items()}
        documents["output/compile"] = compile_model(Path(scratch))
        documents["output/inspect"] = output(INSPECT, scratch)
        places = {
            documents["output/cache-info"]["json"]["path"]: "/cache",
            scratch: "",
            documents["output/plan"]["json"]["plans"][0]["commands"][0][0]: "cmake",
            sys.prefix: "/venv",
            str(Path(ninja.BIN_DIR).parent): "/venv",
            str(CHECKOUT): "/site-packages",
        }
        for stored in (folder / "dist", Path(scratch, "compiled")):
            shutil.copytree(stored, target / stored.name, ignore=shutil.ignore_patterns(".*"))
        shutil.copy(folder / "baseline.json", target)
    (target / "output").mkdir()
    for name, document in {**documents, "api": api_surface(CHECKOUT)}.items():
        text = json.dumps(document, indent=1)
        for place, neutral in places.items():
            text = text.replace(place, neutral)
        (target / f"{name}.json").write_text(f"{text}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
