"""The cases of the differential test. Each runs in every type that PyTorch takes for it."""

from tests.operators.case import FINITE, MODERATE, Given
from tests.pytorch.case import case

FLOATS = ("float32", "float16", "float64")
WIDE = ("float32", "float64")
# For operators that only move elements.
SOME = ("float32", "float16", "int64", "uint8", "bool")
ROWS, CUBE, IMAGE = "A, B", "A, B, C", "A, 4, B, C"
IMAGES = {"sizes": (2, 9, 11), "types": FLOATS}


def calls(template, names):
    return ";".join(template.replace("$", name) for name in names.split())


def indices(shape, low, high, dtype="int64"):
    return Given(shape, dtype, low, high)


ELEMENTS = [
    case(calls("x.$()", "abs neg sign ceil floor trunc round relu isnan isinf isfinite"), x=ROWS),
    case(calls("x.$()", "acos acosh asin asinh atan atanh cos cosh sin sinh tan tanh"), x=ROWS),
    case(calls("x.$()", "erf exp expm1 log log1p log2 log10 sqrt rsqrt reciprocal"), x=ROWS),
    case("x.round(decimals=1); x.round(decimals=-1); x.nan_to_num(); x.frac(); x.square()", x=ROWS),
    case("x.sigmoid(); f.gelu(x); f.gelu(x, approximate='tanh'); f.prelu(x, y)", x=ROWS, y="1"),
    case(calls("f.$(x)", "relu6 silu elu selu celu leaky_relu hardswish hardsigmoid"), x=ROWS),
    case(calls("f.$(x)", "softplus mish logsigmoid softsign hardshrink softshrink"), x=ROWS),
    case(calls("x.$()", "float half double long int short char byte bool"), x=ROWS),
    case("x + y; x - y; x * y; x / y; x.maximum(y); x.minimum(y); x.atan2(y)", x=ROWS, y="B"),
    case(
        "x.add(y, alpha=3); x.sub(y, alpha=2); x.add(2, alpha=0.5)", x=ROWS, y=ROWS, kinds=MODERATE
    ),
    case("x + 0.1; 3 - x; x * 1e-8; x * 70000; x / 1e5; x + 1e5; 2 / x; x * 0; x + True", x=ROWS),
    case("x + 300; x * -1; x - 2**40; x.maximum(y); x * y; y * x; x / y; x + y", x=ROWS, y=""),
    case("x % y; x.fmod(y); x // y; x.div(y, rounding_mode='trunc')", x=ROWS, y=ROWS),
    case("x % 3; x % -3; x // 3; x // -1; x.fmod(-3); x.div(2, rounding_mode='trunc')", x=ROWS),
    case("x % 0.3; x // 0.1; x.fmod(0.7); x.div(0.1, rounding_mode='trunc')", x=ROWS),
    case("7 % x; 7 // x", x=ROWS),
    case(calls("x ** $", "1 2 3 8 2.0 0.5 -0.5 -1.0 -2.0 0.3 0.0"), x=ROWS),
    case("x ** y; 2 ** x; 0.5 ** x; x ** -1; x ** 9", x=ROWS, y=ROWS, types=FLOATS),
    case(calls("x $ y", "< <= > >= == != & | ^") + "; ~x", x=ROWS, y=ROWS),
    case("x < 0.1; x == 0.1; x >= 300; x != -1; x <= nan; x > 1e5; x == True; x & 5", x=ROWS),
    case(calls("x.logical_$(y)", "and or xor") + "; x.logical_not()", x=ROWS, y=ROWS),
    case("x.clamp(y, z); x.clamp(min=y); x.clamp(max=z)", x=ROWS, y=ROWS, z="B"),
    case(
        "x.clamp(0, 2); x.clamp(2, 1); x.clamp(max=0.5); x.clamp(nan); f.hardtanh(x, 0, 3)", x=ROWS
    ),
    case(
        "x.where(c, y); torch.where(c, 2, x); x.where(c, 0.1); x.masked_fill(c, 1)",
        x=ROWS,
        y="B",
        c=Given(ROWS, "bool"),
    ),
    *(
        case(f"x + {y}; x * {y}; {y} / x; x < {y}; x == {y}; {y}.maximum(x)", x=ROWS, **{y: spec})
        for y, spec in {
            "byte": Given("B", "uint8"),
            "long": Given("B", "int64"),
            "half": Given("B", "float16"),
            "one_long": Given("", "int64"),
            "one_double": Given("", "float64"),
        }.items()
    ),
    case("x * x.shape[1]; x / x.shape[1]; x < x.shape[1]; x + x.shape[1] ** 0.5", x="2, B"),
    case("torch._assert_async((x > 0).any(), 'none') or x + x", x=ROWS, types=["float32"]),
    case("aten._assert_scalar(x.shape[1] % 2 == 1, 'even') or x + x", x=ROWS, types=["float32"]),
]

