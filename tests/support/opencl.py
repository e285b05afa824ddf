"""Compiling models for OpenCL, and running them on PoCL or on a stand-in for a phone's driver."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

import tvm

from orchestrator import api
from tests.support.android import run_on
from tests.support.runtime import built, compile_c, link_with_runtime

PROGRAMS = Path(__file__).parents[1] / "native" / "opencl_programs"
MANIFEST_LINE = '<uses-native-library android:name="libOpenCL.so" android:required="false" />'

_KHRONOS_HEADERS = Path("/usr/include/CL")
_SCRATCH = tempfile.TemporaryDirectory(prefix="orchestrate-opencl-")


def _fresh(name):
    return Path(tempfile.mkdtemp(dir=_SCRATCH.name), name)


def opencl_build(abi):
    return built(abi, USE_OPENCL=True)


@cache
def khronos_include():
    """An -I option that reaches Khronos's headers and none of the computer's others."""
    assert _KHRONOS_HEADERS.is_dir(), "install Debian's opencl-c-headers"
    link = _fresh("CL")
    link.symlink_to(_KHRONOS_HEADERS)
    return f"-I{link.parent}"


@cache
def compiled(module, abi, target="opencl"):
    """With no `target`, for the CPU."""
    library, host = _fresh("libmodel.so"), api.tvm_target(abi)
    executable = tvm.compile(module, target=tvm.target.Target(target or host, host=host))
    executable.export_library(str(library), fcompile=api.ModelLinker(abi))
    return library


@cache
def fake_driver(abi, *defines, source="fake_driver.c"):
    options = ["-shared", "-fPIC", khronos_include(), *(f"-D{define}" for define in defines)]
    return compile_c(opencl_build(abi), PROGRAMS / source, _fresh("libdriver.so"), *options)


@cache
def _program(abi, source):
    return link_with_runtime(opencl_build(abi), source, _fresh(source.stem), "-pthread")


def _run(abi, source, *arguments, driver=None, folders=()):
    """With no `driver`, the runtime searches for one."""
    search = [opencl_build(abi).library_dir, *folders]
    env = {"ORCHESTRATE_OPENCL_LIBRARY": str(driver or "")}
    return run_on(abi, _program(abi, source), *arguments, library_dirs=search, env=env)


def run_scenario(abi, name, model, number=0, driver=None):
    return _run(abi, PROGRAMS / "scenarios.c", name, model, number, driver=driver)


def device_info(abi, installed=(), driver=None):
    """Asks on a machine that also has the libraries in `installed`, a dict from name to file."""
    with tempfile.TemporaryDirectory() as folder:
        for name, file in dict(installed).items():
            shutil.copy(file, Path(folder, name))
        source = Path(__file__).with_name("call_function.c")
        return _run(abi, source, "tvm.contrib.opencl.device_info", driver=driver, folders=[folder])
