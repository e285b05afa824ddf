"""What the OpenCL tests compile. All but Operators hold what TVM's own schedules seldom emit."""

from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T


@I.ir_module
class Kernels:
    @T.prim_func(s_tir=True)
    def scalars(data: T.handle, a: T.int8, b: T.int32, c: T.int64, d: T.float32, e: T.float64):
        n = T.int32()
        x = T.match_buffer(data, (n,), "float32")
        for block in T.thread_binding((n + 63) // 64, "blockIdx.x"):
            for thread in T.thread_binding(64, "threadIdx.x"):
                if block * 64 + thread < n:
                    x[block * 64 + thread] = (
                        x[block * 64 + thread] * d
                        + T.Cast("float32", a)
                        + T.Cast("float32", b)
                        + T.Cast("float32", T.shift_right(c, T.int64(32)))
                        + T.Cast("float32", e)
                    )

    @T.prim_func(s_tir=True)
    def add(x: T.Buffer((4,), "float32"), amount: T.float32, room: T.int32):
        """Two launches, which share a workspace of `room` floats."""
        workspace = T.alloc_buffer((room,), "float32")
        for block in T.thread_binding(4, "blockIdx.x"):
            workspace[block * (room // 4)] = x[block] + amount
        for block in T.thread_binding(4, "blockIdx.x"):
            x[block] = workspace[block * (room // 4)]


@I.ir_module
class HalfScalar:
    @T.prim_func(s_tir=True)
    def add(x: T.Buffer((4,), "float32"), amount: T.float16, room: T.int32):
        for block in T.thread_binding(4, "blockIdx.x"):
            x[block] = x[block] + T.Cast("float32", amount)


@I.ir_module
class DynamicSharedMemory:
    @T.prim_func(s_tir=True)
    def reverse(x: T.Buffer((4,), "float32")):
        for thread in T.thread_binding(4, "threadIdx.x"):
            shared = T.alloc_buffer((4,), "float32", scope="shared.dyn")
            shared[thread] = x[thread]
            x[thread] = shared[3 - thread]


@I.ir_module
class Textures:
    @T.prim_func(s_tir=True)
    def fill(data: T.handle):
        x = T.match_buffer(data, (1, 1, 4, 4, 4), "float32", scope="global.texture")
        for row in T.thread_binding(4, "blockIdx.x"):
            for column in T.thread_binding(4, "threadIdx.x"):
                for channel in T.vectorized(4):
                    x[0, 0, row, column, channel] = T.float32(1)


@I.ir_module
class Operators:
    @R.function
    def elementwise(x: R.Tensor(("n", 8), "float32"), y: R.Tensor(("n", 8), "float32")):
        with R.dataflow():
            result = R.exp(x) * y + R.const(1.5)
            R.output(result)
        return result

    @R.function
    def reduction(x: R.Tensor(("n", 300), "float32")):
        with R.dataflow():
            result = R.sum(x, axis=1)
            R.output(result)
        return result

    @R.function
    def matmul(x: R.Tensor(("n", 24), "float32"), y: R.Tensor((24, 40), "float32")):
        with R.dataflow():
            result = R.matmul(x, y)
            R.output(result)
        return result
