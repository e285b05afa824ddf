"""ONNX's operators on images: convolution, pooling, resizing and sampling."""

from collections.abc import Callable, Sequence

from orchestrator.runtimes.tvm.compiler.frontends.onnx.call import Call, Converter
from orchestrator.runtimes.tvm.compiler.ir import scalars
from orchestrator.runtimes.tvm.compiler.ir.graph import Node
from orchestrator.runtimes.tvm.compiler.ir.scalars import Scalar
from orchestrator.runtimes.tvm.compiler.ir.shapes import Size, larger, simplified
from orchestrator.runtimes.tvm.compiler.ops import arithmetic, regions, sampling, windows
from orchestrator.runtimes.tvm.compiler.ops.sampling import Interpolation, Resizing
from orchestrator.runtimes.tvm.compiler.ops.site import axis_of
from orchestrator.runtimes.tvm.compiler.ops.windows import Slide

_TAPS = {"nearest": 1, "linear": 2, "bilinear": 2, "cubic": 4, "bicubic": 4}
_NEAREST: dict[str, Callable[[Scalar], Scalar]] = {
    "ceil": arithmetic.rounding("ceil"),
    "floor": arithmetic.rounding("floor"),
    "round_prefer_ceil": lambda place: scalars.call("floor", place + 0.5),
    "round_prefer_floor": lambda place: scalars.call("ceil", place - 0.5),
}


def _stated_slides(call: Call, window: Sequence[Size]) -> list[Slide]:
    rank, pads = len(window), call.get("pads")
    pads = pads if pads and call.get("auto_pad") == "NOTSET" else [0] * 2 * rank
    strides, gaps = (call.get(name) or [1] * rank for name in ("strides", "dilations"))
    return [
        Slide(*each) for each in zip(window, strides, gaps, pads[:rank], pads[rank:], strict=True)
    ]


def slides(call: Call, x: Node, window: Sequence[Size]) -> list[Slide]:
    mode, stated = call.get("auto_pad"), _stated_slides(call, window)
    if not mode.startswith("SAME"):
        return stated
    pairs = zip(stated, x.shape[2:], strict=True)
    return [slide.padded_to_keep(size, mode == "SAME_LOWER") for slide, size in pairs]


def convolve(call: Call, x: Node, weights: Node, bias: Node | None) -> Node:
    return windows.convolution(
        call.site, x, weights, bias, slides(call, x, weights.shape[2:]), call.get("group")
    )


def _conv_transpose(call: Call) -> Node:
    x, weights, mode = call.tensor(), call.tensor(1), call.get("auto_pad")
    stated, cuts = _stated_slides(call, weights.shape[2:]), []
    extras = call.get("output_padding") or [0] * len(stated)
    wanted = (call.get("output_shape") or [None] * len(stated))[-len(stated) :]
    for slide, size, extra, target in zip(stated, x.shape[2:], extras, wanted, strict=True):
        before, after = slide.before, slide.after
        if target is not None or mode.startswith("SAME"):
            whole = (size - 1) * slide.stride + slide.span + extra
            total = larger(whole - size * slide.stride, 0) if target is None else whole - target
            before = (larger(total, 0) + (mode != "SAME_UPPER")) // 2
            after = total - before
        cuts.append(slide._replace(before=simplified(before), after=simplified(after - extra)))
    return windows.transposed_convolution(
        call.site, x, weights, call.optional(2), cuts, call.get("group")
    )


def _pool(function: Callable[..., Node], *attributes: str) -> Callable[[Call], Node]:
    def convert(call: Call) -> Node:
        x = call.tensor()
        rounds_up = bool(call.get("ceil_mode")) and call.get("auto_pad") == "NOTSET"
        call.get("storage_order")  # It orders only the second output, which is refused.
        return function(
            call.site,
            x,
            slides(call, x, call.get("kernel_shape")),
            rounds_up,
            *map(call.get, attributes),
        )

    return convert


def _average_pool(call: Call) -> Node:
    is_dilated = any(gap > 1 for gap in call.get("dilations") or ())
    if call.get("count_include_pad") and call.get("ceil_mode") and is_dilated:
        raise ValueError("runtimes disagree on count_include_pad with ceil_mode and dilations")
    return _pool(windows.average_pool, "count_include_pad")(call)


def _taps(call: Call) -> int:
    if (mode := call.get("mode")) not in _TAPS:
        raise ValueError(f"the mode {mode} is not supported")
    return _TAPS[mode]


def _resize(call: Call) -> Node:
    x, is_old = call.tensor(), call.opset < 11
    axes = [axis_of(axis, x.rank) for axis in call.get("axes") or range(x.rank)]
    if scales := call.known(1 if is_old else 2, "scales"):
        sizes = [
            sampling.scaled_size(x.shape[i], scale) for i, scale in zip(axes, scales, strict=True)
        ]
    else:
        sizes, scales = call.site.measured(call.entries(3)), [None] * len(axes)
    placing, resizings = call.get("coordinate_transformation_mode", "asymmetric"), []
    call.get("extrapolation_value")  # Only tf_crop_and_resize reads it, which is refused.
    for axis, size, scale in zip(axes, sizes, scales, strict=True):
        nearest = call.get("nearest_mode", "ceil" if is_old and scale < 1 else "floor")
        interpolation = Interpolation(_taps(call), _NEAREST[nearest], call.get("cubic_coeff_a", 0))
        excludes_outside = bool(call.get("exclude_outside")) and interpolation.taps == 4
        resizings.append(Resizing(axis, size, scale, placing, interpolation, excludes_outside))
    return sampling.resize(call.site, x, resizings)


def _grid_sample(call: Call) -> Node:
    settings = _taps(call), call.get("padding_mode"), bool(call.get("align_corners"))
    return sampling.grid_sample(call.site, call.tensor(), call.tensor(1), *settings)


def _roi_align(call: Call) -> Node:
    if call.get("mode") != "avg":
        raise ValueError(f"the mode {call.get('mode')} is not supported")
    (x, boxes, images), bins = call.tensors, [call.get("output_height"), call.get("output_width")]
    is_centered = call.get("coordinate_transformation_mode") == "half_pixel"
    scale, samples = call.get("spatial_scale"), call.get("sampling_ratio")
    return regions.roi_align(call.site, x, boxes, images, bins, scale, samples, is_centered)


def _max_roi_pool(call: Call) -> Node:
    x, boxes = call.tensors
    return regions.roi_max_pool(
        call.site, x, boxes, call.get("pooled_shape"), call.get("spatial_scale")
    )


OPERATORS: dict[str, Converter] = {
    "AveragePool": _average_pool,
    "Conv": lambda call: convolve(call, call.tensor(), call.tensor(1), call.optional(2)),
    "ConvTranspose": _conv_transpose,
    "GridSample": _grid_sample,
    "LpPool": _pool(windows.norm_pool, "p"),
    "MaxPool": _pool(windows.max_pool),
    "MaxRoiPool": _max_roi_pool,
    "Resize": _resize,
    "RoiAlign": _roi_align,
    "Upsample": _resize,
}
