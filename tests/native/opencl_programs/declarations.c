// Compiles only if the back end's declarations agree with Khronos's: C lets a type or a function
// be declared twice only in the same way.
#include <cl_api.h>
// Khronos's macros come second, and replace the names in the lists.
#define CL_TARGET_OPENCL_VERSION 110
#include <CL/cl.h>
#include <CL/cl_ext.h>

#define SAME_VALUE(name, value) _Static_assert(name == value, #name);
TVM_OPENCL_STATUSES(SAME_VALUE)
TVM_OPENCL_CONSTANTS(SAME_VALUE)

#define SAME_TYPE(result, name, ...) \
  _Static_assert(_Generic(&name, result (*)(__VA_ARGS__): 1, default: 0), #name);
TVM_OPENCL_FUNCTIONS(SAME_TYPE)
