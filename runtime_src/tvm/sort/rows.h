// A tensor as rows along one axis. Elements are read and written as bits, whatever their type.
#ifndef TVM_SORT_ROWS_H_
#define TVM_SORT_ROWS_H_

#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/error.h>

#include <cstdint>

namespace sorting {

class Rows {
 public:
  Rows(const DLTensor* tensor, int axis) : tensor_(tensor), axis_(axis) {
    if (axis_ < 0) axis_ += tensor->ndim;
    TVM_FFI_CHECK(0 <= axis_ && axis_ < tensor->ndim, ValueError)
        << "cannot sort a tensor of rank " << tensor->ndim << " along axis " << axis;
    const int bits = type().bits;
    TVM_FFI_CHECK(type().lanes == 1 && (bits == 8 || bits == 16 || bits == 32 || bits == 64),
                  TypeError)
        << "cannot sort with " << type();
    TVM_FFI_CHECK(tensor->device.device_type == kDLCPU && tvm::ffi::IsContiguous(*tensor),
                  ValueError)
        << "sorting takes contiguous tensors on the CPU";
    for (int i = 0; i < tensor->ndim; ++i) {
      if (i != axis_) count_ *= tensor->shape[i];
      if (i > axis_) step_ *= tensor->shape[i];
    }
  }

  DLDataType type() const { return tensor_->dtype; }
  int64_t count() const { return count_; }
  int64_t length() const { return tensor_->shape[axis_]; }

  // The same shape, but for the length of a row.
  bool HasRowsOf(const Rows& other) const {
    if (tensor_->ndim != other.tensor_->ndim) return false;
    for (int i = 0; i < tensor_->ndim; ++i) {
      if (i != axis_ && tensor_->shape[i] != other.tensor_->shape[i]) return false;
    }
    return true;
  }

  void Read(int64_t row, uint64_t* bits) const {
    ForEach(row, [bits](int64_t i, auto& element) { bits[i] = element; });
  }

  // `bits_at(i)` gives element i.
  template <typename Source>
  void Write(int64_t row, Source bits_at) const {
    ForEach(row, [&](int64_t i, auto& element) { element = bits_at(i); });
  }

 private:
  template <typename Visit>
  void ForEach(int64_t row, Visit visit) const {
    const int64_t size = length(), step = step_, first = row / step * size * step + row % step;
    const auto walk = [&](auto* elements) {
      for (int64_t i = 0; i < size; ++i) visit(i, elements[first + i * step]);
    };
    void* data = static_cast<char*>(tensor_->data) + tensor_->byte_offset;
    switch (type().bits) {
      case 8:
        return walk(static_cast<uint8_t*>(data));
      case 16:
        return walk(static_cast<uint16_t*>(data));
      case 32:
        return walk(static_cast<uint32_t*>(data));
      default:
        return walk(static_cast<uint64_t*>(data));
    }
  }

  const DLTensor* tensor_;
  int axis_;
  int64_t count_ = 1, step_ = 1;
};

}  // namespace sorting

#endif  // TVM_SORT_ROWS_H_
