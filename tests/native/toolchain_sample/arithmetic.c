// Operations that the compiler leaves to its support routines. `volatile` keeps them to run time.
#include <complex.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <stdint.h>

#include "check.h"

static void Integers(void) {
  volatile int64_t big = -9000000000000000007, divisor = 10000000000;
  CHECK(big / divisor == -900000000 && big % divisor == -7);
  volatile uint64_t top = UINT64_MAX, ten = 10;
  CHECK(top / ten == 1844674407370955161 && top % ten == 5);
  volatile int small = -47, five = 5;
  CHECK(small / five == -9 && small % five == -2 && (unsigned)small % (unsigned)five == 4);
  volatile double real = 1e18;
  CHECK((int64_t)-real == -1000000000000000000 && (uint64_t)real == 1000000000000000000);
  CHECK((double)top == 0x1p64 && (float)divisor == 1e10f && (double)big == -9e18);
  CHECK((int64_t)(float)divisor == divisor);
#ifdef __LP64__
  volatile unsigned __int128 wide = (unsigned __int128)top * top;
  CHECK(wide / top == top && (wide + 3) % top == 3 && (double)wide == 0x1p128);
#endif
}

static void Reals(void) {
  volatile long double one = 1, three = 3;
  CHECK(one + LDBL_EPSILON > one && one + LDBL_EPSILON / 4 == one);
  CHECK(one / three == 1.0L / 3 && (double)(one / three) == 1.0 / 3 && (int)(three * three) == 9);
  CHECK(sqrtl(three * three) == 3 && strtold("0.1", NULL) == 0.1L);
  CHECK(fpclassify(one - one) == FP_ZERO && isnan((one - one) / (one - one)));
  volatile float single = 1.5f;
  volatile _Float16 half = single;
  CHECK(half * half == 2.25f);
  volatile int exponent = 3;
  CHECK(__builtin_powi(single, exponent) == 3.375 && __builtin_powif(single, exponent) == 3.375f);
  CHECK(fesetround(FE_UPWARD) == 0 && lrintf(single - 0.25f) == 2);
  fesetenv(FE_DFL_ENV);
}

// A product goes to the support routine only when the plain formula gives NaN, as infinity does.
#define CHECK_COMPLEX(T)                                                             \
  do {                                                                               \
    volatile T complex a = 1 + 2 * I, b = 3 + 4 * I, product = a * b;                \
    CHECK(product == -5 + 10 * I && product / b == a);                               \
    volatile T complex huge = __builtin_complex((T)INFINITY, (T)INFINITY), unit = I; \
    T complex turned = huge * unit;                                                  \
    CHECK(__real__ turned == -INFINITY && __imag__ turned == INFINITY);              \
    CHECK(a / huge == 0);                                                            \
  } while (0)

static void Complex(void) {
  CHECK_COMPLEX(float);
  CHECK_COMPLEX(double);
  CHECK_COMPLEX(long double);
#if __ANDROID_API__ >= 23
  volatile double complex z = 3 + 4 * I;
  CHECK(creal(z) == 3 && cimag(conj(z)) == -4);
  CHECK(cabs(z) == 5 && csqrt(z) == 2 + I);
#endif
}

#pragma clang diagnostic ignored "-Watomic-alignment"
static void Atomics(void) {
#ifndef __arm__  // the wheel has no routines for wide atomics there
  typedef struct {
    int64_t parts[3];
  } Large;
  static _Atomic Large large;
  atomic_store(&large, ((Large){{1, 2, 3}}));
  Large loaded = atomic_load(&large);
  CHECK(loaded.parts[2] == 3);
#endif
}

int main(void) {
  Integers();
  Reals();
  Complex();
  Atomics();
  puts("right");
}
