#include <android/log.h>
#include <jni.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

extern "C" {

void Throw(const char* text) { throw std::out_of_range(std::string("plugin: ") + text); }

bool Catches(void (*thrower)()) {
  try {
    thrower();
  } catch (const std::runtime_error&) {
    return true;
  }
  return false;
}

void SayAtExit() {
  std::atexit([] { std::puts("plugin's exit handler"); });
}

JNIEXPORT jint JNICALL Java_Sample_call(JNIEnv* env, jobject self, jmethodID method) {
  if (!env) __android_log_write(ANDROID_LOG_ERROR, "sample", "no JNIEnv");
  return env->CallIntMethod(self, method, 40, 2);
}
}
