// A text helper that TVM's RPC endpoint calls.
#ifndef TVM_SUPPORT_UTILS_H_
#define TVM_SUPPORT_UTILS_H_

#include <tvm/ffi/string.h>

#include <string_view>

namespace tvm::support {

inline bool StartsWith(const ffi::String& text, std::string_view prefix) {
  return std::string_view(text.data(), text.size()).starts_with(prefix);
}

}  // namespace tvm::support

#endif  // TVM_SUPPORT_UTILS_H_
