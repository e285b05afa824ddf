// Complex multiplication and division, with the infinities that ISO C's Annex G asks for. The
// wheel's versions return a struct, which is not the same as a complex float on x86.
#include <math.h>

#define ABS(x) _Generic(x, float: fabsf, double: fabs, long double: fabsl)(x)
#define WITH_SIGN_OF(x, size) \
  _Generic(x, float: copysignf, double: copysign, long double: copysignl)(size, x)

// An infinite number as its direction, and a NaN beside an infinity as zero.
#define DIRECTION(x) WITH_SIGN_OF(x, isinf(x) ? 1 : 0)
#define NAN_AS_ZERO(x) (isnan(x) ? WITH_SIGN_OF(x, 0) : x)

#define DEFINE_MULTIPLY(name, T)                                                           \
  T _Complex name(T a, T b, T c, T d) {                                                    \
    T real = a * c - b * d, imaginary = a * d + b * c;                                     \
    int left = isinf(a) || isinf(b), right = isinf(c) || isinf(d);                         \
    if (isnan(real) && isnan(imaginary) &&                                                 \
        (left || right || isinf(a * c) || isinf(b * d) || isinf(a * d) || isinf(b * c))) { \
      a = left ? DIRECTION(a) : NAN_AS_ZERO(a);                                            \
      b = left ? DIRECTION(b) : NAN_AS_ZERO(b);                                            \
      c = right ? DIRECTION(c) : NAN_AS_ZERO(c);                                           \
      d = right ? DIRECTION(d) : NAN_AS_ZERO(d);                                           \
      real = INFINITY * (a * c - b * d);                                                   \
      imaginary = INFINITY * (a * d + b * c);                                              \
    }                                                                                      \
    return __builtin_complex(real, imaginary);                                             \
  }

// Smith's method: it divides by the larger part first, so that no square overflows.
#define DEFINE_DIVIDE(name, T)                                                        \
  T _Complex name(T a, T b, T c, T d) {                                               \
    int wide = ABS(c) >= ABS(d);                                                      \
    T ratio = wide ? d / c : c / d, scale = wide ? c + d * ratio : d + c * ratio;     \
    T real = (wide ? a + b * ratio : a * ratio + b) / scale;                          \
    T imaginary = (wide ? b - a * ratio : b * ratio - a) / scale;                     \
    if (!isnan(real) || !isnan(imaginary)) return __builtin_complex(real, imaginary); \
    if (c == 0 && d == 0) {                                                           \
      real = WITH_SIGN_OF(c, INFINITY) * a;                                           \
      imaginary = WITH_SIGN_OF(c, INFINITY) * b;                                      \
    } else if ((isinf(a) || isinf(b)) && isfinite(c) && isfinite(d)) {                \
      real = INFINITY * (DIRECTION(a) * c + DIRECTION(b) * d);                        \
      imaginary = INFINITY * (DIRECTION(b) * c - DIRECTION(a) * d);                   \
    } else if ((isinf(c) || isinf(d)) && isfinite(a) && isfinite(b)) {                \
      real = 0 * (a * DIRECTION(c) + b * DIRECTION(d));                               \
      imaginary = 0 * (b * DIRECTION(c) - a * DIRECTION(d));                          \
    }                                                                                 \
    return __builtin_complex(real, imaginary);                                        \
  }

DEFINE_MULTIPLY(__mulsc3, float)
DEFINE_MULTIPLY(__muldc3, double)
DEFINE_DIVIDE(__divsc3, float)
DEFINE_DIVIDE(__divdc3, double)

// On the 32-bit ABIs, long double is double.
#ifdef __LP64__
DEFINE_MULTIPLY(__multc3, long double)
DEFINE_DIVIDE(__divtc3, long double)
#endif
