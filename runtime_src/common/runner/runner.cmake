# add_runner(<name> <file>...): a program for `orchestrate run`. Its files define runner::Main.
function(add_runner name)
  set(shared "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  add_executable(${name} "${shared}/npy.cc" "${shared}/program.cc" ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 CXX_STANDARD 20
                                           CXX_SCAN_FOR_MODULES OFF)
  target_include_directories(${name} PRIVATE "${shared}")
  target_compile_options(${name} PRIVATE -Os)
  target_link_options(${name} PRIVATE LINKER:--gc-sections)
  if(NOT ANDROID)
    find_package(Threads REQUIRED)
    target_link_libraries(${name} PRIVATE Threads::Threads)
  endif()
endfunction()
