// The complex functions that LAPACK calls and that Android's libm has only from API 23.
#pragma once

#if defined(__ANDROID__) && __ANDROID_API__ < 23
#include <complex.h>
#include <math.h>

#define creal __builtin_creal
#define crealf __builtin_crealf
#define cimag __builtin_cimag
#define cimagf __builtin_cimagf
#define conj __builtin_conj
#define conjf __builtin_conjf

static inline double lapack_cabs(double _Complex z) { return hypot(creal(z), cimag(z)); }

static inline double _Complex lapack_csqrt(double _Complex z) {
  const double x = creal(z), y = cimag(z);
  if (x == 0 && y == 0) return __builtin_complex(0.0, y);
  // A power of four keeps the sum below from overflowing or vanishing, and has an exact root.
  const double root = fmax(fabs(x), fabs(y)) > 1 ? 0.5 : 0x1p27, scale = root * root;
  const double larger = sqrt((fabs(x) * scale + hypot(x * scale, y * scale)) / 2) / root;
  const double smaller = fabs(y) / (2 * larger);
  return x >= 0 ? __builtin_complex(larger, copysign(smaller, y))
                : __builtin_complex(smaller, copysign(larger, y));
}

static inline double _Complex lapack_cexp(double _Complex z) {
  const double length = exp(creal(z));
  return __builtin_complex(length * cos(cimag(z)), length * sin(cimag(z)));
}

#define cabs lapack_cabs
#define csqrt lapack_csqrt
#define cexp lapack_cexp
#define cabsf(z) ((float)lapack_cabs(z))
#define csqrtf(z) ((float _Complex)lapack_csqrt(z))
#define cexpf(z) ((float _Complex)lapack_cexp(z))
#endif
