"""Operators on single elements, and along axes."""

from tests.operators.case import ALL, FINITE, MODERATE, Given, case
from tests.operators.cases.inputs import CUBE, FLOATS, NUMBERS, ROWS

UNARY = """Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Ceil Celu Clip Cos Cosh Elu Erf Exp Floor
    Gelu HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu Log Mish Neg Not Reciprocal Relu Round
    Selu Sigmoid Sin Sinh Softplus Softsign Sqrt Tan Tanh ThresholdedRelu
    Celu<alpha=2.0> Elu<alpha=0.0> Gelu<approximate="tanh"> IsInf<detect_negative=0>
    LeakyRelu<alpha=0.0>"""
BINARY = """Add And BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less
    LessOrEqual Max Mean Min Mod<fmod=1> Mul Or PRelu Pow Sub Sum Xor
    BitShift<direction="LEFT"> BitShift<direction="RIGHT">"""
WHOLE = ("int32", "int8", "int16", "int64", "uint8", "uint16", "uint32", "uint64")

ELEMENTS = [
    *(case(f"{name}(x)", x=ROWS) for name in UNARY.split()),
    # ONNX Runtime takes large whole numbers through float32, which rounds them and overflows.
    *(
        case(f"Shrink{settings}(x)", x=ROWS, types=types, kinds=kinds)
        for settings in ("", "<bias=1.5,lambd=2.0>")
        for types, kinds in ((FLOATS, ALL), (WHOLE, FINITE))
    ),
    case("Sign(x)", x=ROWS),
    *(case(f"{name}(x, z)", x=ROWS, z="B") for name in BINARY.split()),
    *(case(f"{name}(x, x)", x=ROWS) for name in ("Sub", "Div", "Equal", "LessOrEqual")),
    *(case(f"{name}(x, c)", x=ROWS, c=c) for name in ("Mul", "Max") for c in (0.0, 3.0)),
    *(case("Div(x, c)", x=ROWS, c=c, types=FLOATS) for c in (0.0, 3.0)),
    *(case("Pow(x, c)", x=ROWS, c=c, types=FLOATS) for c in (0.0, 0.5, 2.0, 3.0, -1.0)),
    *(case(f"{name}(c, x)", x=ROWS, c=0.0) for name in ("Sub", "Div", "Min")),
    case("a = Less(x, z) y = Not(a)", x=ROWS, z=ROWS),
    case("a = Div(x, c) y = Floor(a)", x=ROWS, c=0.1, types=("float32", "float64")),
    case("a = Exp(x) b = ReduceSum(a, axes) y = Log(b)", x=ROWS, axes=[1], types=("float32",)),
    case("Pow(x, n)", x=ROWS, n=Given("B", "int64", -3, 4), types=FLOATS),
    case("Mod(x, z)", x=ROWS, z="B", types=WHOLE),
    *(
        case(f"{name}(x, c)", x=ROWS, c=-1.0, types=WHOLE[:4], kinds=FINITE)
        for name in ("Div", "Mod")
    ),
    case("Sum(x, z, x)", x=ROWS, z="A, 1", kinds=MODERATE),
    *(case(f"{name}(x)", 29, x=ROWS) for name in ("Expm1", "Log1p")),
    case("Clip(x, low, high)", x=ROWS, low="", high=""),
    case("Clip(x, low)", x=ROWS, low=1.0),
    case("Clip<min=-1.0>(x)", 6, x=ROWS),
    case("Selu(x)", 6, x=ROWS),
    case("Where(c, x, z)", c=Given("A, 1", "bool"), x=ROWS, z="B"),
    *(case(f"Cast<to={to}>(x)", x=ROWS) for to in (1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 13)),
    # Beyond uint32, ONNX Runtime's result depends on the element's place in a vector.
    case("Cast<to=12>(x)", x=ROWS, kinds=FINITE),
    case("CastLike(x, z)", x=ROWS, z=Given("1", "int32")),
    case("y, mask = Dropout(x)", x=ROWS),
    case("com.microsoft.Gelu(x)", x=ROWS, types=("float32",)),
    *(
        case(f"com.microsoft.{name}(x, z)", x=ROWS, z="B", types=("float32",), kinds=MODERATE)
        for name in ("BiasGelu", "FastGelu")
    ),
]

REDUCTIONS = "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare"
# For other types, ONNX Runtime rounds each exponential, and ONNX's own code changes the type.
JUDGED = {"LogSum": FLOATS, "LogSumExp": FLOATS, "SumSquare": (*FLOATS, "int32", "int64")}
ALONG_AXES = [
    *(
        case(
            f"Reduce{name}<keepdims={keeps}>(x, axes)",
            x=ROWS,
            axes=[axis],
            sizes=sizes,
            kinds=MODERATE,
            types=JUDGED.get(name, ()),
        )
        for name in REDUCTIONS.split()
        for keeps, axis, sizes in ((0, -1, (3, 7 if name == "Prod" else 37)), (1, 0, (5, 37)))
    ),
    *(case(f"Reduce{name}<axes=[0, 2]>(x)", 11, x=CUBE, kinds=FINITE) for name in ("Max", "Sum")),
    case("ReduceSum(x, axes)", x=ROWS, axes=[1], types=("int32",), kinds=("extreme",)),
    *(case(f"Reduce{name}(x)", x=ROWS, kinds=FINITE) for name in ("Mean", "Min")),
    *(
        case(f"Reduce{name}<noop_with_empty_axes=1>(x)", x=ROWS, kinds=FINITE, types=FLOATS)
        for name in ("L1", "SumSquare")
    ),
    *(
        case(f"{name}<{settings}>(x)", x=ROWS)
        for name in ("ArgMax", "ArgMin")
        for settings in ("axis=0", "axis=-1,keepdims=0", "axis=1,select_last_index=1")
    ),
    *(
        case(f"{name}<axis={axis}>(x)", opset, x=CUBE, kinds=kinds, types=types)
        for name, kinds, types in (
            ("Softmax", MODERATE, FLOATS),
            ("LogSoftmax", MODERATE, FLOATS[:2]),
            # With a NaN, ONNX Runtime's float64 kernel gives logarithms above 0.
            ("LogSoftmax", FINITE, FLOATS[2:]),
            # It has none for this, and ONNX's own code misreads the old opset.
            ("Hardmax", NUMBERS, FLOATS[:2]),
        )
        for opset, axis in ((11, 1), (13, 1), (13, -1))
    ),
    case("Softmax(x)", 11, x=CUBE, kinds=MODERATE),
    *(case(f"LpNormalization<p={p}>(x)", x=ROWS, kinds=MODERATE) for p in (1, 2)),
    case("CumSum(x, axis)", x=CUBE, axis=1, kinds=MODERATE),
    case("CumSum<exclusive=1,reverse=1>(x, axis)", x=ROWS, axis=-1, kinds=MODERATE),
    case("CumProd(x, axis)", 26, x=ROWS, axis=0, kinds=MODERATE),
    case("v, i = TopK(x, k)", x=ROWS, k=[5]),
    case("v, i = TopK<axis=0,largest=0>(x, k)", x=ROWS, k=[1]),
    case("v, i = TopK(x, k)", x=ROWS, k=[0], types=FLOATS),
    case("v, i = TopK<largest=0>(x, k)", x=ROWS, k=Given("1", "int64", 0, "B + 1")),
    case("v, i = TopK(x, k)", 10, x=ROWS, k=[3]),
    case("v, i = TopK<k=2>(x)", 9, x=ROWS),
]
