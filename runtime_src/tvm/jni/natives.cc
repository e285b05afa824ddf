// The native methods of orchestrate.tvm.Model. proguard.txt keeps the members named here.
#include <jni.h>

#include <string>
#include <string_view>
#include <vector>

#include "jni_helpers.h"
#include "model.h"

namespace orchestrate::jni {
namespace {

[[noreturn]] void ThrowTvmException(JNIEnv* env, std::string_view kind, std::string_view message) {
  jobject java_kind = String(env, kind), java_message = String(env, message);
  Throw(env, New(env, "orchestrate/tvm/TvmException", "(Ljava/lang/String;Ljava/lang/String;)V",
                 java_kind, java_message));
}

void Fail(JNIEnv* env, std::string_view message) {
  ThrowTvmException(env, "RuntimeError", message);
}

// TVM's own errors keep their kind.
template <typename Body>
auto Guarded(JNIEnv* env, Body body) {
  return jni::Guarded(env, Fail, [&] {
    try {
      return body();
    } catch (const Error& error) {
      ThrowTvmException(env, error.kind, error.message);
    }
  });
}

// orchestrate.tvm.Tensor. Old versions of ART have room for 512 local references, and a model may
// have more inputs than that, so each is deleted after use.
class JavaTensors {
 public:
  explicit JavaTensors(JNIEnv* env) : env_(env) {}

  std::vector<HostTensor> Read(jobjectArray tensors) const {
    std::vector<HostTensor> read;
    for (jsize i = 0; i < env_->GetArrayLength(tensors); ++i) {
      jobject tensor = env_->GetObjectArrayElement(tensors, i);
      read.push_back(ReadOne(tensor));
      env_->DeleteLocalRef(tensor);
    }
    return read;
  }

  // Fills the tensors of `targets`, or new ones if it is null.
  jobjectArray Write(const std::vector<Result>& results, jobjectArray targets) const {
    jmethodID for_result = Checked(
        env_, env_->GetStaticMethodID(class_, "forResult",
                                      "([Lorchestrate/tvm/Tensor;III[J)Lorchestrate/tvm/Tensor;"));
    auto count = static_cast<jsize>(results.size());
    if (targets != nullptr && env_->GetArrayLength(targets) != count) {
      throw Error{"ValueError", "the function returned " + std::to_string(count) +
                                    " tensors, but was given room for " +
                                    std::to_string(env_->GetArrayLength(targets))};
    }
    jobjectArray tensors = Checked(env_, env_->NewObjectArray(count, class_, nullptr));
    for (jsize i = 0; i < count; ++i) {
      std::vector<jlong> extents(results[i].shape().begin(), results[i].shape().end());
      jlongArray shape = Checked(env_, env_->NewLongArray(extents.size()));
      env_->SetLongArrayRegion(shape, 0, extents.size(), extents.data());
      jint code = results[i].type().code, bits = results[i].type().bits;
      jobject tensor = Checked(
          env_, env_->CallStaticObjectMethod(class_, for_result, targets, i, code, bits, shape));
      results[i].CopyTo(ReadOne(tensor));
      env_->SetObjectArrayElement(tensors, i, tensor);
      env_->DeleteLocalRef(tensor);
      env_->DeleteLocalRef(shape);
    }
    return tensors;
  }

 private:
  jfieldID Field(const char* name, const char* type) const {
    return Checked(env_, env_->GetFieldID(class_, name, type));
  }

  HostTensor ReadOne(jobject tensor) const {
    jobject buffer = env_->GetObjectField(tensor, data_);
    auto shape = static_cast<jlongArray>(env_->GetObjectField(tensor, shape_));
    std::vector<jlong> extents(env_->GetArrayLength(shape));
    env_->GetLongArrayRegion(shape, 0, extents.size(), extents.data());
    void* data = env_->GetDirectBufferAddress(buffer);
    env_->DeleteLocalRef(buffer);
    env_->DeleteLocalRef(shape);
    DLDataType type{static_cast<uint8_t>(env_->GetIntField(tensor, code_)),
                    static_cast<uint8_t>(env_->GetIntField(tensor, bits_)), 1};
    return {data, type, {extents.begin(), extents.end()}};
  }

  JNIEnv* env_;
  jclass class_ = Checked(env_, env_->FindClass("orchestrate/tvm/Tensor"));
  jfieldID data_ = Field("data", "Ljava/nio/ByteBuffer;");
  jfieldID shape_ = Field("shape", "[J");
  jfieldID code_ = Field("typeCode", "I");
  jfieldID bits_ = Field("typeBits", "I");
};

}  // namespace

extern "C" {

JNIEXPORT jlong JNICALL Java_orchestrate_tvm_Model_nativeLoad(JNIEnv* env, jclass, jbyteArray file,
                                                              jint device) {
  return Guarded(env, [&] {
    return reinterpret_cast<jlong>(new Model(Text(env, file), static_cast<DLDeviceType>(device)));
  });
}

JNIEXPORT jbyteArray JNICALL Java_orchestrate_tvm_Model_nativeWeightsName(JNIEnv* env, jclass,
                                                                          jlong handle) {
  return Guarded(env, [&] { return Bytes(env, reinterpret_cast<Model*>(handle)->WeightsName()); });
}

JNIEXPORT void JNICALL Java_orchestrate_tvm_Model_nativeOpenWeights(JNIEnv* env, jclass,
                                                                    jlong handle, jbyteArray file,
                                                                    jlong offset, jlong size) {
  Guarded(env,
          [&] { reinterpret_cast<Model*>(handle)->OpenWeights(Text(env, file), offset, size); });
}

JNIEXPORT jobjectArray JNICALL Java_orchestrate_tvm_Model_nativeCall(JNIEnv* env, jclass,
                                                                     jlong handle,
                                                                     jbyteArray function,
                                                                     jobjectArray inputs,
                                                                     jobjectArray outputs) {
  return Guarded(env, [&] {
    JavaTensors tensors(env);
    Model* model = reinterpret_cast<Model*>(handle);
    return tensors.Write(model->Call(Text(env, function), tensors.Read(inputs)), outputs);
  });
}

JNIEXPORT void JNICALL Java_orchestrate_tvm_Model_nativeClose(JNIEnv*, jclass, jlong handle) {
  delete reinterpret_cast<Model*>(handle);
}

}  // extern "C"

}  // namespace orchestrate::jni
