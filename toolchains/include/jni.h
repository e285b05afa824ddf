/* The Java Native Interface, version 1.6. */
#pragma once

#include <stdarg.h>
#include <stdint.h>

#define JNIIMPORT
#define JNIEXPORT __attribute__((visibility("default")))
#define JNICALL

#define JNI_FALSE 0
#define JNI_TRUE 1
#define JNI_COMMIT 1
#define JNI_ABORT 2

#define JNI_OK 0
#define JNI_ERR (-1)
#define JNI_EDETACHED (-2)
#define JNI_EVERSION (-3)
#define JNI_ENOMEM (-4)
#define JNI_EEXIST (-5)
#define JNI_EINVAL (-6)

#define JNI_VERSION_1_1 0x10001
#define JNI_VERSION_1_2 0x10002
#define JNI_VERSION_1_4 0x10004
#define JNI_VERSION_1_6 0x10006

typedef uint8_t jboolean;
typedef int8_t jbyte;
typedef uint16_t jchar;
typedef int16_t jshort;
typedef int32_t jint, jsize;
typedef int64_t jlong;
typedef float jfloat;
typedef double jdouble;

#ifdef __cplusplus
class _jobject {};
typedef _jobject* jobject;
#define __JNI_REFERENCE(name, base)  \
  class _##name : public _##base {}; \
  typedef _##name* name
typedef struct _JNIEnv JNIEnv;
typedef struct _JavaVM JavaVM;
#else
typedef void* jobject;
#define __JNI_REFERENCE(name, base) typedef base name
typedef const struct JNINativeInterface* JNIEnv;
typedef const struct JNIInvokeInterface* JavaVM;
#endif

__JNI_REFERENCE(jclass, jobject);
__JNI_REFERENCE(jstring, jobject);
__JNI_REFERENCE(jthrowable, jobject);
__JNI_REFERENCE(jarray, jobject);
__JNI_REFERENCE(jobjectArray, jarray);
__JNI_REFERENCE(jbooleanArray, jarray);
__JNI_REFERENCE(jbyteArray, jarray);
__JNI_REFERENCE(jcharArray, jarray);
__JNI_REFERENCE(jshortArray, jarray);
__JNI_REFERENCE(jintArray, jarray);
__JNI_REFERENCE(jlongArray, jarray);
__JNI_REFERENCE(jfloatArray, jarray);
__JNI_REFERENCE(jdoubleArray, jarray);
#undef __JNI_REFERENCE

typedef jobject jweak;
typedef struct _jfieldID* jfieldID;
typedef struct _jmethodID* jmethodID;

typedef union jvalue {
  jboolean z;
  jbyte b;
  jchar c;
  jshort s;
  jint i;
  jlong j;
  jfloat f;
  jdouble d;
  jobject l;
} jvalue;

typedef enum jobjectRefType {
  JNIInvalidRefType,
  JNILocalRefType,
  JNIGlobalRefType,
  JNIWeakGlobalRefType
} jobjectRefType;

typedef struct {
  const char* name;
  const char* signature;
  void* fnPtr;
} JNINativeMethod;

typedef struct JavaVMAttachArgs {
  jint version;
  const char* name;
  jobject group;
} JavaVMAttachArgs;

#define __JNI_SLOT(result, name, ...) result (*name)(JNIEnv*, ##__VA_ARGS__);
#define __JNI_CALL_SLOTS(result, name, ...)         \
  __JNI_SLOT(result, name, __VA_ARGS__, ...)        \
  __JNI_SLOT(result, name##V, __VA_ARGS__, va_list) \
  __JNI_SLOT(result, name##A, __VA_ARGS__, const jvalue*)

struct JNINativeInterface {
  void *reserved0, *reserved1, *reserved2, *reserved3;
#define __JNI_FUNCTION __JNI_SLOT
#define __JNI_CALL __JNI_CALL_SLOTS
#include <jni/functions.h>
};

struct JNIInvokeInterface {
  void *reserved0, *reserved1, *reserved2;
  jint (*DestroyJavaVM)(JavaVM*);
  jint (*AttachCurrentThread)(JavaVM*, JNIEnv**, void*);
  jint (*DetachCurrentThread)(JavaVM*);
  jint (*GetEnv)(JavaVM*, void**, jint);
  jint (*AttachCurrentThreadAsDaemon)(JavaVM*, JNIEnv**, void*);
};

#ifdef __cplusplus
/* __JNI_EACH(F, types...) lists F(type, name) for up to four parameters. */
#define __JNI_EACH0(F, ...)
#define __JNI_EACH1(F, T) F(T, __a)
#define __JNI_EACH2(F, T, ...) F(T, __b), __JNI_EACH1(F, __VA_ARGS__)
#define __JNI_EACH3(F, T, ...) F(T, __c), __JNI_EACH2(F, __VA_ARGS__)
#define __JNI_EACH4(F, T, ...) F(T, __d), __JNI_EACH3(F, __VA_ARGS__)
#define __JNI_PICK(a, b, c, d, count, ...) __JNI_EACH##count
#define __JNI_EACH(F, ...) __JNI_PICK(__VA_ARGS__ __VA_OPT__(, ) 4, 3, 2, 1, 0)(F, __VA_ARGS__)
#define __JNI_PARAMETER(type, name) type name
#define __JNI_ARGUMENT(type, name) name

#define __JNI_METHOD(result, name, ...)                                                  \
  result name(__JNI_EACH(__JNI_PARAMETER, __VA_ARGS__)) {                                \
    return functions->name(this __VA_OPT__(, ) __JNI_EACH(__JNI_ARGUMENT, __VA_ARGS__)); \
  }
/* Clang's va_end does nothing on any Android ABI, which lets one body serve void too. */
#define __JNI_CALL_METHODS(result, name, ...)                        \
  result name(__JNI_EACH(__JNI_PARAMETER, __VA_ARGS__), ...) {       \
    va_list __rest;                                                  \
    va_start(__rest, __a);                                           \
    return name##V(__JNI_EACH(__JNI_ARGUMENT, __VA_ARGS__), __rest); \
  }                                                                  \
  __JNI_METHOD(result, name##V, __VA_ARGS__, va_list)                \
  __JNI_METHOD(result, name##A, __VA_ARGS__, const jvalue*)

struct _JNIEnv {
  const JNINativeInterface* functions;
#define __JNI_FUNCTION __JNI_METHOD
#define __JNI_CALL __JNI_CALL_METHODS
#include <jni/functions.h>
};

struct _JavaVM {
  const JNIInvokeInterface* functions;

  jint DestroyJavaVM() { return functions->DestroyJavaVM(this); }
  jint AttachCurrentThread(JNIEnv** __env, void* __args) {
    return functions->AttachCurrentThread(this, __env, __args);
  }
  jint DetachCurrentThread() { return functions->DetachCurrentThread(this); }
  jint GetEnv(void** __env, jint __version) { return functions->GetEnv(this, __env, __version); }
  jint AttachCurrentThreadAsDaemon(JNIEnv** __env, void* __args) {
    return functions->AttachCurrentThreadAsDaemon(this, __env, __args);
  }
};

extern "C" {
#endif

JNIEXPORT jint JNI_OnLoad(JavaVM*, void*);
JNIEXPORT void JNI_OnUnload(JavaVM*, void*);

#ifdef __cplusplus
}
#endif
