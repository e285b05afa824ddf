/* The JNI function table, in order, as (result, name, parameters after the JNIEnv).
 * jni.h reads it once for the table's slots and once for the C++ methods.
 * A __JNI_CALL stands for three functions: name, nameV and nameA. */

// clang-format off
#define __JNI_PRIMITIVES(F) \
  F(jboolean, Boolean) F(jbyte, Byte) F(jchar, Char) F(jshort, Short) \
  F(jint, Int) F(jlong, Long) F(jfloat, Float) F(jdouble, Double)
#define __JNI_VALUES(F) F(jobject, Object) __JNI_PRIMITIVES(F)
#define __JNI_RESULTS(F) __JNI_VALUES(F) F(void, Void)

__JNI_FUNCTION(jint, GetVersion)
__JNI_FUNCTION(jclass, DefineClass, const char*, jobject, const jbyte*, jsize)
__JNI_FUNCTION(jclass, FindClass, const char*)
__JNI_FUNCTION(jmethodID, FromReflectedMethod, jobject)
__JNI_FUNCTION(jfieldID, FromReflectedField, jobject)
__JNI_FUNCTION(jobject, ToReflectedMethod, jclass, jmethodID, jboolean)
__JNI_FUNCTION(jclass, GetSuperclass, jclass)
__JNI_FUNCTION(jboolean, IsAssignableFrom, jclass, jclass)
__JNI_FUNCTION(jobject, ToReflectedField, jclass, jfieldID, jboolean)
__JNI_FUNCTION(jint, Throw, jthrowable)
__JNI_FUNCTION(jint, ThrowNew, jclass, const char*)
__JNI_FUNCTION(jthrowable, ExceptionOccurred)
__JNI_FUNCTION(void, ExceptionDescribe)
__JNI_FUNCTION(void, ExceptionClear)
__JNI_FUNCTION(void, FatalError, const char*)
__JNI_FUNCTION(jint, PushLocalFrame, jint)
__JNI_FUNCTION(jobject, PopLocalFrame, jobject)
__JNI_FUNCTION(jobject, NewGlobalRef, jobject)
__JNI_FUNCTION(void, DeleteGlobalRef, jobject)
__JNI_FUNCTION(void, DeleteLocalRef, jobject)
__JNI_FUNCTION(jboolean, IsSameObject, jobject, jobject)
__JNI_FUNCTION(jobject, NewLocalRef, jobject)
__JNI_FUNCTION(jint, EnsureLocalCapacity, jint)
__JNI_FUNCTION(jobject, AllocObject, jclass)
__JNI_CALL(jobject, NewObject, jclass, jmethodID)
__JNI_FUNCTION(jclass, GetObjectClass, jobject)
__JNI_FUNCTION(jboolean, IsInstanceOf, jobject, jclass)
__JNI_FUNCTION(jmethodID, GetMethodID, jclass, const char*, const char*)
#define __JNI_ROW(T, N) __JNI_CALL(T, Call##N##Method, jobject, jmethodID)
__JNI_RESULTS(__JNI_ROW)
#undef __JNI_ROW
#define __JNI_ROW(T, N) __JNI_CALL(T, CallNonvirtual##N##Method, jobject, jclass, jmethodID)
__JNI_RESULTS(__JNI_ROW)
#undef __JNI_ROW
__JNI_FUNCTION(jfieldID, GetFieldID, jclass, const char*, const char*)
#define __JNI_ROW(T, N) __JNI_FUNCTION(T, Get##N##Field, jobject, jfieldID)
__JNI_VALUES(__JNI_ROW)
#undef __JNI_ROW
#define __JNI_ROW(T, N) __JNI_FUNCTION(void, Set##N##Field, jobject, jfieldID, T)
__JNI_VALUES(__JNI_ROW)
#undef __JNI_ROW
__JNI_FUNCTION(jmethodID, GetStaticMethodID, jclass, const char*, const char*)
#define __JNI_ROW(T, N) __JNI_CALL(T, CallStatic##N##Method, jclass, jmethodID)
__JNI_RESULTS(__JNI_ROW)
#undef __JNI_ROW
__JNI_FUNCTION(jfieldID, GetStaticFieldID, jclass, const char*, const char*)
#define __JNI_ROW(T, N) __JNI_FUNCTION(T, GetStatic##N##Field, jclass, jfieldID)
__JNI_VALUES(__JNI_ROW)
#undef __JNI_ROW
#define __JNI_ROW(T, N) __JNI_FUNCTION(void, SetStatic##N##Field, jclass, jfieldID, T)
__JNI_VALUES(__JNI_ROW)
#undef __JNI_ROW
__JNI_FUNCTION(jstring, NewString, const jchar*, jsize)
__JNI_FUNCTION(jsize, GetStringLength, jstring)
__JNI_FUNCTION(const jchar*, GetStringChars, jstring, jboolean*)
__JNI_FUNCTION(void, ReleaseStringChars, jstring, const jchar*)
__JNI_FUNCTION(jstring, NewStringUTF, const char*)
__JNI_FUNCTION(jsize, GetStringUTFLength, jstring)
__JNI_FUNCTION(const char*, GetStringUTFChars, jstring, jboolean*)
__JNI_FUNCTION(void, ReleaseStringUTFChars, jstring, const char*)
__JNI_FUNCTION(jsize, GetArrayLength, jarray)
__JNI_FUNCTION(jobjectArray, NewObjectArray, jsize, jclass, jobject)
__JNI_FUNCTION(jobject, GetObjectArrayElement, jobjectArray, jsize)
__JNI_FUNCTION(void, SetObjectArrayElement, jobjectArray, jsize, jobject)
#define __JNI_ROW(T, N) __JNI_FUNCTION(T##Array, New##N##Array, jsize)
__JNI_PRIMITIVES(__JNI_ROW)
#undef __JNI_ROW
#define __JNI_ROW(T, N) __JNI_FUNCTION(T*, Get##N##ArrayElements, T##Array, jboolean*)
__JNI_PRIMITIVES(__JNI_ROW)
#undef __JNI_ROW
#define __JNI_ROW(T, N) __JNI_FUNCTION(void, Release##N##ArrayElements, T##Array, T*, jint)
__JNI_PRIMITIVES(__JNI_ROW)
#undef __JNI_ROW
#define __JNI_ROW(T, N) __JNI_FUNCTION(void, Get##N##ArrayRegion, T##Array, jsize, jsize, T*)
__JNI_PRIMITIVES(__JNI_ROW)
#undef __JNI_ROW
#define __JNI_ROW(T, N) __JNI_FUNCTION(void, Set##N##ArrayRegion, T##Array, jsize, jsize, const T*)
__JNI_PRIMITIVES(__JNI_ROW)
#undef __JNI_ROW
__JNI_FUNCTION(jint, RegisterNatives, jclass, const JNINativeMethod*, jint)
__JNI_FUNCTION(jint, UnregisterNatives, jclass)
__JNI_FUNCTION(jint, MonitorEnter, jobject)
__JNI_FUNCTION(jint, MonitorExit, jobject)
__JNI_FUNCTION(jint, GetJavaVM, JavaVM**)
__JNI_FUNCTION(void, GetStringRegion, jstring, jsize, jsize, jchar*)
__JNI_FUNCTION(void, GetStringUTFRegion, jstring, jsize, jsize, char*)
__JNI_FUNCTION(void*, GetPrimitiveArrayCritical, jarray, jboolean*)
__JNI_FUNCTION(void, ReleasePrimitiveArrayCritical, jarray, void*, jint)
__JNI_FUNCTION(const jchar*, GetStringCritical, jstring, jboolean*)
__JNI_FUNCTION(void, ReleaseStringCritical, jstring, const jchar*)
__JNI_FUNCTION(jweak, NewWeakGlobalRef, jobject)
__JNI_FUNCTION(void, DeleteWeakGlobalRef, jweak)
__JNI_FUNCTION(jboolean, ExceptionCheck)
__JNI_FUNCTION(jobject, NewDirectByteBuffer, void*, jlong)
__JNI_FUNCTION(void*, GetDirectBufferAddress, jobject)
__JNI_FUNCTION(jlong, GetDirectBufferCapacity, jobject)
__JNI_FUNCTION(jobjectRefType, GetObjectRefType, jobject)
// clang-format on

#undef __JNI_FUNCTION
#undef __JNI_CALL
