cmake_minimum_required(VERSION 3.24)
project(speech LANGUAGES C)

find_package(whisper-cpp REQUIRED CONFIG)
add_library(speech SHARED speech.c)
target_link_libraries(speech PRIVATE whisper-cpp::whisper)

if(NOT ANDROID)
  find_package(JNI REQUIRED OPTIONAL_COMPONENTS JVM)
  target_link_libraries(speech PRIVATE JNI::JNI)
endif()

add_executable(transcribe transcribe.c)
target_link_libraries(transcribe PRIVATE speech)
