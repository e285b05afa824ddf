// Stands in for a phone's driver, where no real one runs. It keeps buffers, and prints each launch
// instead of running it. -D options give it the faults and habits of real ones.
#define CL_TARGET_OPENCL_VERSION 110
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef NAME
#define NAME "Fake"
#endif
#ifndef TYPE
#define TYPE CL_DEVICE_TYPE_GPU
#endif
#ifndef PLATFORMS
#define PLATFORMS 1
#endif
#ifndef CONTEXT_STATUS
#define CONTEXT_STATUS CL_SUCCESS
#endif
#ifndef GROUP_LIMIT
#define GROUP_LIMIT 1024
#endif

static int object, unloaded;

static void unload(void) { unloaded = 1; }

static cl_int use(void) {
  if (unloaded) abort();
  return CL_SUCCESS;
}

static void* create(cl_int* status, cl_int result) {
  *status = result;
  return result == CL_SUCCESS ? &object : NULL;
}

static cl_int answer(const void* data, size_t size, size_t room, void* value, size_t* size_out) {
  if (size_out) *size_out = size;
  if (value && room < size) return CL_INVALID_VALUE;
  if (value) memcpy(value, data, size);
  return CL_SUCCESS;
}

#define INFO size_t room, void *value, size_t *size_out
#define ANSWER(data) answer(&(data), sizeof(data), room, value, size_out)
#define EVENTS cl_uint waits, const cl_event *wait_list, cl_event *event

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  atexit(unload);
  if (count) *count = PLATFORMS;
  if (platforms) *platforms = (cl_platform_id)&object;
  return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info key, INFO) {
  return ANSWER(NAME " platform");
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type types, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
  if (!(types & TYPE)) return CL_DEVICE_NOT_FOUND;
  if (count) *count = 1;
  if (devices) *devices = (cl_device_id)&object;
  return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info key, INFO) {
  const cl_device_type type = TYPE;
  const size_t limit = GROUP_LIMIT;
  if (key == CL_DEVICE_TYPE) return ANSWER(type);
  if (key == CL_DEVICE_MAX_WORK_GROUP_SIZE) return ANSWER(limit);
  if (key == CL_DEVICE_NAME) return ANSWER(NAME " device");
  return key == CL_DEVICE_VERSION ? ANSWER("OpenCL 1.2 fake") : CL_INVALID_VALUE;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* user,
                           cl_int* status) {
  return create(status, CONTEXT_STATUS);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  return create(status, CL_SUCCESS);
}

cl_int clFinish(cl_command_queue queue) { return use(); }

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  const cl_int result = size == 0 || size > 1 << 20 ? CL_INVALID_BUFFER_SIZE : CL_SUCCESS;
  return create(status, result) ? calloc(size, 1) : NULL;
}

cl_int clReleaseMemObject(cl_mem buffer) {
  free(buffer);
  return use();
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* to, EVENTS) {
  memcpy(to, (char*)buffer + offset, size);
  return CL_SUCCESS;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void* from, EVENTS) {
  memcpy((char*)buffer + offset, from, size);
  return CL_SUCCESS;
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, EVENTS) {
  memcpy((char*)to + to_offset, (char*)from + from_offset, size);
  return CL_SUCCESS;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* sizes, cl_int* status) {
  return create(status, CL_SUCCESS);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* user) {
  return CL_SUCCESS;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info key,
                             INFO) {
  return ANSWER("");
}

cl_int clReleaseProgram(cl_program program) { return use(); }

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  return create(status, CL_SUCCESS);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info key, INFO) {
  return clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, room, value, size_out);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  printf("argument ");
  for (size_t i = 0; i < size; ++i) printf("%02x", ((const unsigned char*)value)[i]);
  printf("\n");
  return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              EVENTS) {
  if (local[0] > GROUP_LIMIT) return CL_INVALID_WORK_GROUP_SIZE;
  printf("launch %zu in groups of %zu\n", global[0], local[0]);
  return CL_SUCCESS;
}

#ifndef INCOMPLETE
cl_int clReleaseKernel(cl_kernel kernel) { return use(); }
#endif
