// Each kind of error that a native method can meet, for Helpers.java.
#include "jni_helpers.h"

using namespace orchestrate::jni;

static void Fail(JNIEnv* env, std::string_view message) {
  Throw(env, "java/io/IOException", message);
}

extern "C" JNIEXPORT jbyteArray JNICALL Java_Helpers_call(JNIEnv* env, jclass, jint kind,
                                                          jbyteArray bytes) {
  return Guarded(env, Fail, [&] {
    const std::string text = Text(env, bytes);
    if (kind == 1) throw std::runtime_error(text);
    if (kind == 2) throw std::runtime_error("a file's byte: \xff");
    if (kind == 3) throw std::invalid_argument(text);
    if (kind == 4) throw std::bad_alloc();
    if (kind == 5) throw 5;
    if (kind == 6) Checked(env, env->FindClass("Absent"));
    return Bytes(env, text);
  });
}
