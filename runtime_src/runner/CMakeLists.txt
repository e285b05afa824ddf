# It opens the runtime with dlopen, as an app does, so it takes only the C headers from TVM.
add_executable(tvm_runner main.cc npy.cc run.cc runtime.cc serve.cc)
set_target_properties(tvm_runner PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(tvm_runner PRIVATE -Os)
target_link_options(tvm_runner PRIVATE LINKER:--gc-sections)
target_link_libraries(tvm_runner PRIVATE tvm_c_headers ${CMAKE_DL_LIBS})
if(NOT ANDROID)
  target_link_libraries(tvm_runner PRIVATE Threads::Threads)
endif()