REDUCTIONS = [
    case("x.sum(); x.sum(1); x.sum((0, 2), True); x.mean(); x.mean(-1)", x=CUBE, kinds=FINITE),
    case("x.sum(1); x.sum(0, dtype=torch.float64); x.mean(1); x.nansum(1)", x=ROWS, kinds=MODERATE),
    case("x.prod(0); x[:, :2].prod(); x.cumprod(0); x.cumsum(1)", x=ROWS, kinds=MODERATE),
    case("x.amax(1); x.amin((0, 2), True); x.max(); x.min(); x.aminmax(dim=1)", x=CUBE),
    case("x.max(1); x.min(0, True); x.argmax(); x.argmin(1); x.argmax(0, True)", x=ROWS),
    case("x.any(); x.any(1); x.any((0, 1), True); x.any(()); x.all(); x.all(0)", x=ROWS),
    case(
        "x.var(); x.std(1); x.var(0, correction=0); x.var(0, correction=5)",
        x=ROWS,
        kinds=MODERATE,
    ),
    # With an infinity, PyTorch's running mean depends on where in the row it stands.
    case("torch.var_mean(x, 1)", x=ROWS, kinds=FINITE),
    case(
        calls("linalg.vector_norm(x, $, 1)", "0 1 2 3 0.5 -1 inf -inf") + "; f.normalize(x)",
        x=ROWS,
        kinds=MODERATE,
    ),
    case("x.softmax(1); x.log_softmax(0); x.logsumexp(1); x.softmax(0, torch.float64)", x=ROWS),
    case("x.sort(stable=True); x.sort(dim=0, descending=True, stable=True); x.sort()[0]", x=ROWS),
    # PyTorch leaves the order of equal values open.
    case("x.topk(3)[0]; x.topk(1, 0, False)[0]; x.topk(0); x.gather(1, x.topk(2)[1])", x=ROWS),
    case("x.topk(x.shape[1] // 2)[0]", x=ROWS, types=["float32"]),
    case(
        calls("x.$(0)", "sum mean prod amax max argmin any cumsum softmax sort flip squeeze")
        + "; x.topk(1); x.var(correction=0); x.permute(()); x.repeat(2); x.expand(3)",
        x="",
        types=SOME,
    ),
]

