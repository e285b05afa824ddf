cmake_minimum_required(VERSION 3.22)
project(llama_cpp_runtime LANGUAGES C CXX)

set(LLAMA_DIR "" CACHE PATH "llama.cpp's sources")
set(ARCHITECTURES "all" CACHE STRING "The architectures to keep")
option(USE_OPENCL "Run on an Adreno GPU")
option(USE_JAVA "A Java API")

include("${GGML_SUPPORT_DIR}/ggml.cmake")
copy_project("${LLAMA_DIR}")
run_script("${PROJECT_SOURCE_DIR}/cut.py" "${TREE}" "${PROJECT_BINARY_DIR}"
           --architectures ${ARCHITECTURES} --types ${TENSOR_TYPES})

# llama.cpp's default. These kernels need half floats, which armeabi-v7a lacks.
if(NOT ANDROID_ABI STREQUAL "armeabi-v7a")
  set(GGML_LLAMAFILE_DEFAULT ON)
endif()
set(LLAMA_ALL_WARNINGS OFF)
if(USE_OPENCL)
  set(GGML_OPENCL ON)
  list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/opencl")
endif()
add_project_with_ggml(llama)
include(join_sources.cmake)
add_cpu_levels(llama)
if(USE_OPENCL)
  target_sources(ggml-opencl PRIVATE opencl/driver.cc)
  # It only sets arguments and queues kernels.
  target_compile_options(ggml-opencl PRIVATE -Os)
  # Only ggml reads this. Passed on, it would compile all of llama.cpp again.
  get_target_property(definitions ggml INTERFACE_COMPILE_DEFINITIONS)
  list(REMOVE_ITEM definitions GGML_USE_OPENCL)
  set_property(TARGET ggml PROPERTY INTERFACE_COMPILE_DEFINITIONS ${definitions})
endif()
if(USE_JAVA)
  add_subdirectory(jni)
endif()
export_public_api(llama Java_orchestrate_llama_*)

include("${RUNNER_DIR}/runner.cmake")
add_runner(llama_runner runner/main.cc session.cc)
target_include_directories(llama_runner PRIVATE . "${GGML_SUPPORT_DIR}")
target_link_libraries(llama_runner PRIVATE llama)
