# Compiles small files in groups, since each spends most of its time on the same standard headers.

# Another release's files may clash by name, so only the one that the tests run is joined.
set(TESTED_RELEASE 4b627112b75d7071a8d1784b4e00ca9f8c224311f0be497a852793f9563f6f93)

function(digest_of_release digest)
  file(GLOB files "${LLAMA_DIR}/src/*.cpp" "${LLAMA_DIR}/ggml/src/*.cpp"
       "${LLAMA_DIR}/ggml/src/ggml-cpu/*.cpp")
  set(digests "")
  foreach(file IN LISTS files)
    file(SHA256 "${file}" one)
    list(APPEND digests ${one})
  endforeach()
  list(SORT digests)
  string(SHA256 all "${digests}")
  set(${digest} ${all} PARENT_SCOPE)
endfunction()

# Each pattern makes one file out of the target's sources that it matches.
function(join_sources target)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  foreach(pattern IN LISTS ARGN)
    set(group ${sources})
    list(FILTER group INCLUDE REGEX "^(${pattern})\\.cpp$")
    list(REMOVE_ITEM sources ${group})
    list(GET group 0 first)
    cmake_path(GET first STEM first)
    set(joined "${folder}/joined-${first}.cpp")
    list(TRANSFORM group REPLACE ".+" "#include \"\\0\"\n")
    file(WRITE "${joined}" ${group})
    set_property(SOURCE "${joined}" TARGET_DIRECTORY ${target} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
    list(APPEND sources "${joined}")
  endforeach()
  set_property(TARGET ${target} PROPERTY SOURCES ${sources})
endfunction()

digest_of_release(release)
if(release STREQUAL TESTED_RELEASE)
  # llama-graph.cpp must stay apart from the caches' files.
  join_sources(
    llama "llama-(kv-cache|memory)[^/]*" "llama-(vocab|grammar|chat|sampler)|unicode[^/]*"
    "llama|llama-(arch|model|quant|mmap|adapter)[^/]*"
    "llama-(batch|context|graph|.params|impl|io)")
  join_sources(ggml-base "[^/]+")
  join_sources(ggml "[^/]+")
  # The kernels that a model spends its time in stay as upstream compiles them.
  join_sources(ggml-cpu "ggml-cpu/(ggml-cpu|traits|hbm|amx/.+)" "ggml-cpu/(unary|binary)-ops")
endif()
