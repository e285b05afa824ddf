#pragma once

#include <linux/random.h>
#include <sys/types.h>

__BEGIN_DECLS

#if __ANDROID_API__ >= 28
int getentropy(void*, size_t);
ssize_t getrandom(void*, size_t, unsigned int);
#endif

__END_DECLS
