// What the native half of every Java API shares: how text crosses, and how errors do.
#ifndef ORCHESTRATE_JNI_HELPERS_H_
#define ORCHESTRATE_JNI_HELPERS_H_

#include <jni.h>

#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

namespace orchestrate::jni {

// Unwinds to the native method when Java already has an exception to throw.
struct PendingException {};

template <typename T>
T Checked(JNIEnv* env, T result) {
  if (env->ExceptionCheck()) throw PendingException{};
  return result;
}

// Text crosses as UTF-8 bytes: JNI's own strings are modified UTF-8, and ART aborts on others.
inline std::string Text(JNIEnv* env, jbyteArray bytes) {
  std::string text(env->GetArrayLength(bytes), '\0');
  env->GetByteArrayRegion(bytes, 0, text.size(), reinterpret_cast<jbyte*>(text.data()));
  return text;
}

inline jbyteArray Bytes(JNIEnv* env, std::string_view text) {
  jbyteArray bytes = Checked(env, env->NewByteArray(text.size()));
  env->SetByteArrayRegion(bytes, 0, text.size(), reinterpret_cast<const jbyte*>(text.data()));
  return bytes;
}

template <typename... Arguments>
jobject New(JNIEnv* env, const char* type, const char* signature, Arguments... arguments) {
  jclass found = Checked(env, env->FindClass(type));
  jmethodID constructor = Checked(env, env->GetMethodID(found, "<init>", signature));
  return Checked(env, env->NewObject(found, constructor, arguments...));
}

// Java decodes it, and replaces what is not UTF-8: a message may quote a file's own bytes.
inline jobject String(JNIEnv* env, std::string_view text) {
  jbyteArray bytes = Bytes(env, text);
  jstring charset = Checked(env, env->NewStringUTF("UTF-8"));
  return New(env, "java/lang/String", "([BLjava/lang/String;)V", bytes, charset);
}

[[noreturn]] inline void Throw(JNIEnv* env, jobject exception) {
  env->Throw(static_cast<jthrowable>(exception));
  throw PendingException{};
}

[[noreturn]] inline void Throw(JNIEnv* env, const char* type, std::string_view message) {
  Throw(env, New(env, type, "(Ljava/lang/String;)V", String(env, message)));
}

// Throws the exception with which an API reports that its runtime failed.
using Failure = void (*)(JNIEnv* env, std::string_view message);

// Runs the body of a native method. No C++ exception may reach Java's frames.
template <typename Body>
auto Guarded(JNIEnv* env, Failure fail, Body body) -> decltype(body()) {
  try {
    try {
      return body();
    } catch (const PendingException&) {
    } catch (const std::invalid_argument& error) {
      Throw(env, "java/lang/IllegalArgumentException", error.what());
    } catch (const std::bad_alloc&) {
      Throw(env, "java/lang/OutOfMemoryError", "native code ran out of memory");
    } catch (const std::exception& error) {
      fail(env, error.what());
    } catch (...) {
      fail(env, "native code threw an exception of an unknown type");
    }
  } catch (const PendingException&) {
  }
  return decltype(body())();
}

}  // namespace orchestrate::jni

#endif  // ORCHESTRATE_JNI_HELPERS_H_
