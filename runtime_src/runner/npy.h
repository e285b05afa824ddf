// NumPy's .npy files, for booleans and numbers.
#ifndef TVM_RUNNER_NPY_H_
#define TVM_RUNNER_NPY_H_

#include <dlpack/dlpack.h>

#include <string>
#include <vector>

namespace runner {

/*! \brief Little-endian, in C order. */
struct Array {
  DLDataType dtype;
  std::vector<int64_t> shape;
  std::string data;
};

/*! \brief Takes either byte order and either layout. */
Array ReadNpy(const std::string& path);

bool NpyCanHold(DLDataType dtype);

void WriteNpy(const std::string& path, const Array& array);

/*! \brief A shape as Python prints it: (), (3,) or (2, 3). */
std::string ShapeText(const std::vector<int64_t>& shape);

}  // namespace runner

#endif  // TVM_RUNNER_NPY_H_
