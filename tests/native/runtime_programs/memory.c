// memory cpu|opencl MODEL STEP...: a step is a length to call MODEL with, on TVM's pooled
// allocator; +BYTES or -NUMBER, to take a workspace or return an earlier one; clear; or report,
// which prints the bytes that malloc has lent, and the buffers allocated since the last report.
#include <malloc.h>
#include <stdint.h>

#include "calls.h"

void* TVMBackendAllocWorkspace(int device, int id, uint64_t size, int code, int bits);
int TVMBackendFreeWorkspace(int device, int id, void* data);

enum { kPooled = 2 };
static int allocations;

int posix_memalign(void** data, size_t alignment, size_t size) {
  ++allocations;
  *data = memalign(alignment, size);
  return *data == NULL;
}

static size_t lent(void) {
#ifdef __ANDROID__
  return mallinfo().uordblks;
#else
  return mallinfo2().uordblks + mallinfo2().hblkhd;
#endif
}

static TVMFFIObjectHandle method(Any module, const char* name) {
  return GLOBAL("ffi.ModuleGetFunction", module, TEXT(name), INT(1)).v_obj;
}

int main(int argc, char** argv) {
  const int kind = strcmp(argv[1], "cpu") == 0 ? kDLCPU : kDLOpenCL;
  const Any device = {.type_index = kTVMFFIDevice, .v_device = {kind, 0}};
  const Any library = GLOBAL("ffi.Module.load_from_file.so", TEXT(argv[2]), TEXT("so"));
  const Any machine = call(method(library, "vm_load_executable"), NULL, 0);
  CALL(method(machine, "vm_initialization"), INT(kind), INT(0), INT(kPooled), INT(kDLCPU), INT(0),
       INT(kPooled));
  void** workspaces = calloc(argc, sizeof(void*));
  const size_t before = lent();
  for (int i = 3, taken = 0; i < argc; ++i) {
    const int number = abs(atoi(argv[i]));
    if (argv[i][0] == '+') {
      workspaces[taken++] = TVMBackendAllocWorkspace(kind, 0, number, kDLFloat, 32);
    } else if (argv[i][0] == '-') {
      TVMBackendFreeWorkspace(kind, 0, workspaces[number]);
    } else if (strcmp(argv[i], "clear") == 0) {
      call(global("vm.builtin.memory_manager.clear"), NULL, 0);
    } else if (strcmp(argv[i], "report") == 0) {
      printf("report %lld %d\n", (long long)lent() - (long long)before, allocations);
      allocations = 0;
    } else {
      const Any shape = GLOBAL("ffi.Shape", INT(number));
      const Any x = GLOBAL("runtime.TVMTensorAllocWithScope", shape, FLOAT32, device, (Any){0});
      allocations -= kind == kDLCPU;
      const Any y = CALL(method(machine, "main"), x);
      TVMFFIObjectDecRef(y.v_obj);
      TVMFFIObjectDecRef(x.v_obj);
      TVMFFIObjectDecRef(shape.v_obj);
    }
  }
  return 0;
}
