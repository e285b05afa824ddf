tvm_runtime_add(weights FOR_SIZE SOURCES mapping.cc tensors.cc)

# Every load hashes the whole file, so this is built for speed.
tvm_runtime_add(sha256 SOURCES sha256.cc)
if(ANDROID_ABI STREQUAL "arm64-v8a")
  # The compiler uses these instructions only where the code names them, after asking the CPU.
  target_compile_options(tvm_sha256 PRIVATE -march=armv8-a+crypto)
  target_compile_definitions(tvm_sha256 PRIVATE WEIGHTS_ARM_SHA2)
endif()
