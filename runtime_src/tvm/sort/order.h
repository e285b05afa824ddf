// The order of a type's values, as unsigned keys. NaN is the largest value, and -0 equals 0.
#ifndef TVM_SORT_ORDER_H_
#define TVM_SORT_ORDER_H_

#include <tvm/ffi/dtype.h>
#include <tvm/ffi/error.h>

#include <cstdint>

namespace sorting {

class Order {
 public:
  Order(DLDataType type, bool is_ascending) : reversal_(is_ascending ? 0 : UINT64_MAX) {
    if (type.code == kDLUInt || type.code == kDLBool) return;
    sign_ = uint64_t{1} << (type.bits - 1);
    if (type.code == kDLInt) return;
    const bool is_bfloat = type.code == kDLBfloat && type.bits == 16;
    TVM_FFI_CHECK(is_bfloat || (type.code == kDLFloat && type.bits >= 16), TypeError)
        << "cannot sort " << type;
    const int fraction_bits = is_bfloat ? 7 : type.bits == 16 ? 10 : type.bits == 32 ? 23 : 52;
    infinity_ = sign_ - (uint64_t{1} << fraction_bits);
  }

  uint64_t Key(uint64_t bits) const { return AscendingKey(bits) ^ reversal_; }

 private:
  uint64_t AscendingKey(uint64_t bits) const {
    if (infinity_ == 0) return bits ^ sign_;
    const uint64_t magnitude = bits & ~sign_;
    // All ones for a negative number: a branch on the sign could not be predicted.
    const uint64_t negation = -static_cast<uint64_t>(bits != magnitude);
    return magnitude > infinity_ ? UINT64_MAX : sign_ + ((magnitude ^ negation) - negation);
  }

  uint64_t reversal_;
  // 0 for a type that has none.
  uint64_t sign_ = 0, infinity_ = 0;
};

}  // namespace sorting

#endif  // TVM_SORT_ORDER_H_
