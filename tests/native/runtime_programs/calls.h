// Calling the runtime through its C API. An error that it raises is printed, and exits with 1.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tvm/ffi/c_api.h>

typedef TVMFFIAny Any;

#define INT(value) ((Any){.type_index = kTVMFFIInt, .v_int64 = (value)})
#define FLOAT(value) ((Any){.type_index = kTVMFFIFloat, .v_float64 = (value)})
#define TEXT(value) ((Any){.type_index = kTVMFFIRawStr, .v_c_str = (value)})
#define POINTER(value) ((Any){.type_index = kTVMFFIOpaquePtr, .v_ptr = (value)})
#define FLOAT32 ((Any){.type_index = kTVMFFIDataType, .v_dtype = {kDLFloat, 32, 1}})
#define OPENCL(id) ((Any){.type_index = kTVMFFIDevice, .v_device = {kDLOpenCL, (id)}})
#define CALL(function, ...) \
  call(function, (Any[]){__VA_ARGS__}, sizeof((Any[]){__VA_ARGS__}) / sizeof(Any))
#define GLOBAL(name, ...) CALL(global(name), __VA_ARGS__)

static Any call(TVMFFIObjectHandle function, Any* arguments, int count) {
  Any result = {0};
  const int status = TVMFFIFunctionCall(function, arguments, count, &result);
  TVMFFIObjectDecRef(function);
  if (status == 0) return result;
  TVMFFIObjectHandle error;
  TVMFFIErrorMoveFromRaised(&error);
  const TVMFFIErrorCell* cell = (TVMFFIErrorCell*)((TVMFFIObject*)error + 1);
  fprintf(stderr, "%.*s\n", (int)cell->message.size, cell->message.data);
  exit(1);
}

static TVMFFIObjectHandle global(const char* name) {
  TVMFFIObjectHandle function;
  TVMFFIFunctionGetGlobal(&(TVMFFIByteArray){name, strlen(name)}, &function);
  return function;
}
