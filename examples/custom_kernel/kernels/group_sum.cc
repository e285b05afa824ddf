// sums[i] is the sum of values[j] over every j in groups[i].
#include <tvm/ffi/container/array.h>
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/reflection/registry.h>

namespace example {

using tvm::ffi::Array;
using tvm::ffi::TensorView;

float* Floats(const TensorView& tensor, const char* name) {
  TVM_FFI_CHECK(tensor.ndim() == 1 && tensor.dtype() == (DLDataType{kDLFloat, 32, 1}), TypeError)
      << name << " must be a float32 vector";
  return static_cast<float*>(tensor.data_ptr());
}

// tvm-ffi checks each element against this signature, and names the one that does not fit.
void GroupSum(TensorView values, Array<Array<int64_t>> groups, TensorView sums) {
  const float* input = Floats(values, "values");
  float* output = Floats(sums, "sums");
  TVM_FFI_CHECK(sums.size(0) == static_cast<int64_t>(groups.size()), ValueError)
      << "sums must have one element for each group";
  for (const Array<int64_t>& group : groups) {
    float sum = 0;
    for (int64_t index : group) {
      TVM_FFI_CHECK(0 <= index && index < values.size(0), IndexError) << "no value " << index;
      sum += input[index];
    }
    *output++ = sum;
  }
}

TVM_FFI_STATIC_INIT_BLOCK() {
  tvm::ffi::reflection::GlobalDef().def("example.group_sum", GroupSum);
}

}  // namespace example
