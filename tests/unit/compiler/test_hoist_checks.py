from orchestrator.runtimes.tvm.compiler.ir.graph import Check, Measure
from orchestrator.runtimes.tvm.compiler.ir.verify import verify
from orchestrator.runtimes.tvm.compiler.passes.hoist_checks import hoist_checks
from tests.support.ir import open_size


def problems(graph):
    checks = {i: step for i, step in enumerate(graph.steps) if isinstance(step, Check)}
    return {i: [each.problem for each in check.conditions] for i, check in checks.items()}


def test_checks_come_first_in_their_order_and_once(sketch):
    x = sketch.input(n := open_size(), m := open_size())
    sketch.site.require(n > 2, "first")
    y = sketch.doubled(x)
    sketch.site.require(n > 2, "the same")
    sketch.site.require(m > 2, "another size of the same name")
    sketch.site.require(n > 3, "another bound")
    hoist_checks(sketch.graph)
    assert problems(sketch.graph) == {
        0: ["first", "another size of the same name", "another bound"]
    }
    assert sketch.graph.steps[1:] == [x, y]


def test_a_check_waits_for_the_size_that_is_measured(sketch):
    x = sketch.input(n := open_size(), dtype="int64")
    sketch.site.require(n > 0, "early")
    (size,) = sketch.site.measured([x[[0]]])
    sketch.doubled(x)
    sketch.site.require(size > 2, "late")
    hoist_checks(sketch.graph)
    measure = list(map(type, sketch.graph.steps)).index(Measure)
    assert problems(sketch.graph) == {0: ["early"], measure + 1: ["late"]}
    verify(sketch.graph)


def test_without_conditions_there_is_no_check(sketch):
    x = sketch.input(3)
    hoist_checks(sketch.graph)
    assert sketch.graph.steps == [x]
