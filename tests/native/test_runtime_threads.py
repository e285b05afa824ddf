"""How many threads a parallel loop gets and where they run, on the core layouts of phones."""

import pytest

from tests.support.runtime import run_program

CLOCK, CAPACITY = "cpufreq/cpuinfo_max_freq", "cpu_capacity"
ONE_THREE_FOUR = {CLOCK: [2016] * 4 + [2803] * 3 + [3187]}
FREE = 0


@pytest.fixture
def loops(abi, tmp_path, monkeypatch):
    """For each `loop` step, the mask that each task's thread is bound to. The caller's is first."""
    for name in ("TVM_NUM_THREADS", "OMP_NUM_THREADS", "TVM_BIND_THREADS"):
        monkeypatch.delenv(name, raising=False)

    def run(layout, *steps, **variables):
        for name, values in layout.items():
            for core, value in enumerate(values):
                (file := tmp_path / f"cpu{core}" / name).parent.mkdir(parents=True, exist_ok=True)
                file.write_text(f"{value}\n")
        lines = run_program(abi, "threads", tmp_path, *steps, env=variables).stdout.splitlines()
        return [list(bytes.fromhex(line)) for line in lines]

    return run


LAYOUTS = {
    "2+6, all large": ({CLOCK: [3532] * 6 + [4320] * 2}, 8),
    "2+6": ({CLOCK: [1800] * 6 + [2200] * 2, CAPACITY: [400] * 6 + [1024] * 2}, 8),
    "2+6, very little": ({CLOCK: [1800] * 6 + [2200] * 2, CAPACITY: [200] * 6 + [1024] * 2}, 2),
    "1+3+4 by clock": (ONE_THREE_FOUR, 4),
    "1+3+4": (ONE_THREE_FOUR | {CAPACITY: [325] * 4 + [870] * 3 + [1024]}, 4),
    "4+4 by clock": ({CLOCK: [1900] * 4 + [2400] * 4}, 4),
    "4+4 at one clock": ({CLOCK: [2000] * 8, CAPACITY: [420] * 4 + [1024] * 4}, 4),
    "4+4 of one design": ({CLOCK: [2300] * 4 + [1800] * 4, CAPACITY: [1024] * 4 + [800] * 4}, 8),
    "uniform": ({CLOCK: [2000] * 8}, 8),
    "unreadable": ({}, 8),
    "partly readable": ({CLOCK: [2000, 3000, "<unknown>"]}, 8),
    "hyperthreads": ({"topology/thread_siblings_list": ["0,4", "1,5", "2,6", "3,7"] * 2}, 4),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_it_takes_the_cores_that_help_and_binds_nothing(loops, name):
    layout, count = LAYOUTS[name]
    assert loops(layout, "loop") == [[FREE] * count]


def test_it_follows_the_cores_that_are_allowed(loops):
    masks = {"01": 1, "07": 3, "ff": 4, "c0": 2, "81": 1, "7f": 3}
    steps = [step for mask in masks for step in (f"allow={mask}", "loop")]
    assert loops(ONE_THREE_FOUR, *steps) == [[FREE] * count for count in masks.values()]


def test_a_number_of_threads_is_met_as_far_as_cores_are_allowed(loops):
    found = loops(ONE_THREE_FOUR, "loop", "allow=03", "loop", TVM_NUM_THREADS="6")
    assert found == [[FREE] * 6, [FREE] * 2]


def test_binding_on_request_leaves_the_caller_free(loops):
    assert loops(ONE_THREE_FOUR, "loop", TVM_BIND_THREADS="1") == [[FREE, 0xF0, 0xF0, 0xF0]]


def test_tvms_affinity_modes(loops):
    expected = {
        "1,0": [FREE, 0xF0, 0xF0, 0xF0],
        "-1,0": [FREE, 0x0F, 0x0F, 0x0F],
        "1,2": [FREE, 0x90],
        "-2,0,6,5,1,1,9": [FREE, 0x20, 0x02],
        "-3,2,0,1,2": [FREE, 0x07],
        "-2,0": [FREE],
    }
    steps = [step for wish in expected for step in (f"configure={wish}", "loop")]
    assert loops(ONE_THREE_FOUR, *steps) == list(expected.values())
    assert loops(ONE_THREE_FOUR, *steps[:2], TVM_BIND_THREADS="0") == [[FREE] * 4]


def test_two_callers_with_barriers_errors_and_sleeping_workers(loops):
    assert loops({}, "allow=07", "stress", "loop") == [[FREE] * 3]
