cmake_minimum_required(VERSION 3.24)
project(lapack_programs LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(BLAS REQUIRED)
find_package(LAPACK REQUIRED)

add_executable(call_routine call_routine.c)
set_target_properties(call_routine PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(call_routine -Wl,--whole-archive ${LAPACK_LIBRARIES} -Wl,--no-whole-archive
                      ${CMAKE_DL_LIBS})

add_executable(conventions conventions.cc)
target_link_libraries(conventions BLAS::BLAS)

add_executable(refusal refusal.cc "${LINALG_DIR}/lapack_call.cc")
target_include_directories(refusal PRIVATE "${LINALG_DIR}")
target_link_libraries(refusal LAPACK::LAPACK)

add_executable(threads threads.c)
target_link_libraries(threads LAPACK::LAPACK)

# The first definition wins: OpenBLAS's dlaln2 as it is published.
add_executable(threads_unpatched threads.c "${UNPATCHED_DIR}/dlaln2.c")
target_link_options(threads_unpatched PRIVATE LINKER:--allow-multiple-definition)
target_link_libraries(threads_unpatched LAPACK::LAPACK)
if(ANDROID AND ANDROID_PLATFORM_LEVEL LESS 23)
  target_compile_definitions(threads_unpatched PRIVATE conj=__builtin_conj conjf=__builtin_conjf)
endif()
