"""Buffers and launches, through the C API: on PoCL, and on every ABI with a stand-in driver."""

import re
import struct

import numpy as np
import pytest

from tests.support.opencl import compiled, fake_driver, run_scenario
from tests.support.opencl_models import DynamicSharedMemory, HalfScalar, Kernels, Textures


def scenario(abi, name, number=0, driver=None):
    """A real driver exists for the host alone."""
    driver = driver or (None if abi == "host" else fake_driver(abi))
    return run_scenario(abi, name, compiled(Kernels, abi), number, driver)


def lines(process):
    assert process.returncode == 0, process.stderr
    return [line.strip() for line in process.stdout.splitlines()]


def error(process):
    assert process.returncode == 1, process.stderr
    return process.stderr


@pytest.mark.parametrize("count", [0, 1, 130])
def test_scalar_arguments_and_dynamic_shapes(count):
    (printed,) = lines(scenario("host", "scalars", count))
    expected = np.arange(count) * 0.5 - 3 - 70000 + 5 + 0.25
    np.testing.assert_array_equal(np.array(printed.split(), "float32"), expected)


def test_arguments_reach_the_driver_with_the_sizes_of_the_abi(abi):
    buffer, *scalars, launch, _ = lines(scenario(abi, "scalars", 130, fake_driver(abi)))
    values = zip("biqfdi", [-3, -70000, 5 << 32, 0.5, 0.25, 130], strict=True)
    assert len(bytes.fromhex(buffer.split()[1])) == (4 if abi in ("armeabi-v7a", "x86") else 8)
    assert scalars == [f"argument {struct.pack(code, value).hex()}" for code, value in values]
    assert launch == "launch 192 in groups of 64"


def test_a_half_precision_argument(abi):
    process = run_scenario(abi, "workspace", compiled(HalfScalar, abi), 4, fake_driver(abi))
    assert lines(process)[1] == f"argument {struct.pack('e', 10).hex()}"


def test_an_empty_tensor_launches_nothing(abi):
    assert lines(scenario(abi, "scalars", 0, fake_driver(abi))) == [""]


def test_copies_keep_to_the_offsets_of_views(abi):
    assert lines(scenario(abi, "views")) == ["0 1 2 3 1 2 6 -1", "3 1", "2 6 -1"]


def test_a_kernel_refuses_a_view_whose_offset_it_would_ignore(abi):
    assert "byte_offset" in error(scenario(abi, "view_as_argument"))


def test_threads_share_a_kernel_and_the_workspace():
    assert lines(scenario("host", "threads")) == ["500 501 502 503"] * 4


def test_a_workspace_carries_values_between_launches():
    assert lines(scenario("host", "workspace", 4)) == ["10 11 12 13"]


def test_a_workspace_too_large_is_an_error_and_no_crash(abi):
    message = error(scenario(abi, "workspace", 1 << 20, fake_driver(abi)))
    assert re.search(r"could not allocate \d+ bytes: CL_INVALID_BUFFER_SIZE", message)


def test_globals_are_released_after_the_driver_has_gone(abi):
    assert lines(scenario(abi, "exit_while_busy", driver=fake_driver(abi)))[-1] == "released"


def test_the_process_exits_with_kernels_still_queued(monkeypatch):
    monkeypatch.setenv("POCL_KERNEL_CACHE", "0")
    assert lines(scenario("host", "exit_while_busy")) == ["released"]


def test_a_work_group_too_large_names_the_limit(abi):
    message = error(scenario(abi, "scalars", 1, fake_driver(abi, "GROUP_LIMIT=32")))
    assert "could not launch the kernel scalars_kernel: CL_INVALID_WORK_GROUP_SIZE" in message
    assert "it asks for 64 threads in a group, and the device allows it 32" in message


def test_attributes(abi):
    process = scenario(abi, "attributes", 0, fake_driver(abi))
    assert lines(process) == ["exists 1", "threads 1024 version 1.2"]


@pytest.mark.parametrize(
    ("device", "defines", "message"),
    [(1, [], "there is no opencl:1 on "), (0, ["PLATFORMS=0"], "no OpenCL device on ")],
)
def test_asking_whether_a_device_exists_raises_nothing(abi, device, defines, message):
    process = scenario(abi, "attributes", device, fake_driver(abi, *defines))
    assert process.stdout == "exists 0\n"
    assert message in error(process)


def test_a_model_loads_without_a_driver(abi):
    assert lines(scenario(abi, "load", driver="libAbsent.so")) == ["loaded"]


def test_a_texture_is_refused(abi):
    assert "buffers only, and no memory scope global.texture" in error(scenario(abi, "texture"))


def test_a_model_with_textures_is_refused():
    model = compiled(Textures, "host", "qcom/adreno-opencl-texture")
    assert "uses textures" in error(run_scenario("host", "load", model))


def test_dynamic_shared_memory_is_refused():
    """TVM makes such an array private to each thread, and the answers would be wrong."""
    message = error(run_scenario("host", "load", compiled(DynamicSharedMemory, "host")))
    assert "reverse_kernel is launched with tirx.use_dyn_shared_memory" in message


@pytest.mark.parametrize(
    ("original", "damaged", "message"),
    [
        (b"\x02\0\0\0\0\0\0\0cl", b"\x02\0\0\0\0\0\0\0xx", "has the format xx"),
        (b"\x02\0\0\0\0\0\0\0cl", b"\xff\xff\xff\xff\0\0\0\0cl", "is cut short"),
        (
            b"Function: add_kernel\n",
            b"Function: xxx_kernel\n",
            "has no source for the kernel",
        ),
    ],
)
def test_a_damaged_module_is_refused(tmp_path, original, damaged, message):
    model = tmp_path / "libdamaged.so"
    model.write_bytes(compiled(Kernels, "host").read_bytes().replace(original, damaged))
    assert message in error(run_scenario("host", "load", model))


def test_a_kernel_that_does_not_build_carries_the_drivers_log(tmp_path):
    model = tmp_path / "libbroken.so"
    whole = compiled(Kernels, "host").read_bytes()
    model.write_bytes(whole.replace(b"] + amount)", b"] + absent)"))
    message = error(run_scenario("host", "workspace", model, 4))
    assert "could not build the kernel add_kernel: CL_BUILD_PROGRAM_FAILURE" in message
    assert "Portable Computing Language" in message
    assert "undeclared identifier 'absent'" in message.partition("the driver's log:")[2]
