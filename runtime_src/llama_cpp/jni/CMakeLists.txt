# The Java API: its native half goes into the library, and its jar into dist/java/libs/.

include("${JAVA_SUPPORT_DIR}/java.cmake")
add_library(llama_jni OBJECT natives.cc ../session.cc)
set_target_properties(llama_jni PROPERTIES CXX_STANDARD 20)
target_compile_options(llama_jni PRIVATE -Os)
target_include_directories(llama_jni PRIVATE .. "${GGML_SUPPORT_DIR}" "${TREE}/include"
                                             "${TREE}/ggml/include")
use_jni_headers(llama_jni)
target_sources(llama PRIVATE $<TARGET_OBJECTS:llama_jni> $<TARGET_OBJECTS:llama_chat>)
if(ANDROID)
  target_compile_definitions(llama_jni PRIVATE LOG_TO_LOGCAT="llama.cpp")
  set_property(TARGET llama APPEND PROPERTY LINK_LIBRARIES log)
endif()

add_jar_to(llama JAR libs/llama.jar RULES llama.pro
           SOURCES java/orchestrate/llama/Llama.java java/orchestrate/llama/Message.java
                   java/orchestrate/llama/Pieces.java)
