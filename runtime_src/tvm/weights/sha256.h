// SHA-256, of FIPS 180-4. Android gives native code no library that has it.
#pragma once

#include <cstddef>
#include <string>

namespace weights {

// In lower-case hexadecimal.
std::string Sha256(const char* data, size_t size);

}  // namespace weights
