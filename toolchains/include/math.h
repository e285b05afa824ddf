#pragma once

#include <limits.h>
#include <sys/cdefs.h>

typedef float float_t;
typedef double double_t;

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define HUGE_VALL __builtin_huge_vall()
#define MAXFLOAT __FLT_MAX__
#undef INFINITY
#undef NAN
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

#define FP_INFINITE 1
#define FP_NAN 2
#define FP_NORMAL 4
#define FP_SUBNORMAL 8
#define FP_ZERO 16
#define FP_ILOGB0 (-INT_MAX)
#define FP_ILOGBNAN INT_MAX
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling MATH_ERREXCEPT

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

__BEGIN_DECLS

/* Each function comes for double, float and long double. */
#define __MATH(T, s)                                                                           \
  T acos##s(T), asin##s(T), atan##s(T), atan2##s(T, T), cos##s(T), sin##s(T), tan##s(T);       \
  T acosh##s(T), asinh##s(T), atanh##s(T), cosh##s(T), sinh##s(T), tanh##s(T);                 \
  T exp##s(T), exp2##s(T), expm1##s(T), log##s(T), log10##s(T), log1p##s(T), log2##s(T);       \
  T frexp##s(T, int*), ldexp##s(T, int), logb##s(T), modf##s(T, T*);                           \
  T scalbn##s(T, int), scalbln##s(T, long);                                                    \
  T cbrt##s(T), fabs##s(T), hypot##s(T, T), pow##s(T, T), sqrt##s(T);                          \
  T erf##s(T), erfc##s(T), lgamma##s(T), tgamma##s(T);                                         \
  T ceil##s(T), floor##s(T), nearbyint##s(T), rint##s(T), round##s(T), trunc##s(T);            \
  T fmod##s(T, T), remainder##s(T, T), remquo##s(T, T, int*);                                  \
  T copysign##s(T, T), nan##s(const char*), nextafter##s(T, T), nexttoward##s(T, long double); \
  T fdim##s(T, T), fmax##s(T, T), fmin##s(T, T), fma##s(T, T, T);                              \
  int ilogb##s(T);                                                                             \
  long lrint##s(T), lround##s(T);                                                              \
  long long llrint##s(T), llround##s(T)
__MATH(double, );
__MATH(float, f);
__MATH(long double, l);
#undef __MATH

extern int signgam;
double j0(double), j1(double), jn(int, double), y0(double), y1(double), yn(int, double);

#ifdef __USE_BSD
double lgamma_r(double, int*);
float lgammaf_r(float, int*);
void sincos(double, double*, double*);
void sincosf(float, float*, float*);
#endif

__END_DECLS
