// scenarios NAME KERNELS [NUMBER]: use OpenCL through the C API as an app does, and print what
// comes back. KERNELS is built from tests/support/opencl_models.py. Exit 1 is a raised error.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../runtime_programs/calls.h"

#define KERNEL(name, ...) CALL(kernel(name), __VA_ARGS__)

enum { kThreads = 4, kRounds = 500 };

static Any module, kept;

static TVMFFIObjectHandle kernel(const char* name) {
  return GLOBAL("ffi.ModuleGetFunction", module, TEXT(name), INT(0)).v_obj;
}

static Any allocate(int count, int device, const char* scope) {
  const Any shape = GLOBAL("ffi.Shape", INT(count));
  return GLOBAL("runtime.TVMTensorAllocWithScope", shape, FLOAT32, OPENCL(device), TEXT(scope));
}

static Any view(Any tensor, int start, int count) {
  const Any shape = GLOBAL("ffi.Shape", INT(count));
  return GLOBAL("runtime.TVMTensorCreateView", tensor, shape, FLOAT32, INT(4 * start));
}

// Holds 0, 1, 2...
static Any ramp(int count) {
  float values[count + 1];
  for (int i = 0; i < count; ++i) values[i] = i;
  const Any tensor = allocate(count, 0, "global");
  GLOBAL("runtime.TVMTensorCopyFromBytes", tensor, POINTER(values), INT(4 * count));
  return tensor;
}

static void print(Any tensor, int count) {
  float values[count + 1];
  GLOBAL("runtime.TVMTensorCopyToBytes", tensor, POINTER(values), INT(4 * count));
  for (int i = 0; i < count; ++i) printf("%.9g ", values[i]);
  printf("\n");
}

static void scalars(int count) {
  const Any x = ramp(count);
  KERNEL("scalars", x, INT(-3), INT(-70000), INT(5LL << 32), FLOAT(0.5), FLOAT(0.25));
  print(x, count);
}

static void views(int unused) {
  const Any x = ramp(8);
  GLOBAL("runtime.TVMTensorCopyFromTo", view(x, 1, 2), view(x, 4, 2));
  GLOBAL("runtime.TVMTensorCopyFromTo", x, x);
  GLOBAL("runtime.TVMTensorCopyFromBytes", view(x, 7, 1), POINTER(&(float){-1}), INT(4));
  print(x, 8);
  print(view(x, 3, 2), 2);
  print(GLOBAL("vm.builtin.ensure_zero_offset", view(x, 5, 3)), 3);
}

static void view_as_argument(int unused) { KERNEL("add", view(ramp(8), 4, 4), FLOAT(1), INT(4)); }

static void* add_repeatedly(void* tensor) {
  for (int i = 0; i < kRounds; ++i) KERNEL("add", *(Any*)tensor, FLOAT(1), INT(4));
  return NULL;
}

static void threads(int unused) {
  pthread_t workers[kThreads];
  Any tensors[kThreads];
  for (int i = 0; i < kThreads; ++i) tensors[i] = ramp(4);
  for (int i = 0; i < kThreads; ++i) pthread_create(&workers[i], NULL, add_repeatedly, &tensors[i]);
  for (int i = 0; i < kThreads; ++i) pthread_join(workers[i], NULL);
  for (int i = 0; i < kThreads; ++i) print(tensors[i], 4);
}

static void workspace(int count) {
  const Any x = ramp(4);
  KERNEL("add", x, FLOAT(10), INT(count));
  print(x, 4);
}

static void release_kept(void) {
  TVMFFIObjectDecRef(kept.v_obj);
  TVMFFIObjectDecRef(module.v_obj);
  printf("released\n");
}

// As with a C++ global that holds a model: its destructor is older than the driver's.
static void exit_while_busy(int unused) {
  atexit(release_kept);
  kept = ramp(4);
  add_repeatedly(&kept);
}

static void attributes(int id) {
  const Any exists = GLOBAL("runtime.GetDeviceAttr", INT(kDLOpenCL), INT(id), INT(0));
  printf("exists %d\n", (int)exists.v_int64);
  const Any limit = GLOBAL("runtime.GetDeviceAttr", INT(kDLOpenCL), INT(id), INT(1));
  const Any version = GLOBAL("runtime.GetDeviceAttr", INT(kDLOpenCL), INT(id), INT(4));
  printf("threads %d version %.*s\n", (int)limit.v_int64, (int)version.small_str_len,
         version.v_bytes);
}

static void texture(int unused) { allocate(4, 0, "global.texture"); }

static void load(int unused) { printf("loaded\n"); }

int main(int argc, char** argv) {
  module = GLOBAL("ffi.ModuleLoadFromFile", TEXT(argv[2]));
#define SCENARIO(name) \
  if (strcmp(argv[1], #name) == 0) return name(argc > 3 ? atoi(argv[3]) : 0), 0;
  SCENARIO(scalars)
  SCENARIO(views)
  SCENARIO(view_as_argument)
  SCENARIO(threads)
  SCENARIO(workspace)
  SCENARIO(exit_while_busy)
  SCENARIO(attributes)
  SCENARIO(texture)
  SCENARIO(load)
  return 2;
}
