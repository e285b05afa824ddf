from orchestrator.runtimes.tvm.compiler.ops import linalg, moves, products, reductions
from orchestrator.runtimes.tvm.compiler.ops.elementwise import cast
from orchestrator.runtimes.tvm.compiler.passes.fuse import fuse


def kernels(sketch, *outputs):
    """The names in each, in the order in which they run."""
    sketch.graph.outputs = list(outputs)
    groups = fuse(sketch.graph)
    return [[n.name for n in groups[step].members] for step in sketch.graph.steps if step in groups]


def test_a_chain_is_one_kernel_and_dead_code_is_in_none(sketch):
    first = sketch.doubled(sketch.input(4), "a")
    sketch.doubled(first, "dead")
    assert kernels(sketch, sketch.doubled(first, "b")) == [["a", "b"]]


def test_a_value_that_is_read_twice_is_worked_out_once(sketch):
    first = sketch.doubled(sketch.input(4), "a")
    result = sketch.sum(first, sketch.doubled(first, "b"))
    assert kernels(sketch, result) == [["a", "b", "add"]]
    assert fuse(sketch.graph)[result].shared == {first}


def test_what_two_kernels_read_is_written(sketch):
    first = sketch.doubled(sketch.input(4), "a")
    results = sketch.doubled(first, "b"), sketch.doubled(first, "c")
    assert kernels(sketch, *results) == [["a"], ["b"], ["c"]]


def test_an_output_and_the_input_of_a_call_are_written(sketch):
    first = sketch.doubled(sketch.input(4, 4), "a")
    second = sketch.doubled(first, "b")
    result = sketch.sum(second, linalg.inverse(sketch.site, second))
    assert kernels(sketch, first, result) == [["a"], ["b"], ["add"]]


def test_what_is_broadcast_is_not_worked_out_for_each_row(sketch):
    row = sketch.doubled(sketch.input(4), "row")
    assert kernels(sketch, sketch.sum(sketch.input(3, 4), row)) == [["row"], ["add"]]


def test_a_view_needs_no_kernel_however_often_it_is_read(sketch):
    flipped = moves.flip(sketch.site, sketch.input(4), [0])
    results = sketch.doubled(flipped, "a"), sketch.sum(sketch.input(3, 4), flipped)
    assert kernels(sketch, *results) == [["a"], ["add"]]


def test_a_kernel_has_one_reduction_with_the_steps_around_it(sketch):
    x = sketch.doubled(sketch.input(3, 4), "before")
    rows = reductions.total(sketch.named("rows"), x, [1])
    result = reductions.total(sketch.named("all"), after := sketch.doubled(rows, "after"), [0])
    assert kernels(sketch, after) == [["before", "rows", "after"]]
    assert kernels(sketch, result) == [["before", "rows"], ["after", "all"]]


def test_a_product_takes_its_bias_but_no_work_into_its_inner_loop(sketch):
    x = sketch.doubled(sketch.input(3, 5), "before")
    sums = products.matmul(sketch.site, x, sketch.counting(5, 8))
    result = sketch.sum(sums, sketch.counting(8), "bias")
    assert kernels(sketch, result) == [["before"], ["matmul", "bias"]]
    assert fuse(sketch.graph)[result].anchor is sums


def test_a_product_reads_through_a_transpose_but_not_through_padding(sketch):
    x, weights = sketch.input(5, 5), sketch.counting(5, 8)
    turned = moves.transpose(sketch.site, x, [1, 0])
    assert kernels(sketch, products.matmul(sketch.site, turned, weights)) == [["matmul"]]
    padded = moves.pad(sketch.named("pad"), x, [(1, 1), (0, 0)], sketch.counting(1))
    assert kernels(sketch, products.matmul(sketch.site, padded, weights)) == [["pad"], ["matmul"]]


def test_a_table_of_positions_is_written(sketch):
    x, table = sketch.input(4), cast(sketch.named("table"), sketch.input(4), "int64")
    result = sketch.named("take").formula([4], lambda at: x[[table[at]]])
    assert kernels(sketch, result) == [["table"], ["take"]]


def test_a_long_chain_is_cut(sketch):
    x = sketch.input(4)
    for _ in range(100):
        x = sketch.doubled(x)
    assert list(map(len, kernels(sketch, x))) == [20, 40, 40]
