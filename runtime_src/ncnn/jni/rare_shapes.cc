#include <algorithm>
#include <array>

#include "layer/copyto.h"
#include "layer/deformableconv2d.h"
#include "layer/dequantize.h"
#include "layer/detectionoutput.h"
#include "layer/einsum.h"
#include "layer/fold.h"
#include "layer/gridsample.h"
#include "layer/inversespectrogram.h"
#include "layer/proposal.h"
#include "layer/quantize.h"
#include "layer/requantize.h"
#include "layer/sdpa.h"
#include "layer/spectrogram.h"
#include "layer/unfold.h"
#include "shape_rules.h"

namespace ncnn_runtime {
namespace {

constexpr int kUnset = -233;

int Steps(const Window& axis) { return axis.room() / axis.stride + 1; }

bool Is(const Shape& x, int c, int h, int w) {
  return x.rank == 3 && x.c == c && x.h == h && x.w == w;
}

void CopyTo(const ncnn::CopyTo& layer, const Shape& x, const Shape& part, Verdict* verdict) {
  if (!verdict->Equal(part.rank, x.rank, "axes in both inputs")) return;
  if (part.w == x.w && part.h == x.h && part.d == x.d && part.c == x.c) return;
  std::array<int, 4> starts{};
  if (layer.starts.empty()) {
    starts[0] = layer.coffset;
    if (x.rank == 4) starts[1] = layer.doffset;
    if (x.rank >= 2) starts[x.rank - 2] = layer.hoffset;
    starts[x.rank - 1] = layer.woffset;
  } else if (!verdict->Need(layer.axes.w || layer.starts.w >= x.rank, "fewer axes")) {
    return;
  }
  for (int i = 0; i < (layer.axes.w ? layer.starts.w : std::min(layer.starts.w, x.rank)); ++i) {
    int axis = layer.axes.w ? static_cast<const int*>(layer.axes)[i] : i;
    if (axis < 0) axis += x.rank;
    if (!verdict->Need(axis >= 0 && axis < x.rank, "more axes")) return;
    const int start = static_cast<const int*>(layer.starts)[i];
    starts[axis] = start == kUnset ? 0 : start < 0 ? x[axis] + start : start;
  }
  for (int i = 0; i < x.rank; ++i) {
    verdict->Need(starts[i] >= 0 && starts[i] + part[i] <= x[i], "room for what it copies");
  }
}

void Deformable(const ncnn::DeformableConv2D& layer, const Inputs& in, Verdict* verdict) {
  const int taps = layer.kernel_w * layer.kernel_h;
  const std::vector<Window> windows = Windows(layer, in[0]);
  verdict->Equal(Channels(in[0], 2, verdict), layer.weight_data_size / layer.num_output / taps,
                 "channels");
  Slides(windows, false, verdict);
  for (size_t i = 1; i < in.size(); ++i) {
    verdict->Need(Is(in[i], i == 1 ? 2 * taps : taps, Steps(windows[1]), Steps(windows[0])),
                  "offsets and a mask for each place in its result");
  }
}

void Detections(const ncnn::DetectionOutput& layer, const Inputs& in, Verdict* verdict) {
  if (in.size() < 3) return;
  const Shape &places = in[0], &scores = in[1], &priors = in[2];
  const bool is_from_mxnet = layer.num_class == kUnset;
  const int64_t count = is_from_mxnet ? priors.h : priors.w / 4;
  verdict->Need(is_from_mxnet ? priors.w >= 4 : priors.h >= 2, "priors with their variances");
  verdict->Need(places.size() >= 4 * count &&
                    scores.size() >= count * (is_from_mxnet ? scores.h : layer.num_class),
                "a place and scores for each prior");
}

void DotProductAttention(const ncnn::SDPA& layer, const Inputs& in, Verdict* verdict) {
  if (in.size() < 3) return;
  const Shape &query = in[0], &key = in[1], &value = in[2];
  for (const Shape* x : {&query, &key, &value}) verdict->Need(x->rank <= 3, "axes", 3);
  verdict->Need(query.w == key.w && key.h == value.h && key.c == value.c && query.c % key.c == 0,
                "queries, keys and values that agree");
  if (layer.attn_mask && !layer.kv_cache && in.size() > 3) {
    verdict->Need(in[3].w == key.h && in[3].h == query.h && (in[3].c == 1 || in[3].c == query.c),
                  "a mask of queries by keys");
  }
}

void Einsum(const ncnn::Einsum& layer, const Inputs& in, Verdict* verdict) {
  if (layer.lhs_tokens.empty()) {
    verdict->Need(in[0].rank == 2 && in[0].w == in[0].h, "a square matrix");
  }
  std::array<int, 256> sizes{};
  for (size_t i = 0; i < std::min(in.size(), layer.lhs_tokens.size()); ++i) {
    const std::string& letters = layer.lhs_tokens[i];
    if (!verdict->Equal(in[i].rank, letters.size(), "axes")) return;
    for (int axis = 0; axis < in[i].rank; ++axis) {
      int& size = sizes[static_cast<unsigned char>(letters[axis])];
      verdict->Need(size == 0 || size == in[i][axis], "shapes that agree");
      size = in[i][axis];
    }
  }
}

void Fold(const ncnn::Fold& layer, Shape x, Verdict* verdict) {
  const int columns = x.w;
  verdict->Need(x.rank <= 2 && x.h % (layer.kernel_w * layer.kernel_h) == 0,
                "a row for each channel and place in its kernel");
  x.w = layer.output_w;
  x.h = layer.output_h;
  const std::vector<Window> windows = Windows(layer, x);
  verdict->Equal(columns, Steps(windows[0]) * Steps(windows[1]), "columns");
}

void GridSample(const ncnn::GridSample& layer, const Shape& x, const Shape& grid,
                Verdict* verdict) {
  verdict->Need(
      x.rank >= 3 && grid.rank == x.rank && (layer.permute_fusion ? grid.c : grid.w) == x.rank - 1,
      "a grid with a coordinate for each axis of an image or a volume");
}

void Proposal(const ncnn::Proposal& layer, const Inputs& in, Verdict* verdict) {
  if (in.size() < 3) return;
  const int anchors = layer.anchors.h, h = in[0].h, w = in[0].w;
  verdict->Need(Is(in[0], 2 * anchors, h, w) && Is(in[1], 4 * anchors, h, w) && in[2].w >= 3,
                "scores and a box for each anchor, and the image's size and scale");
}

void Rotary(const Inputs& in, Verdict* verdict) {
  for (size_t i = 1; i < in.size(); ++i) {
    verdict->Need(in[i].h >= in[0].h && in[i].w >= in[0].w / 2, "angles for each position");
  }
}

void Spectrogram(const ncnn::Spectrogram& layer, const Shape& x, Verdict* verdict) {
  constexpr int kReflect = 2;
  const int half = layer.n_fft / 2;
  const int least = !layer.center ? layer.n_fft : layer.pad_type == kReflect ? half + 1 : 1;
  verdict->Need(x.size() == x.w && x.w >= least, "samples or more, in one row", least);
}

// A count of 1 or less: all channels share a value, or there is none.
void Scales(std::initializer_list<int> counts, const Shape& x, Verdict* verdict) {
  for (const int count : counts) {
    if (count > 1 && x.rank > 1) verdict->Equal(x[0], count, "channels");
  }
}

}  // namespace

void CheckRareLayer(const ncnn::Layer& any, const Inputs& in, Verdict* v) {
  const Shape& x = in[0];
  switch (any.typeindex) {
    RULE(CopyTo, CopyTo(layer, x, in.back(), v))
    RULE(DeformableConv2D, Deformable(layer, in, v))
    RULE(Dequantize, Scales({layer.scale_data_size, layer.bias_data_size}, x, v))
    RULE(DetectionOutput, Detections(layer, in, v))
    RULE(Einsum, Einsum(layer, in, v))
    RULE(Fold, Fold(layer, x, v))
    RULE(GridSample, GridSample(layer, x, in.back(), v))
    RULE(InverseSpectrogram,
         v->Need(Is(x, layer.n_fft, x.h, 2) || Is(x, layer.n_fft / 2 + 1, x.h, 2),
                 "a complex number for each frequency and frame"))
    RULE(Proposal, Proposal(layer, in, v))
    RULE(Quantize, Scales({layer.scale_data_size}, x, v))
    RULE(Requantize,
         Scales({layer.scale_in_data_size, layer.scale_out_data_size, layer.bias_data_size}, x, v))
    RULE(SDPA, DotProductAttention(layer, in, v))
    RULE(Spectrogram, Spectrogram(layer, x, v))
    RULE(Unfold, Channels(x, 2, v); Slides(Windows(layer, x), false, v))
    case ncnn::LayerType::PSROIPooling:
    case ncnn::LayerType::ROIAlign:
    case ncnn::LayerType::ROIPooling:
      v->Need(in.back().w >= 4, "numbers for its region", 4);
      return;
    case ncnn::LayerType::RotaryEmbed:
      return Rotary(in, v);
    case ncnn::LayerType::SPP:
      v->Equal(x.rank, 3, "axes, with none for a batch");
      return;
  }
}

}  // namespace ncnn_runtime
