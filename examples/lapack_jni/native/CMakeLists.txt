cmake_minimum_required(VERSION 3.24)
project(solver LANGUAGES C)

add_library(solver SHARED solver.c)
target_link_options(solver PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)

if(NOT ANDROID)
  find_package(JNI REQUIRED OPTIONAL_COMPONENTS JVM)
  target_link_libraries(solver PRIVATE JNI::JNI)
endif()

if(USE_LAPACK)
  find_package(LAPACK REQUIRED)
  target_link_libraries(solver PRIVATE LAPACK::LAPACK)
endif()
