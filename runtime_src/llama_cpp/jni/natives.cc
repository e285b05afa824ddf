// The native methods of orchestrate.llama.Llama.
#include <jni.h>

#include <memory>
#include <stdexcept>
#include <string_view>

#include "jni_helpers.h"
#include "session.h"

namespace {

using llama_cpp::Session;
using orchestrate::jni::Bytes;
using orchestrate::jni::Guarded;
using orchestrate::jni::Text;
using orchestrate::jni::Throw;

Session& At(jlong handle) { return *reinterpret_cast<Session*>(handle); }

Session& Generator(jlong handle) {
  if (!At(handle).generates()) throw std::runtime_error("the model gives embeddings, not text");
  return At(handle);
}

void FailToLoad(JNIEnv* env, std::string_view message) {
  Throw(env, "java/io/IOException", message);
}

void Fail(JNIEnv* env, std::string_view message) {
  Throw(env, "java/lang/IllegalStateException", message);
}

}  // namespace

#define NATIVE(result, name) \
  extern "C" JNIEXPORT result JNICALL Java_orchestrate_llama_Llama_native##name

NATIVE(jlong, Load)(JNIEnv* env, jclass, jbyteArray path, jint length, jint threads, jboolean gpu) {
  return Guarded(env, FailToLoad, [&] {
    auto session = std::make_unique<Session>(Text(env, path), gpu);
    session->MakeContext(length, threads);
    return reinterpret_cast<jlong>(session.release());
  });
}

NATIVE(jboolean, IsOnGpu)(JNIEnv*, jclass, jlong handle) { return At(handle).is_on_gpu(); }

NATIVE(void, StartChat)(JNIEnv* env, jclass, jlong handle, jobjectArray roles_and_texts,
                        jfloat temperature, jint seed) {
  Guarded(env, Fail, [&] {
    std::vector<llama_cpp::Message> messages(env->GetArrayLength(roles_and_texts) / 2);
    for (size_t i = 0; i < 2 * messages.size(); ++i) {
      const auto word = static_cast<jbyteArray>(env->GetObjectArrayElement(roles_and_texts, i));
      (i % 2 ? messages[i / 2].text : messages[i / 2].role) = Text(env, word);
      env->DeleteLocalRef(word);
    }
    Session& session = Generator(handle);
    session.Start(llama_cpp::ChatPrompt(session.model(), messages), temperature, seed);
  });
}

NATIVE(void, Start)(JNIEnv* env, jclass, jlong handle, jbyteArray prompt, jfloat temperature,
                    jint seed) {
  Guarded(env, Fail, [&] {
    Session& session = Generator(handle);
    session.Start(llama_cpp::PlainPrompt(session.model(), Text(env, prompt)), temperature, seed);
  });
}

NATIVE(jbyteArray, Next)(JNIEnv* env, jclass, jlong handle) {
  return Guarded(env, Fail, [&] {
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
