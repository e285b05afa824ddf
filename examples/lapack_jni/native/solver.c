#include <jni.h>

void zgesv_(const int* n, const int* columns, double* a, const int* a_stride, int* pivots,
            double* b, const int* b_stride, int* info);

// Returns LAPACK's info, or -1 with an exception pending. Solver.java checks the arrays' lengths.
JNIEXPORT jint JNICALL Java_Solver_solve(JNIEnv* env, jclass solver, jdoubleArray a_array,
                                         jdoubleArray b_array, jintArray pivot_array) {
  const int n = (*env)->GetArrayLength(env, pivot_array), columns = 1;
  int info = -1;
  double* a = (*env)->GetDoubleArrayElements(env, a_array, NULL);
  double* b = a ? (*env)->GetDoubleArrayElements(env, b_array, NULL) : NULL;
  int* pivots = b ? (*env)->GetIntArrayElements(env, pivot_array, NULL) : NULL;
  if (pivots) {
    zgesv_(&n, &columns, a, &n, pivots, b, &n, &info);
    (*env)->ReleaseIntArrayElements(env, pivot_array, pivots, JNI_ABORT);
  }
  if (b) (*env)->ReleaseDoubleArrayElements(env, b_array, b, 0);
  if (a) (*env)->ReleaseDoubleArrayElements(env, a_array, a, JNI_ABORT);
  return info;
}
