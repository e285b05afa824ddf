// call_function [NAME ARGUMENT...]: call a registered function through the C API, or list them all.
// An argument is i<int>, f<float>, b<0|1>, s<text> or t<dtype>:<file>:<d0,d1,...>.
// Exit 1 is an error that the function raised.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tvm/ffi/c_api.h>

enum { kMaxArguments = 16, kMaxDimensions = 8 };

typedef struct {
  DLTensor tensor;
  int64_t shape[kMaxDimensions];
  int64_t strides[kMaxDimensions];
  const char* file;
  size_t size;
} Array;

static void check(int status) {
  if (status == 0) return;
  TVMFFIObjectHandle error;
  TVMFFIErrorMoveFromRaised(&error);
  const TVMFFIErrorCell* cell = (TVMFFIErrorCell*)((TVMFFIObject*)error + 1);
  fprintf(stderr, "%.*s: %.*s\n", (int)cell->kind.size, cell->kind.data, (int)cell->message.size,
          cell->message.data);
  exit(1);
}

static TVMFFIAny call(TVMFFIObjectHandle function, TVMFFIAny* arguments, int count) {
  TVMFFIAny result = {0};
  check(TVMFFIFunctionCall(function, arguments, count, &result));
  return result;
}

static TVMFFIObjectHandle find(const char* name) {
  TVMFFIByteArray text = {name, strlen(name)};
  TVMFFIObjectHandle function;
  check(TVMFFIFunctionGetGlobal(&text, &function));
  if (function == NULL) {
    fprintf(stderr, "no function %s\n", name);
    exit(1);
  }
  return function;
}

static void print(TVMFFIAny value) {
  if (value.type_index == kTVMFFIStr) {
    const TVMFFIByteArray* text = (TVMFFIByteArray*)(value.v_obj + 1);
    printf("%.*s\n", (int)text->size, text->data);
  } else if (value.type_index == kTVMFFISmallStr) {
    printf("%.*s\n", (int)value.small_str_len, value.v_bytes);
  } else if (value.type_index == kTVMFFIInt || value.type_index == kTVMFFIBool) {
    printf("%lld\n", (long long)value.v_int64);
  } else if (value.type_index == kTVMFFIFloat) {
    printf("%.17g\n", value.v_float64);
  }
}

static void transfer(Array* array, const char* mode) {
  FILE* file = fopen(array->file, mode);
  if (file == NULL) exit(2);
  void* data = array->tensor.data;
  size_t done =
      *mode == 'r' ? fread(data, 1, array->size, file) : fwrite(data, 1, array->size, file);
  if (fclose(file) != 0 || done != array->size) exit(2);
}

static void read_array(char* text, Array* array) {
  DLTensor* tensor = &array->tensor;
  const char* dtype = strtok(text, ":");
  TVMFFIByteArray name = {dtype, strlen(dtype)};
  check(TVMFFIDataTypeFromString(&name, &tensor->dtype));
  array->file = strtok(NULL, ":");
  for (char* extent; (extent = strtok(NULL, ","));) array->shape[tensor->ndim++] = atoll(extent);
  int64_t count = 1;
  for (int axis = tensor->ndim - 1; axis >= 0; --axis) {
    array->strides[axis] = count;
    count *= array->shape[axis];
  }
  array->size = count * (tensor->dtype.bits / 8);
  tensor->shape = array->shape;
  tensor->strides = array->strides;
  tensor->device.device_type = kDLCPU;
  if (posix_memalign(&tensor->data, 64, array->size + 1) != 0) exit(2);
  transfer(array, "rb");
}

static void list_functions(void) {
  TVMFFIObjectHandle name_at = call(find("ffi.FunctionListGlobalNamesFunctor"), NULL, 0).v_obj;
  TVMFFIAny index = {.type_index = kTVMFFIInt, .v_int64 = -1};
  const int64_t count = call(name_at, &index, 1).v_int64;
  for (index.v_int64 = 0; index.v_int64 < count; ++index.v_int64) print(call(name_at, &index, 1));
}

int main(int argc, char** argv) {
  static TVMFFIAny values[kMaxArguments];
  static Array arrays[kMaxArguments];
  const int count = argc - 2;
  if (count > kMaxArguments) return 2;
  if (count < 0) {
    list_functions();
    return 0;
  }
  for (int i = 0; i < count; ++i) {
    const char kind = argv[i + 2][0];
    char* text = argv[i + 2] + 1;
    if (kind == 't') {
      read_array(text, &arrays[i]);
      values[i].type_index = kTVMFFIDLTensorPtr;
      values[i].v_ptr = &arrays[i].tensor;
    } else if (kind == 's') {
      values[i].type_index = kTVMFFIRawStr;
      values[i].v_c_str = text;
    } else if (kind == 'f') {
      values[i].type_index = kTVMFFIFloat;
      values[i].v_float64 = atof(text);
    } else {
      values[i].type_index = kind == 'b' ? kTVMFFIBool : kTVMFFIInt;
      values[i].v_int64 = atoll(text);
    }
  }
  print(call(find(argv[1]), values, count));
  for (int i = 0; i < count; ++i) {
    if (arrays[i].file) transfer(&arrays[i], "wb");
  }
  return 0;
}
