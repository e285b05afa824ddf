# It opens the runtime with dlopen, as an app does, so it takes only the C headers from TVM.
include("${RUNNER_DIR}/runner.cmake")
add_runner(tvm_runner lobby.cc main.cc run.cc runtime.cc serve.cc)
target_link_libraries(tvm_runner PRIVATE tvm_c_headers ${CMAKE_DL_LIBS})