MOVES = [
    case(text, **{"x": CUBE, "types": SOME} | others)
    for text, others in {
        "x[:, 1:-1:2]; x[1:]; x[..., -3:]; x[:, :99]; x[:, 5:2]; x[:, -99:3]": {},
        "x[-1]; x[:, 2]; x[..., 0]; x.narrow(1, 1, 2)": {},
        "x.permute(2, 0, 1); x.mT.flatten(); x[None].squeeze(0); x.flatten(1); x.detach()": {},
        "x.flip(0, -1); x.repeat(2, 1, 1, 3); x[:, None].expand(-1, 3, -1, -1); x.clone()": {},
        "x.roll(2, 1); x.tril(-1); x.triu(2); x.diagonal(1, 1, 2); x.diagonal(-20, 2, 1)": {},
        "x.split([4, 0, 2], 1); x.chunk(4, 1); x.unbind(1)": {"x": "A, 6"},
        "torch.cat([x, y, x], 1); torch.stack([x, x], -1); torch.cat([x.new_empty(0), x])": {
            "y": Given("A, D, C", "int32")
        },
        "f.pad(x, (1, -2, 0, 3), value=1); f.pad(x, (2, 0)); f.pad(x, (-1, 2, -3, 1))": {},
        "f.pad(x, (1, 2), 'reflect'); f.pad(x, (2, 0, 1, 3), 'replicate')": {},
        "f.pad(x, (1, 2), 'circular'); f.pad(x, (2, -1, 1, 1), 'reflect')": {},
        "x.slice_scatter(x[:, :2], 1, 3, 5); x.select_scatter(x[:, :, 0], 2, 4)": {},
        "torch.full_like(x, 2.5); x.new_ones(x.shape[1]); torch.empty_like(x).fill_(1)": {},
        "x.clone().copy_(y); x.new_empty(3).zero_(); x * torch.tensor(3); torch.eye(3)": {"y": "C"},
        "torch.empty_strided((2, 3), (1, 2)).fill_(1); aten.alias(x); aten.fill(x, 1)": {},
        "torch.arange(x.shape[1], dtype=x.dtype); torch.arange(5, -x.shape[0], -2)": {},
        "torch.arange(0.1, 2, 0.3); torch.linspace(0, 1, 7); torch.arange(0)": {
            "types": ["float32"]
        },
        "f.pixel_shuffle(x, 2); x.repeat_interleave(2, 1)": {"x": IMAGE},
    }.items()
]

INDICES = [
    case(
        "f.embedding(i, x); x.index_select(0, i.flatten().int()); x[i]",
        x=ROWS,
        i=indices("C, 2", 0, "A"),
        types=SOME,
    ),
    case(
        "x[:, i]; x[:, i, i % 1]; x[0 * i, :, 0 * i]; aten._unsafe_index(x, [None, i.abs() // 2])",
        x=CUBE,
        i=indices("D", "-B", "B"),
        types=SOME,
    ),
    case("x.gather(1, i); f.one_hot(i, 40)", x=ROWS, i=indices("A, C", 0, "B"), types=SOME),
    case(
        "x.scatter(1, i, y); x.scatter(-1, i, 1); x.scatter_add(1, i, y)",
        x=ROWS,
        y="A, C",
        i=indices("A, C", 0, "B"),
        kinds=MODERATE,
    ),
    case(
        "x.index_put((i,), y); x.index_put((i,), y, True); x.index_add(0, i.abs() // 2, y)",
        x=ROWS,
        y="C, B",
        i=indices("C", "-A", "A"),
        kinds=MODERATE,
        types=("float32", "float64", "int64", "uint8", "bool"),
    ),
    case(
        "x.index_put((c,), y); x.index_put((c[:, 0],), y, True); aten.index_put(x, [None, i], y)",
        x=ROWS,
        y="",
        c=Given(ROWS, "bool"),
        i=indices("C", 0, "B"),
        types=SOME,
    ),
]

