# Which routines a build holds: those asked for, and all that they call.

include("${CUT_SUPPORT_DIR}/cut.cmake")

# Every BLAS routine is made of these kernels. Its other objects are named <routine>_<variant>.
set(level1 "amax|amin|asum|axpyc?|copy|dot[cu]?|ger[cduv]?|nrm2|rot|scal|swap")
set(always_needed "^(i?[sdcz]+(${level1})_k|[sdcz]gem[mv]_|cpuid|lsame|setparam)")
set(never_needed "_small_|_batch|_direct")

# The table that picks kernels at load time names every kernel; those left out become null.
function(weaken_in_table target)
  list(TRANSFORM ARGN REPLACE "(.+)" "#pragma weak \\1\n" OUTPUT_VARIABLE lines)
  string(JOIN "" text ${lines})
  set(header "${CMAKE_CURRENT_BINARY_DIR}/${target}_omitted.h")
  file(CONFIGURE OUTPUT "${header}" CONTENT "${text}")
  get_target_property(table ${target} SOURCES)
  list(FILTER table INCLUDE REGEX "/setparam[^/]*$")
  set_source_files_properties(${table} TARGET_DIRECTORY ${target}
                              PROPERTIES COMPILE_OPTIONS "-include;${header}")
endfunction()

# Trims translated_sources and blas_targets to the default routines, those given, and what they
# call. With CBLAS, only LAPACK is trimmed.
function(keep_only_needed)
  get_target_property(entry_points interface SOURCES)
  file(WRITE "${CMAKE_BINARY_DIR}/interface.txt" "${entry_points}")
  file(WRITE "${CMAKE_BINARY_DIR}/translated.txt" "${translated_sources}")
  list(TRANSFORM entry_points REPLACE "^.*/|\\.c$" "")
  run_script("${CMAKE_SOURCE_DIR}/cut.py" "${CMAKE_BINARY_DIR}" ${ARGN})
  file(STRINGS "${CMAKE_BINARY_DIR}/routines.kept" routines)
  foreach(routine IN LISTS routines)
    set(needs_${routine} TRUE)
  endforeach()

  set(kept "")
  foreach(source IN LISTS translated_sources)
    cmake_path(GET source STEM routine)
    if(needs_${routine})
      list(APPEND kept "${source}")
    endif()
  endforeach()
  set(translated_sources ${kept} PARENT_SCOPE)

  foreach(target IN LISTS blas_targets)
    get_target_property(sources ${target} SOURCES)
    set(kept "")
    set(omitted "")
    foreach(source IN LISTS sources)
      cmake_path(GET source STEM name)
      string(REGEX MATCH "^[^_]+" routine "${name}")
      if(CBLAS AND (NOT target MATCHES "^(interface|lapack)$" OR name MATCHES "^cblas_"
                    OR "cblas_${name}" IN_LIST entry_points))
        list(APPEND kept "${source}")
      elseif((needs_${routine} OR name MATCHES "${always_needed}")
             AND NOT name MATCHES "${never_needed}")
        list(APPEND kept "${source}")
      else()
        list(APPEND omitted ${name})
      endif()
    endforeach()
    set_target_properties(${target} PROPERTIES SOURCES "${kept}")
    if(DYNAMIC_ARCH AND target IN_LIST kernel_targets)
      weaken_in_table(${target} ${omitted})
    endif()
  endforeach()
endfunction()
