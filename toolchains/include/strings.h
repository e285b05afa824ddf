#pragma once

#include <sys/types.h>
#include <xlocale.h>

/* The 64-bit C library exports none of these three. */
#define bcopy(from, to, size) ((void)__builtin_memmove(to, from, size))
#define bzero(to, size) ((void)__builtin_memset(to, 0, size))
__INLINE int ffs(int __bits) { return __builtin_ffs(__bits); }

__BEGIN_DECLS

int strcasecmp(const char*, const char*);
int strncasecmp(const char*, const char*, size_t);

__END_DECLS
