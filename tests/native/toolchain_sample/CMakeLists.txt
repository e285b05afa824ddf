cmake_minimum_required(VERSION 3.21)
project(toolchain_sample C CXX ASM)
set(CMAKE_CXX_STANDARD 20)

find_library(LOG_LIBRARY log REQUIRED)
find_package(Threads REQUIRED)

add_library(plugin SHARED plugin.cc)
target_link_libraries(plugin ${LOG_LIBRARY})

add_library(answer STATIC answer.S)

add_executable(language language.cc)
target_link_libraries(language answer Threads::Threads ${CMAKE_DL_LIBS})

add_executable(arithmetic arithmetic.c)
add_executable(system system.c)
