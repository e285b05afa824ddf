# What llama.cpp and whisper.cpp share: each becomes one library, with its own ggml hidden inside.

set(GGML_SUPPORT_DIR "${CMAKE_CURRENT_LIST_DIR}")
set(TENSOR_TYPES "all" CACHE STRING "The tensor types to keep")
option(EXPORT_GGML "Export ggml's functions too")

# Where the project is copied to, and cut.
set(TREE "${PROJECT_BINARY_DIR}/tree")
set(SCRIPT_FOLDERS "${GGML_SUPPORT_DIR}/scripts")
include("${CUT_SUPPORT_DIR}/cut.cmake")

set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(GGML_CCACHE OFF)
set(GGML_ALL_WARNINGS OFF)
# ggml's own thread pool works with every toolchain, and needs no libomp.so in the app.
set(GGML_OPENMP OFF)
# Line tables symbolise a crash; full debug information would double the compile time.
add_compile_options(-g1 -ffunction-sections -fdata-sections)

include("${GGML_SUPPORT_DIR}/cpu_levels.cmake")

function(copy_project folder)
  if(NOT EXISTS "${folder}/CMakeLists.txt")
    message(FATAL_ERROR "${folder} has no CMakeLists.txt. Check the source's `path`, and its "
                        "`include`, which a recipe inherits from the one that it extends.")
  endif()
  file(REMOVE_RECURSE "${TREE}")
  file(COPY "${folder}/" DESTINATION "${TREE}" NO_SOURCE_PERMISSIONS)
endfunction()

function(add_project_with_ggml library)
  set(BUILD_SHARED_LIBS OFF)
  add_subdirectory("${TREE}/ggml" ggml EXCLUDE_FROM_ALL)
  set(BUILD_SHARED_LIBS ON)
  add_subdirectory("${TREE}" upstream EXCLUDE_FROM_ALL)

  target_sources(${library} PRIVATE "${GGML_SUPPORT_DIR}/allowed_cores.c")
  set_property(SOURCE "${GGML_SUPPORT_DIR}/allowed_cores.c" TARGET_DIRECTORY ${library}
               PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  set_property(TARGET ${library} PROPERTY VERSION)
  set_property(TARGET ${library} PROPERTY SOVERSION)
  # Its users get ggml's headers, and no second copy of ggml.
  set_property(TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES "")
  target_include_directories(${library} INTERFACE "${TREE}/ggml/include")
  _publish_headers(${library})
endfunction()

# Each library's ggml headers differ, so each has a folder. <library>.h stands outside it too.
function(_publish_headers library)
  file(GLOB headers "${TREE}/include/*.h")
  foreach(name ggml ggml-alloc ggml-backend ggml-cpu ggml-opt gguf)
    list(APPEND headers "${TREE}/ggml/include/${name}.h")
  endforeach()
  set(include "${PROJECT_BINARY_DIR}/include")
  file(COPY ${headers} DESTINATION "${include}/${library}")
  file(WRITE "${include}/${library}.h" "#include \"${library}/${library}.h\"\n")
endfunction()

# Exports the functions of <library>.h, and any further names.
function(export_public_api library)
  # Upstream's examples call these, and either library's copy serves.
  set(public "${TREE}/include/${library}.h" ggml_backend_load_all ggml_time_init ggml_time_ms
             ggml_time_us ${ARGN})
  if(EXPORT_GGML)
    foreach(name ggml ggml-alloc ggml-backend ggml-opt gguf)
      list(APPEND public "${TREE}/ggml/include/${name}.h")
    endforeach()
    # Nothing else may pull these in.
    target_link_options(${library} PRIVATE LINKER:-u,gguf_init_empty LINKER:-u,ggml_opt_init)
  endif()
  set(exports "${PROJECT_BINARY_DIR}/exports.map")
  run_script("${GGML_SUPPORT_DIR}/scripts/public_api.py" "${exports}" ${public})
  if(APPLE)
    return()
  endif()
  target_link_options(
    ${library} PRIVATE
    -Xlinker "--version-script=${exports}"
    LINKER:--no-undefined
    LINKER:--gc-sections
    LINKER:-Bsymbolic-functions)
  if(ANDROID)
    # The headers declare a few functions that no file defines.
    target_link_options(${library} PRIVATE LINKER:--undefined-version LINKER:--icf=safe)
  endif()
endfunction()
