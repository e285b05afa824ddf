from orchestrator.runtimes.tvm.compiler.ir.graph import Check, External, Routine
from orchestrator.runtimes.tvm.compiler.ir.verify import verify
from orchestrator.runtimes.tvm.compiler.ops import linalg
from orchestrator.runtimes.tvm.compiler.ops.elementwise import each
from orchestrator.runtimes.tvm.compiler.passes.prune import prune
from tests.support.ir import open_size


def test_what_no_output_needs_goes(sketch):
    x, unused = sketch.input(3, 3), sketch.input(2)
    kept = sketch.doubled(x)
    linalg.inverse(sketch.site, sketch.sum(kept, sketch.counting(3)))
    sketch.graph.outputs = [result := sketch.doubled(kept)]
    prune(sketch.graph)
    assert sketch.graph.steps == [x, unused, kept, result]
    assert set(sketch.graph.by_handle.values()) == {x, unused, kept, result}


def test_checks_stay_with_what_they_read(sketch):
    x = sketch.input(size := open_size())
    sketch.site.require(size > 2, "too short")
    sketch.site.require_all(truths := each(sketch.site, lambda value: value > 0, x), "negative")
    sketch.graph.outputs = [x]
    before = list(sketch.graph.steps)
    prune(sketch.graph)
    assert sketch.graph.steps == before and truths in before
    assert {Check, Routine} <= set(map(type, before))


def test_a_call_keeps_all_its_results_if_one_is_used(sketch):
    results = linalg.svd(sketch.site, sketch.input(3, 3), is_full=False)
    sketch.graph.outputs = [results[1]]
    prune(sketch.graph)
    _, call, *rest = sketch.graph.steps
    assert isinstance(call, External) and rest == results
    verify(sketch.graph)
