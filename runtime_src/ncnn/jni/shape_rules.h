// What the rules for each layer's shapes are written with.
#ifndef NCNN_RUNTIME_SHAPE_RULES_H_
#define NCNN_RUNTIME_SHAPE_RULES_H_

#include "layer_type.h"
#include "shapes.h"

// A case of a switch over `any.typeindex`, in which `layer` has the layer's own type.
#define RULE(Type, ...)                                                 \
  case ncnn::LayerType::Type: {                                         \
    [[maybe_unused]] auto& layer = static_cast<const ncnn::Type&>(any); \
    __VA_ARGS__;                                                        \
    return;                                                             \
  }

namespace ncnn_runtime {

using Inputs = std::vector<Shape>;

// The first need that is not met.
struct Verdict {
  bool Need(bool is_met, const char* what, int64_t number = -1) {
    if (is_met || !text.empty()) return text.empty();
    text = (number < 0 ? "" : std::to_string(number) + " ") + what;
    return false;
  }
  bool Equal(int64_t found, int64_t wanted, const char* what) {
    return Need(found == wanted, what, wanted);
  }

  std::string text;
};

// One axis that a kernel slides along.
struct Window {
  int size, kernel, dilation, stride, before, after;

  // How far the kernel can move within the padded input. Negative if it does not fit.
  int room() const { return size + before + after - (dilation * (kernel - 1) + 1); }
};

template <typename Layer>
std::vector<Window> Windows(const Layer& layer, const Shape& x) {
  std::vector<Window> windows{
      {x.w, layer.kernel_w, 1, layer.stride_w, layer.pad_left, layer.pad_right}};
  if constexpr (requires { layer.kernel_h; }) {
    windows.push_back({x.h, layer.kernel_h, 1, layer.stride_h, layer.pad_top, layer.pad_bottom});
  }
  if constexpr (requires { layer.kernel_d; }) {
    windows.push_back({x.d, layer.kernel_d, 1, layer.stride_d, layer.pad_front, layer.pad_behind});
  }
  if constexpr (requires { layer.dilation_w; }) windows[0].dilation = layer.dilation_w;
  if constexpr (requires { layer.dilation_h; }) windows[1].dilation = layer.dilation_h;
  if constexpr (requires { layer.dilation_d; }) windows[2].dilation = layer.dilation_d;
  return windows;
}

// The channels that a layer sees. It takes a bare row or plane for one channel, unless packed.
inline int Channels(const Shape& x, int spatial_axes, Verdict* verdict) {
  const int rank = spatial_axes + 1;
  const bool is_bare = x.rank == spatial_axes && x.rank < 3 && !x.is_packed;
  verdict->Need(x.rank == rank || is_bare, "axes, with none for a batch", rank);
  return x.rank == rank ? x[0] : 1;
}

inline void Slides(const std::vector<Window>& windows, bool pads_last_step, Verdict* verdict) {
  for (const Window& axis : windows) {
    // Negative padding means as much as it takes.
    if (axis.before < 0) return;
    const int slack = pads_last_step ? axis.stride - 1 : 0;
    verdict->Need(axis.room() + slack >= 0, "an input that is as large as its kernel");
  }
}

// The layers of detectors, of signal processing, and others that few models have.
void CheckRareLayer(const ncnn::Layer& any, const Inputs& in, Verdict* verdict);

}  // namespace ncnn_runtime

#endif  // NCNN_RUNTIME_SHAPE_RULES_H_
