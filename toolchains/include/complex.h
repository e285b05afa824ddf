#pragma once

#include <sys/cdefs.h>

#define complex _Complex
#define _Complex_I (__extension__(1.0fi))
#define I _Complex_I

#if __STDC_VERSION__ >= 201112L
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))
#endif

__BEGIN_DECLS

#define __COMPLEX_BASIC(T, s)                                                             \
  T creal##s(T _Complex), cimag##s(T _Complex), cabs##s(T _Complex), carg##s(T _Complex); \
  T _Complex conj##s(T _Complex), cproj##s(T _Complex), csqrt##s(T _Complex)
#define __COMPLEX_TRIG(C, s)                                                               \
  C cacos##s(C), casin##s(C), catan##s(C), ccos##s(C), csin##s(C), ctan##s(C), cexp##s(C); \
  C cacosh##s(C), casinh##s(C), catanh##s(C), ccosh##s(C), csinh##s(C), ctanh##s(C)
#define __COMPLEX_POWER(C, s) C clog##s(C), cpow##s(C, C)
#if __ANDROID_API__ >= 23
__COMPLEX_BASIC(double, );
__COMPLEX_BASIC(float, f);
__COMPLEX_BASIC(long double, l);
__COMPLEX_TRIG(double _Complex, );
__COMPLEX_TRIG(float _Complex, f);
#endif
#if __ANDROID_API__ >= 26
__COMPLEX_TRIG(long double _Complex, l);
__COMPLEX_POWER(double _Complex, );
__COMPLEX_POWER(float _Complex, f);
__COMPLEX_POWER(long double _Complex, l);
#endif
#undef __COMPLEX_BASIC
#undef __COMPLEX_TRIG
#undef __COMPLEX_POWER

__END_DECLS
