// The native methods of orchestrate.llama.Llama. Text crosses as UTF-8 bytes, since JNI's own
// strings spell emoji and NUL differently.
#include <jni.h>

#include <memory>
#include <stdexcept>

#include "session.h"

namespace {

using llama_cpp::Session;

Session& At(jlong handle) { return *reinterpret_cast<Session*>(handle); }

Session& Generator(jlong handle) {
  if (!At(handle).generates()) throw std::runtime_error("the model gives embeddings, not text");
  return At(handle);
}

std::string Text(JNIEnv* env, jobject array) {
  const auto bytes = static_cast<jbyteArray>(array);
  std::string text(env->GetArrayLength(bytes), '\0');
  env->GetByteArrayRegion(bytes, 0, text.size(), reinterpret_cast<jbyte*>(text.data()));
  return text;
}

jbyteArray Bytes(JNIEnv* env, const std::string& text) {
  const jbyteArray bytes = env->NewByteArray(text.size());
  if (bytes == nullptr) return nullptr;
  env->SetByteArrayRegion(bytes, 0, text.size(), reinterpret_cast<const jbyte*>(text.data()));
  return bytes;
}

void Throw(JNIEnv* env, const char* type, std::string message) {
  // A message may quote a file's own bytes, and ART aborts on any that are not its kind of UTF-8.
  for (char& byte : message) byte = byte & 0x80 ? '?' : byte;
  env->ThrowNew(env->FindClass(type), message.c_str());
}

template <typename Work>
auto Guarded(JNIEnv* env, const char* failure, Work work) {
  try {
    return work();
  } catch (const std::invalid_argument& error) {
    Throw(env, "java/lang/IllegalArgumentException", error.what());
  } catch (const std::bad_alloc&) {
    Throw(env, "java/lang/OutOfMemoryError", "llama.cpp ran out of memory");
  } catch (const std::exception& error) {
    Throw(env, failure, error.what());
  }
  return decltype(work())();
}

constexpr const char* kFailure = "java/lang/IllegalStateException";

}  // namespace

#define NATIVE(result, name) \
  extern "C" JNIEXPORT result JNICALL Java_orchestrate_llama_Llama_native##name

NATIVE(jlong, Load)(JNIEnv* env, jclass, jbyteArray path, jint length, jint threads, jboolean gpu) {
  return Guarded(env, "java/io/IOException", [&] {
    auto session = std::make_unique<Session>(Text(env, path), gpu);
    session->MakeContext(length, threads);
    return reinterpret_cast<jlong>(session.release());
  });
}

NATIVE(jboolean, IsOnGpu)(JNIEnv*, jclass, jlong handle) { return At(handle).is_on_gpu(); }

NATIVE(void, StartChat)(JNIEnv* env, jclass, jlong handle, jobjectArray roles_and_texts,
                        jfloat temperature, jint seed) {
  Guarded(env, kFailure, [&] {
    std::vector<llama_cpp::Message> messages(env->GetArrayLength(roles_and_texts) / 2);
    for (size_t i = 0; i < 2 * messages.size(); ++i) {
      const jobject word = env->GetObjectArrayElement(roles_and_texts, i);
      (i % 2 ? messages[i / 2].text : messages[i / 2].role) = Text(env, word);
      env->DeleteLocalRef(word);
    }
    Session& session = Generator(handle);
    session.Start(llama_cpp::ChatPrompt(session.model(), messages), temperature, seed);
  });
}

NATIVE(void, Start)(JNIEnv* env, jclass, jlong handle, jbyteArray prompt, jfloat temperature,
                    jint seed) {
  Guarded(env, kFailure, [&] {
    Session& session = Generator(handle);
    session.Start(llama_cpp::PlainPrompt(session.model(), Text(env, prompt)), temperature, seed);
  });
}

NATIVE(jbyteArray, Next)(JNIEnv* env, jclass, jlong handle) {
  return Guarded(env, kFailure, [&] {
    Session& session = At(handle);
    const std::optional<llama_token> token = session.Next();
    return token && !session.IsEnd(*token) ? Bytes(env, session.Piece(*token)) : nullptr;
  });
}

NATIVE(jboolean, IsFull)(JNIEnv*, jclass, jlong handle) { return At(handle).IsFull(); }

NATIVE(void, SetCancelled)(JNIEnv*, jclass, jlong handle, jboolean is_cancelled) {
  At(handle).is_cancelled = is_cancelled;
}

NATIVE(void, Free)(JNIEnv*, jclass, jlong handle) { delete &At(handle); }
