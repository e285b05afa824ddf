"""The ways in which netlib's CLAPACK gives wrong answers, each tried on ours."""

from functools import cache

import numpy as np
import pytest

from orchestrator.android.abi import HOST
from tests.support.lapack import run_program


@cache
def printed(abi):
    lines = map(str.split, run_program(abi, "conventions").splitlines())
    return {name: (float(first), float(second)) for name, first, second in lines}


def test_zgesv_takes_int_and_std_complex(abi):
    results = printed(abi)
    expected = np.linalg.solve([[1 + 1j, 2], [3, 4 - 1j]], [5 + 2j, 6 - 3j])
    assert results["zgesv.info"] == (0, 0)
    solution = [complex(*results["zgesv.x0"]), complex(*results["zgesv.x1"])]
    np.testing.assert_allclose(solution, expected, rtol=1e-14)


def test_integers_have_32_bits(abi):
    results = printed(abi)
    assert results["dgesv.info"] == (0, 0)
    assert results["dgesv.x"] == pytest.approx((1, 2), rel=1e-14)
    assert results["dgesv.pivots"] == (2, 2)
    assert results["dgesv.neighbours"] == (77, 77)


@pytest.mark.parametrize(
    ("query", "fact"), [("E", "epsneg"), ("p", "eps"), ("S", "smallest_normal"), ("O", "max")]
)
def test_machine_constants(abi, query, fact):
    expected = tuple(float(getattr(np.finfo(dtype), fact)) for dtype in ("float32", "float64"))
    assert printed(abi)[f"lamch.{query}"] == expected


def test_real_functions_return_their_own_precision(abi):
    assert [printed(abi)[name][0] for name in ("sdot", "ddot", "slange")] == [11, 11, 5]


@pytest.mark.parametrize("precision", "cz")
def test_complex_functions_return_by_value(abi, precision):
    x, y = [1 + 2j, 3 + 4j], [5 + 6j, 7 + 8j]
    assert complex(*printed(abi)[f"{precision}dotc"]) == np.vdot(x, y)
    assert complex(*printed(abi)[f"{precision}dotu"]) == np.dot(x, y)


def test_tuning_sees_the_name_of_the_routine(abi):
    assert printed(abi)["ilaenv.block"] == (32, 64)
    assert printed(abi)["ilaenv.accumulate"][0] == 2


def rounds(abi):
    return 20_000 if abi == HOST else 1_000


def test_dgeev_is_right_on_four_threads(abi):
    assert run_program(abi, "threads", rounds(abi)) == "same\n"


def test_dgeev_is_wrong_on_four_threads_without_the_patch(abi):
    # It stops at the first wrong result, so the generous limit costs nothing.
    assert run_program(abi, "threads_unpatched", 100 * rounds(abi)) == "wrong\n"
