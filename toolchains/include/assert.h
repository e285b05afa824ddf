/* No include guard: each inclusion follows the NDEBUG of that moment. */
#include <sys/cdefs.h>

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) \
  ((__VA_ARGS__) ? (void)0 : __assert2(__FILE__, __LINE__, __PRETTY_FUNCTION__, #__VA_ARGS__))
#endif

#if !defined(__cplusplus) && __STDC_VERSION__ >= 201112L && __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif

__BEGIN_DECLS

__NORETURN void __assert(const char*, int, const char*);
__NORETURN void __assert2(const char*, int, const char*, const char*);

__END_DECLS
