#include "tensors.h"

#include <climits>
#include <cstring>

#include "failure.h"
#include "layer/convolution.h"
#include "layer_type.h"
#include "program.h"

namespace runner {
namespace {

constexpr DataType kInt32{kInt, 32, 1};

bool OnlyMoves(const ncnn::Layer& layer) {
  using namespace ncnn::LayerType;
  const int type = layer.typeindex;
  return type == Split || type == Slice || type == Crop || type == Squeeze || type == ExpandDims ||
         type == Reshape || type == Flatten || type == Noop;
}

/*! \brief The first layer that looks at the blob's numbers. */
const ncnn::Layer* ReaderOf(const ncnn::Net& net, int blob) {
  const int index = net.blobs()[blob].consumer;
  const ncnn::Layer* layer = index < 0 ? nullptr : net.layers()[index];
  const bool passes_on = layer && OnlyMoves(*layer) && !layer->tops.empty() &&
                         layer->bottoms[0] == blob && layer->tops[0] > blob;
  return passes_on ? ReaderOf(net, layer->tops[0]) : layer;
}

/*! \brief The first layer that gets the blob in the shape that it has. */
const ncnn::Layer* ConsumerOf(const ncnn::Net& net, int blob) {
  const int index = net.blobs()[blob].consumer;
  const ncnn::Layer* layer = index < 0 ? nullptr : net.layers()[index];
  const bool only_copies = layer && layer->typeindex == ncnn::LayerType::Split;
  return only_copies && !layer->tops.empty() ? ConsumerOf(net, layer->tops[0]) : layer;
}

bool TakesIntegers(const ncnn::Layer* layer) {
  using namespace ncnn::LayerType;
  const int type = layer ? layer->typeindex : -1;
  return type == Embed || type == Dequantize || type == Requantize;
}

/*! \brief ncnn would take the bytes for its own type. */
void CheckType(const std::string& path, const Array& array, const ncnn::Layer* layer) {
  if (array.dtype != (TakesIntegers(layer) ? kInt32 : kFloat32)) {
    throw Failure{kWrongInput, path + " must hold " + (TakesIntegers(layer) ? "int32" : "float32")};
  }
}

/*! \brief ncnn reads past an image with too few channels. */
void CheckShape(const std::string& path, const Array& array, const ncnn::Layer* layer) {
  const std::string has_shape = path + " has the shape " + ShapeText(array.shape);
  if (array.shape.empty() || array.shape.size() > 4 || array.data.empty() ||
      array.data.size() > INT_MAX) {
    throw Failure{kWrongInput, has_shape + "; ncnn takes 1 to 4 axes, and 1 element to 2 GB"};
  }
  if (!layer || layer->typeindex != ncnn::LayerType::Convolution) return;
  const auto& first = *static_cast<const ncnn::Convolution*>(layer);
  if (first.dynamic_weight) return;
  const int channels = first.weight_data_size / first.num_output / first.kernel_w / first.kernel_h;
  if ((array.shape.size() != 3 && array.shape.size() != 1) || array.shape[0] != channels) {
    throw Failure{kWrongInput, has_shape + ", and the model takes (" + std::to_string(channels) +
                                   ", height, width), with no batch axis"};
  }
}

ncnn::Mat MatOfShape(const std::vector<int64_t>& shape) {
  const std::vector<int> n(shape.rbegin(), shape.rend());
  if (n.size() == 1) return ncnn::Mat(n[0]);
  if (n.size() == 2) return ncnn::Mat(n[0], n[1]);
  return n.size() == 3 ? ncnn::Mat(n[0], n[1], n[2]) : ncnn::Mat(n[0], n[1], n[2], n[3]);
}

/*! \brief Without the padding that follows each channel. */
size_t ChannelBytes(const ncnn::Mat& mat) { return mat.elemsize * mat.w * mat.h * mat.d; }

}  // namespace

ncnn::Mat ReadInput(const std::string& path, const ncnn::Net& net, int blob) {
  const Array array = ReadNpy(path);
  CheckType(path, array, ReaderOf(net, blob));
  CheckShape(path, array, ConsumerOf(net, blob));
  ncnn::Mat mat = MatOfShape(array.shape);
  if (mat.empty()) throw std::bad_alloc();
  const size_t size = ChannelBytes(mat);
  for (int c = 0; c < mat.c; ++c) std::memcpy(mat.channel(c).data, &array.data[c * size], size);
  return mat;
}

Array ToArray(const ncnn::Mat& mat) {
  if (mat.empty()) return {kFloat32, {0}, ""};
  // Extractor widens int8 itself, but not on a CPU with fp16.
  if (mat.elembits() == 8) {
    ncnn::Mat widened;
    ncnn::cast_int8_to_float32(mat, widened);
    if (widened.empty()) throw std::bad_alloc();
    return ToArray(widened);
  }
  if (mat.elemsize != sizeof(float) || mat.elempack != 1) {
    throw Failure{kFailed, "a result is in a layout of ncnn's own, as a key-value cache is"};
  }
  Array array{kFloat32, {}, ""};
  if (mat.n > 1) array.shape.push_back(mat.n);
  if (mat.dims >= 3) array.shape.push_back(mat.c);
  if (mat.dims == 4) array.shape.push_back(mat.d);
  if (mat.dims >= 2) array.shape.push_back(mat.h);
  array.shape.push_back(mat.w);
  for (int b = 0; b < mat.n; ++b) {
    for (int c = 0; c < mat.c; ++c) {
      array.data.append(static_cast<const char*>(mat.batch(b).channel(c).data), ChannelBytes(mat));
    }
  }
  return array;
}

}  // namespace runner
