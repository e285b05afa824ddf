cmake_minimum_required(VERSION 3.22)
project(gain C)

add_library(gain SHARED gain.c)
target_include_directories(gain PUBLIC include)
target_compile_definitions(gain PRIVATE USE_DRIVER=$<BOOL:${USE_DRIVER}>)
target_link_libraries(gain PRIVATE dl)
