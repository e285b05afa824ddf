from pathlib import Path

import numpy as np
import pytest

from orchestrator.builder.plan.options import BuildOptions
from orchestrator.device.invoke import Invocation, run
from orchestrator.device.launch import Outcome, plan_runner, select_target
from orchestrator.errors import UsageError
from orchestrator.recipe.load import load_recipe
from orchestrator.runtimes import DEFAULT_RUNTIME

DEVICE_NEEDS = DEFAULT_RUNTIME.runner.device_needs
SERVER_NEEDS = DEFAULT_RUNTIME.runner.server_needs


def flags_on(needs, recipe="tvm-runtime", abi="host", **flags):
    plan = plan_runner(load_recipe(recipe), BuildOptions(abis=[abi], flags=flags), needs)
    return {flag.name for flag in plan.flags if flag.value}


@pytest.mark.linux
def test_only_the_needed_feature_is_added():
    assert flags_on(SERVER_NEEDS) - flags_on(()) == {"USE_RPC"}
    assert flags_on(DEVICE_NEEDS["opencl"]) - flags_on(()) == {"USE_OPENCL"}
    assert "USE_RPC" in flags_on(SERVER_NEEDS, USE_RPC="ON")


@pytest.mark.parametrize(
    ("needs", "options", "message"),
    [
        (SERVER_NEEDS, {"USE_RPC": "OFF"}, "but USE_RPC=OFF"),
        (SERVER_NEEDS, {"recipe": "lapack"}, "no feature of lapack"),
        ((), {"recipe": "lapack"}, "does not build tvm_runner"),
        ((), {"abi": "all"}, "one ABI"),
    ],
)
@pytest.mark.linux
def test_a_plan_that_cannot_run(needs, options, message):
    with pytest.raises(UsageError, match=message):
        flags_on(needs, **options)


@pytest.mark.parametrize(
    ("abi", "serial", "root", "message"),
    [
        ("x86", "A", Path(), "two targets"),
        ("host", "A", None, "this computer"),
        ("x86_64", None, Path("nowhere"), "linker64 is not there"),
    ],
)
def test_a_target_that_makes_no_sense(abi, serial, root, message):
    with pytest.raises(UsageError, match=message):
        select_target(abi, 24, serial, root)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"on": "gpu"}, "cannot run on"),
        ({"inputs": [Path("x.npy")]}, "x.npy is not a file"),
        ({"outputs": [Path()]}, "not a regular file"),
        ({"outputs": [Path("absent/y.npy")]}, "folder"),
        ({"outputs": [Path("m.so")]}, "overwrite the model"),
        ({"outputs": [Path("y.npy"), Path("y.npy")]}, "overwrite another output"),
    ],
)
def test_slips_show_before_a_build(tmp_path, monkeypatch, fields, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=message):
        run(Invocation(Path("m.so"), **fields), load_recipe("tvm-runtime"), BuildOptions())


@pytest.mark.parametrize(
    ("output", "what"),
    [
        ("x.npy", "an input"),
        ("folder/../x.npy", "an input"),
        ("same.npy", "an input"),
        ("right.npy", "an expected result"),
        ("notes.txt", "a file that is not a .npy file"),
        ("archive.npy", "a file that is not a .npy file"),
    ],
)
def test_an_output_destroys_nothing(tmp_path, monkeypatch, output, what):
    monkeypatch.chdir(tmp_path)
    for name in ("x.npy", "right.npy"):
        np.save(name, np.arange(3))
    Path("folder").mkdir()
    Path("same.npy").hardlink_to("x.npy")
    Path("notes.txt").write_text("mine")
    Path("archive.npy").write_bytes(b"PK\3\4")
    with pytest.raises(UsageError, match=f"would overwrite {what}"):
        Invocation(Path("m.so"), [Path("x.npy")], [Path(output)], expected=[Path("right.npy")])


def test_an_output_replaces_a_result_or_an_empty_file_but_no_part_of_the_model(tmp_path):
    np.save(result := tmp_path / "y.npy", np.arange(3))
    (empty := tmp_path / "net.bin").touch()
    call = Invocation(tmp_path / "net.param", outputs=[result, empty])
    with pytest.raises(UsageError, match=r"net\.bin would overwrite the model"):
        call.check_outputs([empty])


def test_a_failure_names_the_users_files_and_the_signal():
    outcome = Outcome("phone", 139, ("cannot read ./input-1.npy.", "input-10.npy"))
    names = {"input-1.npy": Path(r"my \1.npy")}
    assert outcome.detail(names) == "[phone] cannot read my \\1.npy.\n[phone] input-10.npy"
    assert outcome.ending == "crashed on phone with SIGSEGV"
