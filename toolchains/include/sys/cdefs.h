/* What every other header here builds on. */
#pragma once

#define __BIONIC__ 1

#ifdef __cplusplus
#define __BEGIN_DECLS extern "C" {
#define __END_DECLS }
#else
#define __BEGIN_DECLS
#define __END_DECLS
#endif

#ifdef _GNU_SOURCE
#define __USE_GNU 1
#endif
#if defined(_GNU_SOURCE) || defined(_BSD_SOURCE)
#define __USE_BSD 1
#endif

#ifdef __LP64__
#define __WORDSIZE 64
#else
#define __WORDSIZE 32
#endif

/* With a 64-bit off_t on a 32-bit ABI, a function that takes one binds to its *64 twin. */
#if !defined(__LP64__) && defined(_FILE_OFFSET_BITS) && _FILE_OFFSET_BITS == 64
#define __USE_FILE_OFFSET64 1
#define __OFFSET64(twin) __asm__(#twin)
#else
#define __OFFSET64(twin)
#endif

#define __NORETURN __attribute__((__noreturn__))
#define __PRINTF(format, first) __attribute__((__format__(__printf__, format, first)))
#define __SCANF(format, first) __attribute__((__format__(__scanf__, format, first)))
#define __INLINE static __inline__ __attribute__((__unused__))

#include <android/api-level.h>
