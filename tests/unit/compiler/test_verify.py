import pytest

from orchestrator.runtimes.tvm.compiler.ir.graph import External
from orchestrator.runtimes.tvm.compiler.ir.verify import verify
from orchestrator.runtimes.tvm.compiler.ops import moves
from tests.support.ir import open_size


def test_a_sound_graph_passes_until_a_step_comes_too_early(sketch):
    x = sketch.input(size := open_size(), dtype="int64")
    sketch.site.require(size > 0, "empty")
    filled = moves.broadcast(sketch.site, sketch.counting(1), sketch.site.measured([x[[0]]]))
    sketch.graph.outputs = [sketch.doubled(filled)]
    verify(sketch.graph)
    sketch.graph.steps.insert(-1, sketch.graph.steps.pop())
    with pytest.raises(
        AssertionError, match=r"^double reads a tensor that nothing before it gives$"
    ):
        verify(sketch.graph)


def stray_size_in_a_shape(sketch, x):
    moves.broadcast(sketch.site, x, [open_size(), *x.shape])


def stray_size_in_an_element(sketch, x):
    sketch.site.formula([3], lambda at: x[[*at, open_size()]])


def stray_size_in_a_check(sketch, x):
    sketch.site.require(open_size() > 2, "too short")


def wrong_type(sketch, x):
    sketch.doubled(x).dtype = "int32"


def turned_argument(sketch, x):
    sketch.graph.add_call(External("sort", [moves.swap_last_axes(sketch.site, x)], []))


def turned_output(sketch, x):
    sketch.graph.outputs = [moves.swap_last_axes(sketch.site, x)]


def missing_output(sketch, x):
    sketch.graph.outputs = [sketch.graph.formula("lost", x.shape, lambda *at: x[at])]


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (stray_size_in_a_shape, "step uses a size that nothing before it gives"),
        (stray_size_in_an_element, "step uses a size that nothing before it gives"),
        (stray_size_in_a_check, "a check uses a size that nothing before it gives"),
        (wrong_type, "double is int32, but its elements are float32"),
        (turned_argument, "an input of sort is not in row-major order"),
        (turned_output, "an output is missing, or not in row-major order"),
        (missing_output, "an output is missing, or not in row-major order"),
    ],
)
def test_each_broken_rule_is_named(sketch, damage, fault):
    damage(sketch, sketch.input(3, 4))
    with pytest.raises(AssertionError, match=f"^{fault}$"):
        verify(sketch.graph)
