/* The BLAS routines of a default liblapack.a, in the types of lapack.h. */
#ifndef ORCHESTRATE_BLAS_H_
#define ORCHESTRATE_BLAS_H_

#include "lapack.h"

#define BLAS_INT const lapack_int*

#define BLAS_FOR_ALL(p, T)                                                                         \
  void p##axpy_(BLAS_INT n, const T* alpha, const T* x, BLAS_INT incx, T* y, BLAS_INT incy);       \
  void p##copy_(BLAS_INT n, const T* x, BLAS_INT incx, T* y, BLAS_INT incy);                       \
  void p##gemm_(const char* transa, const char* transb, BLAS_INT m, BLAS_INT n, BLAS_INT k,        \
                const T* alpha, const T* a, BLAS_INT lda, const T* b, BLAS_INT ldb, const T* beta, \
                T* c, BLAS_INT ldc);                                                               \
  void p##gemv_(const char* trans, BLAS_INT m, BLAS_INT n, const T* alpha, const T* a,             \
                BLAS_INT lda, const T* x, BLAS_INT incx, const T* beta, T* y, BLAS_INT incy);      \
  void p##scal_(BLAS_INT n, const T* alpha, T* x, BLAS_INT incx);                                  \
  void p##swap_(BLAS_INT n, T* x, BLAS_INT incx, T* y, BLAS_INT incy);                             \
  void p##trsm_(const char* side, const char* uplo, const char* transa, const char* diag,          \
                BLAS_INT m, BLAS_INT n, const T* alpha, const T* a, BLAS_INT lda, T* b,            \
                BLAS_INT ldb)

#define BLAS_DOT(name, Result, T) \
  Result name(BLAS_INT n, const T* x, BLAS_INT incx, const T* y, BLAS_INT incy)

#ifdef __cplusplus
extern "C" {
#endif

BLAS_FOR_ALL(s, float);
BLAS_FOR_ALL(d, double);
BLAS_FOR_ALL(c, lapack_complex_float);
BLAS_FOR_ALL(z, lapack_complex_double);

BLAS_DOT(sdot_, float, float);
BLAS_DOT(ddot_, double, double);
/* The result is C's complex type even in C++: 32-bit x86 returns std::complex differently. */
BLAS_DOT(cdotc_, float _Complex, lapack_complex_float);
BLAS_DOT(cdotu_, float _Complex, lapack_complex_float);
BLAS_DOT(zdotc_, double _Complex, lapack_complex_double);
BLAS_DOT(zdotu_, double _Complex, lapack_complex_double);

#ifdef __cplusplus
}
#endif

#undef BLAS_INT
#undef BLAS_FOR_ALL
#undef BLAS_DOT

#endif /* ORCHESTRATE_BLAS_H_ */
