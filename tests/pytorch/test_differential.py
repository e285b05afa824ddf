"""Every operator on edge values, with poisoned memory. ORCHESTRATE_TEST_SEED gives other values."""

from functools import cache

import numpy as np
import pytest
import torch

from orchestrator import api
from orchestrator.errors import InputError
from orchestrator.runtimes.tvm.compiler.frontends.torch import importer
from orchestrator.runtimes.tvm.compiler.frontends.torch.graph import OPERATORS, in_simple_operators
from tests.operators.judge import difference
from tests.pytorch.cases import CASES
from tests.support import in_process
from tests.support.torch_programs import export

pytestmark = [pytest.mark.full, pytest.mark.linux]
api.allow_lstsq_export()


@cache
def usual(number, dtype):
    """The case without what PyTorch refuses in this type, and its first input."""
    _, arrays = next(CASES[number].trials(dtype))
    return CASES[number].accepting(arrays), arrays


def parameters(count=None):
    """With the first `count` types that PyTorch takes."""
    return [
        pytest.param(number, dtype, id=f"{case.name}-{dtype}")
        for number, case in enumerate(CASES)
        for dtype in [each for each in case.dtypes if usual(number, each)[0].text][:count]
    ]


def outcome(run, arrays, poison):
    with in_process.poisoned(poison):
        try:
            return run(arrays)
        except (IndexError, ValueError) as error:
            return str(error)


def faults(case, run, inputs, arrays, dtype, limits=()):
    """`limits` are the errors with which it may refuse what PyTorch takes."""
    ours, again = (outcome(run, inputs, poison) for poison in (0x01, 0xAA))
    expected = case.expected(arrays)
    if isinstance(ours, str):
        if ours not in limits and None not in expected.values():
            yield f"it fails: {ours}"
        return
    if [x.tobytes() for x in ours] != [x.tobytes() for x in again]:
        yield "it gives memory that it never wrote"
    # Where PyTorch refuses, a well defined result will do.
    if None in expected.values():
        return
    results = iter(ours)
    for expression, theirs in expected.items():
        if fault := difference([next(results) for _ in theirs], theirs, dtype):
            yield f"{expression}: {fault}"


def compiled(file):
    try:
        imported = importer.load(file, {})
    except InputError as error:
        pytest.fail(f"{error.message}: {error.detail}", pytrace=False)
    return in_process.runner(imported.graph, imported.stand_ins), imported.graph.limits


@pytest.mark.parametrize(("number", "dtype"), parameters())
def test_with_open_sizes(number, dtype, tmp_path):
    (case, first), found = usual(number, dtype), []
    runner, limits = compiled(case.exported(tmp_path, first, "open"))
    with runner as run:
        for label, arrays in CASES[number].trials(dtype):
            is_usual = all(arrays[name].shape == first[name].shape for name in first)
            each = faults(case, run, [*arrays.values()], arrays, dtype, () if is_usual else limits)
            found += [f"{label}: {fault}" for fault in each]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(("number", "dtype"), parameters(1))
def test_with_fixed_sizes(number, dtype, tmp_path):
    """PyTorch traces other graphs for the sizes 0 and 1."""
    found = []
    for label, arrays in [*CASES[number].trials(dtype)][-2:]:
        if (case := CASES[number].accepting(arrays)).text:
            with compiled(case.exported(tmp_path, arrays, "fixed"))[0] as run:
                each = faults(case, run, [*arrays.values()], arrays, dtype)
                found += [f"{label}: {fault}" for fault in each]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(("number", "dtype"), parameters(2))
def test_on_constants(number, dtype, tmp_path):
    """Most of these are worked out while compiling."""
    trials = [arrays for _, arrays in CASES[number].trials(dtype)][: len(CASES[number].kinds)]
    arrays = next(each for each in reversed(trials) if CASES[number].accepting(each).text)
    case = CASES[number].accepting(arrays)
    with compiled(case.exported(tmp_path, arrays, "constant"))[0] as run:
        found = list(faults(case, run, [np.zeros(1, "float32")], arrays, dtype))
    assert not found, "\n".join(found)


def test_pytorch_takes_every_expression_in_some_type():
    for number, case in enumerate(CASES):
        taken = {each for dtype in case.dtypes for each in usual(number, dtype)[0].expressions}
        assert taken == set(case.expressions)


def test_every_operator_has_a_case(tmp_path):
    tested = set()
    for number, case in enumerate(CASES):
        waiting = set(case.expressions)
        for part, arrays in (usual(number, dtype) for dtype in case.dtypes):
            if waiting.intersection(part.expressions):
                waiting -= set(part.expressions)
                program = torch.export.load(part.exported(tmp_path, arrays, "open"))
                targets = (node.target for node in in_simple_operators(program).graph.nodes)
                tested |= {getattr(target, "__name__", "") for target in targets}
    assert OPERATORS.keys() - tested - {name.partition(".")[0] for name in tested} == set()


def test_remainders_halves_overflow_and_nan(tmp_path):
    def function(x, half, row):
        return [
            *(x[:2] % 0.3, x[:2] // 0.1, x[2].cosh()),
            *(torch.nn.functional.normalize(half, dim=0), half * 1e-8 * 1e4),
            *(row.argmax(), row.argmin(), row.amax(), *row.sort(), row.topk(2).indices),
        ]

    inputs = np.float32([1, 1.5, 89]), np.float16([300, 400]), np.float32([3, 9, np.nan, 1, 2])
    with compiled(export(tmp_path, function, *map(torch.tensor, inputs)))[0] as run:
        results = run(inputs)
    expected = [[0.1, 0.3], [9, 14], 2.2448e38, [0.6, 0.8], [0.0298, 0.03994]]
    expected += [2, 2, np.nan, [1, 2, 3, 9, np.nan], [3, 4, 0, 1, 2], [2, 1]]
    for ours, right in zip(results, expected, strict=True):
        np.testing.assert_allclose(ours, right, rtol=1e-3)
