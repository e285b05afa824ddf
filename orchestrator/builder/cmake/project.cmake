# Included after the first project() call of every build. Options added here reach all targets and
# survive a project, or a toolchain file, that overwrites CMAKE_<LANG>_FLAGS.
include_guard(GLOBAL)

foreach(map IN LISTS ORCHESTRATE_PREFIX_MAPS)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX,ASM>:-ffile-prefix-map=${map}>")
endforeach()

add_link_options(LINKER:--build-id=sha1)
if(ANDROID)
  # NDKs up to r27 align for 4 KB pages unless told.
  add_link_options(LINKER:-z,max-page-size=16384)
  # lld stops after 20 undefined symbols.
  add_link_options(LINKER:--error-limit=0)
endif()

# 64-bit devices may have 16 KB pages, where a PAGE_SIZE of 4096 is wrong. NDK r27 drops the macro
# only if told. A project that cannot do without sets ANDROID_SUPPORT_FLEXIBLE_PAGE_SIZES to OFF.
if(ANDROID_ABI MATCHES "^(arm64-v8a|x86_64)$"
   AND (ANDROID_SUPPORT_FLEXIBLE_PAGE_SIZES OR NOT DEFINED ANDROID_SUPPORT_FLEXIBLE_PAGE_SIZES))
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX,ASM>:-D__BIONIC_NO_PAGE_SIZE_MACRO>")
  # A project's checks see only these flags, and must agree with its build.
  foreach(_orchestrate_flags CMAKE_C_FLAGS CMAKE_CXX_FLAGS)
    if(DEFINED ${_orchestrate_flags})
      string(APPEND ${_orchestrate_flags} " -D__BIONIC_NO_PAGE_SIZE_MACRO")
    endif()
  endforeach()
endif()
