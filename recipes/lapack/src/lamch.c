// The floating-point constants. The translated routines measure them on the first call and keep
// them in statics, which is a race when two threads make that call.
#include <float.h>

// clang-format off
#define DEFINE_LAMCH(name, T, P)          \
  T name(const char* query) {             \
    switch (*query | ('a' - 'A')) {       \
      case 'e': return P##_EPSILON / 2;   \
      case 'p': return P##_EPSILON;       \
      case 'b': return FLT_RADIX;         \
      case 'n': return P##_MANT_DIG;      \
      case 'r': return 1;                 \
      case 'm': return P##_MIN_EXP;       \
      case 'l': return P##_MAX_EXP;       \
      case 's': case 'u': return P##_MIN; \
      case 'o': return P##_MAX;           \
      default: return 0;                  \
    }                                     \
  }
// clang-format on

DEFINE_LAMCH(slamch_, float, FLT)
DEFINE_LAMCH(dlamch_, double, DBL)

// A sum that the caller's optimiser cannot see into.
float slamc3_(const float* a, const float* b) { return *a + *b; }
double dlamc3_(const double* a, const double* b) { return *a + *b; }