LAYERS = [
    case(
        "x @ y; x[0] @ y; x @ y[:, 0]; x[0, 0] @ y; x.bmm(x.mT); x[0].mm(y)",
        x="2, A, B",
        y="B, C",
        sizes=(3, 7, 18),
        kinds=MODERATE,
    ),
    case(
        """f.linear(x, w, b); f.linear(x, w); b.addmm(x, w.T, beta=2, alpha=3)
        b.addmm(x, w.T, beta=0); torch.einsum('ik,jk->ij', x, w)""",
        x="A, 7",
        w="18, 7",
        b="18",
        kinds=MODERATE,
    ),
    case(
        """f.conv2d(x, w, b, (2, 1), (1, 2), (1, 2)); f.conv2d(x, w[:, :2], groups=2)
        f.conv2d(x, w[:4, :1], None, 1, 1, 1, 4); f.conv1d(x[:, :, 0], w[:, :, 0], b)
        f.conv3d(x[:, :, None], w[:, :, None])""",
        x=IMAGE,
        w="6, 4, 3, 3",
        b="6",
        kinds=FINITE,
        **IMAGES,
    ),
    # In float16 PyTorch rounds each partial sum, so there only small whole numbers can be compared.
    *(
        case("f.conv_transpose2d(x, w, None, 2, 1, 1)", x=IMAGE, w="4, 4, 3, 3", **IMAGES | others)
        for others in (
            {"types": WIDE, "kinds": FINITE},
            {"types": ["float16"], "kinds": ["tied"], "degenerate": ()},
        )
    ),
    case(
        """f.layer_norm(x, (4,), w, b); f.rms_norm(x, (4,), w); f.layer_norm(x, (4, 4))
        f.group_norm(x, 2, w, b); f.instance_norm(x)""",
        x="A, 4, 4",
        w="4",
        b="4",
        kinds=MODERATE,
    ),
    case(
        """f.batch_norm(x, m, v, w, b); f.batch_norm(x, m, v)
        f.batch_norm(x, None, None, w, b, True)""",
        x=IMAGE,
        **dict.fromkeys("mwb", Given("4", None, -2, 2)),
        v=Given("4", None, 0.5, 2),
        kinds=MODERATE,
        **IMAGES,
    ),
    case(
        """f.max_pool2d(x, 3, 2, 1, ceil_mode=True); f.max_pool2d(x[0], 2, 1, 0, 2)
        f.max_pool3d(x, 2)""",
        x=IMAGE,
        **IMAGES | {"types": (*FLOATS, "int64", "uint8")},
    ),
    case(
        """f.avg_pool2d(x, 3, 2, 1, True, True); f.avg_pool2d(x, 3, 2, 1, True, False)
        f.avg_pool3d(x, 2); f.adaptive_avg_pool2d(x, 1); f.adaptive_avg_pool2d(x, (3, 5))
        f.adaptive_avg_pool3d(x, (2, 2, 13))""",
        x=IMAGE,
        kinds=MODERATE,
        **IMAGES,
    ),
    case(
        calls("f.interpolate(x, scale_factor=$)", "0.7 2 1.5")
        + "; f.interpolate(x, (5, 13), mode='nearest-exact')",
        x=IMAGE,
        **IMAGES,
    ),
    case(
        """f.interpolate(x, scale_factor=0.7, mode='bilinear')
        f.interpolate(x, (5, 13), mode='bilinear', align_corners=True)
        f.interpolate(x, (5, 9), mode='bicubic'); f.interpolate(x[0], 4, mode='linear')""",
        x=IMAGE,
        kinds=FINITE,
        **IMAGES,
    ),
    case(
        "f.grid_sample(x, g, align_corners=False); f.grid_sample(x, g, 'nearest', 'border', True)",
        x=IMAGE,
        g=Given("A, 3, 5, 2", None, -1.5, 1.5),
        kinds=FINITE,
        **IMAGES | {"types": WIDE},
    ),
    case(
        calls(
            "f.scaled_dot_product_attention(q, $)",
            "k,k k,k,is_causal=True k,k,seen k,k,bias,scale=0.1 k[:,:2],k[:,:2],enable_gqa=True",
        ),
        q="2, 4, A, 8",
        k="2, 4, B, 8",
        seen=Given(ROWS, "bool"),
        bias=ROWS,
        sizes=(7, 3),
        kinds=FINITE,
        types=FLOATS,
    ),
]

# PyTorch's LAPACK stands in for the runtime's, which test_linalg.py judges.
LINALG = [
    case(
        """linalg.svdvals(x); linalg.pinv(x); linalg.qr(x); linalg.eigvalsh(x.mT @ x)
        linalg.lstsq(x, x[..., :2], driver='gelsd').solution""",
        x=Given("A, 6, 3", None, -1, 1),
        kinds=["plain"],
        types=WIDE,
    ),
    case(
        calls("linalg.$", "inv(x+9*torch.eye(3)) cholesky(x+9*torch.eye(3))")
        + "; linalg.solve(x + 9 * torch.eye(3), x)",
        x=Given("A, 3, 3", None, -1, 1),
        kinds=["plain"],
        types=WIDE,
    ),
]

CASES = [*ELEMENTS, *REDUCTIONS, *MOVES, *INDICES, *LAYERS, *LINALG]
